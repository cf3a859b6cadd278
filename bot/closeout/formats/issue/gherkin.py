"""What a block of Gherkin spells out for each of its id tags."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from closeout.core.model.issues import Declared, Example
from closeout.core.model.scenarios import ID_TAG, spell_step
from closeout.core.model.wording import quoted
from closeout.formats.issue.blocks import Block, keywords

GherkinNode = dict[str, Any]

MAX_SPELLED = 4 * 2**20
_PART = 40  # What a step, a cell or a tag weighs besides its characters.


class BadGherkin(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class ParseBudget:
    """Limits the size of an issue's expanded scenarios: rows, backgrounds and tags multiply steps."""

    def __init__(self) -> None:
        self._left = MAX_SPELLED

    def spend(self, line: int, weight: int) -> None:
        self._left -= weight
        if self._left < 0:
            raise BadGherkin(line, "with its examples filled in, it is past the limit of 4 MB")


def declarations(block: Block, allowance: ParseBudget) -> list[tuple[int, Declared]]:
    """Each id tag's line in the issue, with what it declares."""
    from closeout.formats.issue.pickles import PickleCompiler

    document, numbers = parse(block)
    nodes = list(nodes_of(document["feature"]))
    scenarios = [node for node in nodes if "examples" in node]
    rows = {}
    for scenario in scenarios:
        # An outline with no rows yet compiles to nothing, though it spells out its steps.
        scenario["examples"] = [examples for examples in scenario["examples"] if examples["tableBody"]]
        for examples in scenario["examples"]:
            for row in examples["tableBody"]:
                rows[row["id"]] = sorted(zip(_values(examples["tableHeader"]), _values(row), strict=True))
    spend = partial(allowance.spend, numbers[0])
    spend(compiled_weight(document["feature"], 0))

    by_id = {scenario["id"]: scenario for scenario in scenarios}
    spelled = defaultdict(list)
    pickles: list[Any] = PickleCompiler(spend).compile(document)
    for pickle in pickles:
        ids = [tag["astNodeId"] for tag in pickle["tags"] if tag["name"].startswith(ID_TAG)]
        scenario = by_id[pickle["astNodeIds"][0]]
        if reason := _slip(scenario, tagged=bool(ids)):
            raise BadGherkin(numbers[scenario["location"]["line"] - 1], reason)
        example = Example(
            tuple(map(step_text, pickle["steps"])), tuple(rows.get(pickle["astNodeIds"][-1], ()))
        )
        # Each id stores the steps. The first copy is the pickle's, which has been counted.
        spend(len(ids[1:]) * _weight(example.steps) + len(ids) * _weight([*map("".join, example.row)]))
        for tag_id in ids:
            spelled[tag_id].append(example)
    return [
        (numbers[tag["location"]["line"] - 1], _declared(tag["name"], spelled[tag["id"]]))
        for node in nodes
        for tag in node.get("tags", ())
        if tag["name"].startswith(ID_TAG) and tag["name"] != ID_TAG
    ]


def parse(block: Block) -> tuple[Any, list[int]]:
    """The document, and for each of its lines the number in the issue."""
    from gherkin.errors import CompositeParserException, ParserException
    from gherkin.parser import Parser
    from gherkin.token_matcher import TokenMatcher

    lines, feature = block.lines, keywords(block.language).feature
    content = (text.strip() for _, text in lines)
    if not next((text for text in content if text and text[0] not in "@#"), "").startswith(feature):
        lines = [(lines[0][0], feature[0]), *lines]
    lines = [(lines[0][0], f"# language: {block.language}"), *lines]
    numbers = [number for number, _ in lines]
    try:
        document = Parser().parse("\n".join(text for _, text in lines), TokenMatcher())
    except (CompositeParserException, ParserException) as errors:
        error = errors.errors[0] if isinstance(errors, CompositeParserException) else errors
        index = error.location["line"] - 1
        reason = str(error).partition("): ")[2]
        if index >= len(lines):
            reason = "it ends after a tag, or inside a doc string"
        elif reason.startswith("expected"):
            reason = f"{quoted(lines[index][1])} is not a heading, step or table row that can come there"
        raise BadGherkin(numbers[min(index, len(lines) - 1)], reason) from None
    return {**document, "uri": ""}, numbers


def _slip(scenario: GherkinNode, tagged: bool) -> str | None:
    """Finds a mistake that is valid Gherkin, but would leave an id without the steps meant for it."""
    if tagged and not scenario["steps"] and scenario["description"].strip():
        return "the scenario has text but no steps; start each step with a keyword such as `Given`"
    if not tagged and scenario["steps"] and ID_TAG in scenario["name"]:
        return "put the tag on a line of its own, above the scenario"
    return None


def nodes_of(node: GherkinNode) -> Iterator[GherkinNode]:
    yield node
    for child in node.get("children", ()):
        for member in child.values():
            yield from nodes_of(member)
    yield from node.get("examples", ())


def compiled_weight(node: GherkinNode, inherited: int) -> int:
    """The size of the pickles under a node, before their placeholders are filled in."""
    children = [pair for child in node.get("children", ()) for pair in child.items()]
    own = inherited + sum(map(_own_weight, [node, *(m for kind, m in children if kind == "background")]))
    if "examples" in node:
        return sum(len(table["tableBody"]) * (own + _own_weight(table)) for table in node["examples"]) or own
    return sum(compiled_weight(member, own) for kind, member in children if kind != "background")


def _own_weight(node: GherkinNode) -> int:
    texts = [node["name"], *(tag["name"] for tag in node.get("tags", ()))]
    for step in node.get("steps", ()):
        texts.append(step["text"])
        texts += [cell for row in step.get("dataTable", {}).get("rows", ()) for cell in _values(row)]
        if doc_string := step.get("docString"):
            texts.append(doc_string["content"] + doc_string.get("mediaType", ""))
    return _weight(texts)


def _weight(texts: Sequence[str]) -> int:
    return _PART * len(texts) + sum(map(len, texts))


def _declared(tag: str, examples: list[Example]) -> Declared:
    spells_out = any(example.steps or example.row for example in examples)
    return Declared(tag.removeprefix(ID_TAG), tuple(sorted(examples)) if spells_out else ())


def step_text(step: GherkinNode) -> str:
    argument = step.get("argument", {})
    table = argument.get("dataTable", {}).get("rows", ())
    return spell_step(step["text"], argument.get("docString", {}).get("content"), map(_values, table))


def _values(row: GherkinNode) -> list[str]:
    return [cell["value"] for cell in row["cells"]]
