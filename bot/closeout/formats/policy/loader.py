"""Finds the policy, and follows it to its imports and the files that its items name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from closeout.core.kinds.kind import KeyPath, PinnedFile
from closeout.core.kinds.registry import kind_of
from closeout.core.model.errors import Unreadable
from closeout.core.model.policy import POLICY_PATHS, BaseItem, LoadedPolicy, Policy, Problem
from closeout.core.model.values import digest
from closeout.formats.policy.digests import item_digests
from closeout.formats.policy.document import (
    MAX_PROBLEMS,
    InvalidPolicyFile,
    PolicyDocument,
    problem,
    read_document,
)
from closeout.formats.text import decode

MAX_BYTES = 256 * 1024
MAX_ITEMS = 128
MAX_IMPORTS = 64
MAX_IMPORT_DEPTH = 32

Read = Callable[[str], bytes | None]


def load_policy(read: Read, path: str | None = None) -> LoadedPolicy:
    """The policy at `path`, or else at the first of `POLICY_PATHS` that exists.

    `read` gives a repository file, or None if there is none. Bad content, and `Unreadable` from `read`,
    end up in `errors`. `Unavailable` passes through, since the policy may be fine.
    """
    for candidate in POLICY_PATHS if path is None else [path]:
        if loaded := _Loader(read).load(candidate):
            return loaded
    if path is None:
        return LoadedPolicy()
    return LoadedPolicy(path, errors=(problem(path, 1, "the file does not exist"),))


@dataclass
class _Loader:
    read: Read
    texts: dict[str, str | None] = field(default_factory=dict)
    damaged: dict[str, str] = field(default_factory=dict)
    imported: dict[str, PolicyDocument] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    items: list[tuple[BaseItem, PolicyDocument, KeyPath]] = field(default_factory=list)
    item_texts: dict[str, str] = field(default_factory=dict)
    item_files: dict[str, str] = field(default_factory=dict)
    absent_files: dict[str, Problem] = field(default_factory=dict)
    imports_followed: int = 0
    policy_bytes: int = 0

    def load(self, path: str) -> LoadedPolicy | None:
        policy = None
        try:
            root = self._document(path, None)
            if root is None:
                return None
            policy = self._merge(root)
        except InvalidPolicyFile as invalid:
            self.errors += invalid.problems
        return LoadedPolicy(
            path=path,
            policy=policy,
            errors=tuple(dict.fromkeys(self.errors))[:MAX_PROBLEMS],
            warnings=tuple(dict.fromkeys(self.warnings)),
            digest=digest({p: text for p, text in (self.texts | self.damaged).items() if text is not None}),
            files=tuple(dict.fromkeys(self.protected)),
            item_digests=item_digests(policy, self.item_texts) if policy else {},
            item_files=self.item_files,
            absent_files=self.absent_files,
        )

    def _merge(self, root: PolicyDocument) -> Policy | None:
        if len(root.policy.setup) > MAX_ITEMS:
            raise InvalidPolicyFile(root.problem(["setup"], f"more steps than the limit of {MAX_ITEMS}"))
        self._add([root], "")
        policy = root.policy.model_copy(update={"items": tuple(item for item, _, _ in self.items)})
        self.errors += islice(self._item_errors(policy), MAX_PROBLEMS)
        if self.errors:
            return None
        if not self.items:
            self.warnings.append(root.problem(["items"], "the policy has no items, so it requires nothing"))
        return policy

    def _add(self, chain: list[PolicyDocument], prefix: str) -> None:
        """Adds the last document of a chain of imports: first what it imports, then its own items."""
        document = chain[-1]
        self.warnings += document.warnings
        self.protected += [entry.path for entry in document.policy.imports]
        for index, entry in enumerate(document.policy.imports):
            if child := self._import(chain, entry.path, ["imports", index, "path"]):
                self._add([*chain, child], f"{prefix}{entry.as_}/")
        for index, declared in enumerate(document.policy.items):
            where: KeyPath = ["items", index]
            if len(self.items) == MAX_ITEMS:
                message = f"more items than the limit of {MAX_ITEMS}, imported ones included"
                raise InvalidPolicyFile(document.problem(where, message))
            item = declared.model_copy(update={"id": prefix + declared.id})
            self.items.append((item, document, where))
            if file := kind_of(item).pinned_file(item):
                self._add_file(item.id, file, document.problem([*where, *file.key], file.if_absent))

    def _import(self, chain: list[PolicyDocument], path: str, where: KeyPath) -> PolicyDocument | None:
        importer, paths = chain[-1], [document.path for document in chain]
        self.imports_followed += 1
        if path in paths:
            raise InvalidPolicyFile(importer.problem(where, f"import cycle: {' -> '.join([*paths, path])}"))
        if len(chain) > MAX_IMPORT_DEPTH:
            message = f"imports nest deeper than the limit of {MAX_IMPORT_DEPTH} levels"
            raise InvalidPolicyFile(importer.problem(where, message))
        if self.imports_followed > MAX_IMPORTS:
            message = f"more imports than the limit of {MAX_IMPORTS}, nested ones included"
            raise InvalidPolicyFile(importer.problem(where, message))
        document = self.imported.get(path) or self._document(path, importer)
        if document is None:
            message = f"the import `{path}` does not exist; paths start at the repository's root"
            self.errors.append(importer.problem(where, message))
        else:
            self.imported[path] = document
        return document

    def _item_errors(self, policy: Policy) -> Iterator[Problem]:
        for item, document, where in self.items:
            for key, message in () if document.is_open_format else kind_of(item).errors(item, policy):
                yield document.problem([*where, *key], message)

    def _add_file(self, item: str, file: PinnedFile, if_absent: Problem) -> None:
        self.protected += file.protects
        for path in file.candidates:
            if (text := self._text(path)) is not None:
                self.item_files[item], self.item_texts[item] = path, text
                return
        self.absent_files[item] = if_absent
        self.warnings.append(if_absent)

    def _document(self, path: str, importer: PolicyDocument | None) -> PolicyDocument | None:
        text = self._text(path)
        if text is None:
            return None
        self.policy_bytes += len(text.encode())
        if self.policy_bytes > MAX_BYTES:
            raise InvalidPolicyFile(
                problem(path, 1, "the policy and its imports are past the limit of 256 KiB")
            )
        return read_document(path, text, importer)

    def _text(self, path: str) -> str | None:
        if path not in self.texts:
            data = None
            try:
                data = self.read(path)
                self.texts[path] = None if data is None else _decode(data, path)
            except Unreadable as error:
                self.damaged[path] = digest(data)
                raise InvalidPolicyFile(problem(path, 1, str(error))) from None
        return self.texts[path]


def _decode(data: bytes, path: str) -> str:
    # The limit is on the text, so that it does not depend on the encoding, which at most quadruples it.
    if len(data) > 4 * MAX_BYTES or len((text := decode(data, path)).encode()) > MAX_BYTES:
        raise Unreadable("the file is larger than the limit of 256 KiB")
    return text
