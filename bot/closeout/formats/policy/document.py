"""One policy file, in either format, checked by itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import Field, ValidationError

from closeout.core.kinds.kind import KeyPath
from closeout.core.kinds.registry import KINDS
from closeout.core.model.items import OPEN_FORMAT_KEYS, BaseItem, Model, Runnable
from closeout.core.model.loaded_policy import Problem
from closeout.core.model.policy import POLICY_PATHS, Policy
from closeout.formats.policy.messages import explain
from closeout.formats.yaml_tree import Node, YamlError, parse_yaml

MAX_PROBLEMS = 20
_MAX_MESSAGE = 400
_IMPORTED_KEYS = ("version", "specVersion", "description", "imports", "items")

M = TypeVar("M", bound=Model)
if TYPE_CHECKING:
    AnyItem = BaseItem
else:
    AnyItem = reduce(or_, (kind.keys for kind in KINDS if kind.keys))


class PolicyFile(Policy):
    """What Closeout requires of a pull request."""

    items: tuple[Annotated[AnyItem, Field(discriminator="kind")], ...] = Field(
        (), description="What must be proven."
    )


class InvalidPolicyFile(Exception):
    def __init__(self, *problems: Problem) -> None:
        self.problems = problems


@dataclass(frozen=True)
class PolicyDocument:
    path: str
    tree: Node
    policy: Policy
    item_places: tuple[
        tuple[str, int], ...
    ]  # For each of the policy's items, its list and index in the file.
    is_open_format: bool
    warnings: tuple[Problem, ...]

    def problem(self, where: KeyPath, message: str) -> Problem:
        return problem(self.path, self.tree.line_of(where), message)


def problem(path: str, line: int, message: str) -> Problem:
    """Messages quote the file, so they are cut to one short, printable line."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message[:_MAX_MESSAGE])
    return Problem(path, line, text + "…" * (len(message) > _MAX_MESSAGE))


def read_document(path: str, text: str, importer: PolicyDocument | None) -> PolicyDocument:
    tree = _parse(path, text)
    # A file that names no version is in the format of its importer or its location.
    implied = importer.is_open_format if importer else path == POLICY_PATHS[1]
    if tree.has("specVersion") or (implied and not tree.has("version")):
        document = _open_document(path, tree)
    else:
        document = _version_1_document(path, tree)
    if faults := list(_faults(document, imported=importer is not None)):
        raise InvalidPolicyFile(*(document.problem(*fault) for fault in faults))
    return document


def _parse(path: str, text: str) -> Node:
    try:
        tree = parse_yaml(text)
    except YamlError as error:
        raise InvalidPolicyFile(problem(path, error.line, str(error))) from None
    if tree is None:
        raise InvalidPolicyFile(
            problem(path, 1, "the file is empty; a policy needs `version: 1` and `items`")
        )
    return tree


def _validate(model: type[M], path: str, tree: Node) -> M:
    try:
        return model.model_validate(tree.plain(), by_alias=True, by_name=False)
    except ValidationError as failure:
        # A list whose entries are all wrong is also reported as too short, which would mislead.
        errors = [e for e in failure.errors() if not (e["type"] == "too_short" and e["input"])]
        explained = (explain(error, model) for error in errors[:MAX_PROBLEMS])
        problems = [problem(path, tree.line_of(where), message) for where, message in explained]
        raise InvalidPolicyFile(*sorted(problems, key=lambda found: found.line)) from None


def _version_1_document(path: str, tree: Node) -> PolicyDocument:
    policy = _validate(PolicyFile, path, tree)
    # Commands pasted from web pages bring these along, and no editor shows them.
    warnings = tuple(
        problem(
            path, tree.line_of([key, index, "run"]), "`run` has a no-break space, which is no space to `sh`"
        )
        for key, entries in (("setup", policy.setup), ("items", policy.items))
        for index, entry in enumerate(entries)
        if isinstance(entry, Runnable) and "\xa0" in (entry.run or "")
    )
    places = tuple(("items", index) for index in range(len(policy.items)))
    return PolicyDocument(path, tree, policy, places, is_open_format=False, warnings=warnings)


def _open_document(path: str, tree: Node) -> PolicyDocument:
    from closeout.formats.policy.open_format import OpenPolicy

    parsed = _validate(OpenPolicy, path, tree)
    warnings = tuple(problem(path, tree.line_of(where), message) for where, message in parsed.warnings())
    places = tuple(place for place, _ in parsed.placed_items())
    return PolicyDocument(path, tree, parsed.to_policy(), places, is_open_format=True, warnings=warnings)


def _faults(document: PolicyDocument, imported: bool) -> Iterator[tuple[KeyPath, str]]:
    """The rules that span several values."""
    policy, tree = document.policy, document.tree
    ids = [(("setup", index, "id"), step.id) for index, step in enumerate(policy.setup)]
    ids += [((*place, "id"), item.id) for place, item in zip(document.item_places, policy.items, strict=True)]
    yield from _duplicates(tree, "id", ids)
    yield from _duplicates(
        tree, "`as`", [(("imports", n, "as"), i.as_) for n, i in enumerate(policy.imports)]
    )
    if imported and isinstance(tree.value, dict):
        for key in tree.value:
            if key not in _IMPORTED_KEYS:
                yield [key], f"`{key}` is not allowed in an imported file; move it to the main policy"
    if document.is_open_format:
        return
    if not imported and not tree.has("version"):
        yield [], "the policy needs `version: 1`"
    if not tree.has("items") and not policy.imports:
        yield [], "the policy needs `items`; write `items: []` to require nothing"
    for index, item in enumerate(policy.items):
        for key, attribute in OPEN_FORMAT_KEYS.items():
            if attribute in item.model_fields_set:
                yield ["items", index, key], f"unknown key `{key}`; did you mean `differentProvider`?"


def _duplicates(
    tree: Node, what: str, names: list[tuple[tuple[str, int, str], str]]
) -> Iterator[tuple[KeyPath, str]]:
    first_lines: dict[str, int] = {}
    for where, name in sorted(names, key=lambda entry: tree.line_of(entry[0])):
        if name in first_lines:
            yield where, f"duplicate {what} `{name}`, first used on line {first_lines[name]}"
        first_lines.setdefault(name, tree.line_of(where))
