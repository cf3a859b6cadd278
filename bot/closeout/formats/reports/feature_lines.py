"""Where in a feature file the scenarios with a tag are."""

from collections.abc import Iterator
from typing import Any


def tagged_lines(text: str, tag: str) -> list[int]:
    """The line of each scenario or example row that has or inherits the tag. A broken file has none."""
    from gherkin.errors import CompositeParserException, ParserException
    from gherkin.parser import Parser

    from closeout.formats.issue.pickles import PickleCompiler

    try:
        document: Any = {**Parser().parse(text), "uri": ""}
    except (CompositeParserException, ParserException):
        return []
    lines = dict(_lines(document))
    pickles = (
        p for p in PickleCompiler().compile(document) if any(each["name"] == tag for each in p["tags"])
    )
    return [lines[pickle["astNodeIds"][-1]] for pickle in pickles]


def _lines(node: Any) -> Iterator[tuple[str, int]]:
    if isinstance(node, dict):
        if "id" in node:
            yield node["id"], node["location"]["line"]
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _lines(child)
