"""The scenarios of a feature file: their names, and where those with a tag are. A broken file has none."""

from collections.abc import Iterator
from functools import partial
from typing import Any


def tagged_lines(text: str, tag: str) -> list[int]:
    """The line of each scenario or example row that has or inherits the tag."""
    nodes, pickles = _compiled(text)
    tagged = (p for p in pickles if any(each["name"] == tag for each in p["tags"]))
    return [nodes[pickle["astNodeIds"][-1]]["location"]["line"] for pickle in tagged]


def scenario_names(text: str) -> list[tuple[str, str]]:
    """For each scenario or example row, its name as written, and with the row's values filled in."""
    nodes, pickles = _compiled(text)
    return [(nodes[pickle["astNodeIds"][0]]["name"], pickle["name"]) for pickle in pickles]


def _compiled(text: str) -> tuple[dict[str, Any], list[Any]]:
    """The document's nodes by id, and its pickles."""
    from gherkin.errors import CompositeParserException, ParserException
    from gherkin.parser import Parser

    from closeout.formats.issue.gherkin import BadGherkin, ParseBudget
    from closeout.formats.issue.pickles import PickleCompiler

    try:
        document: Any = {**Parser().parse(text), "uri": ""}
        pickles = PickleCompiler(partial(ParseBudget().spend, 1)).compile(document)
    except (CompositeParserException, ParserException, BadGherkin):
        return {}, []
    return dict(_nodes(document)), list(pickles)


def _nodes(node: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        if "id" in node:
            yield node["id"], node
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _nodes(child)
