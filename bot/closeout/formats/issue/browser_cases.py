"""Reads the cases of a `browser` item, from a feature file or from an issue."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from closeout.core.model.browser_cases import BROWSER_TAG, MAX_CASES, MAX_STEPS, BrowserCase, CaseStep
from closeout.core.model.scenarios import ID_TAG
from closeout.formats.issue import gherkin
from closeout.formats.issue.blocks import Block, fenced_blocks, gherkin_blocks
from closeout.formats.issue.gherkin import BadGherkin, ParseBudget
from closeout.formats.issue.markdown import Piece
from closeout.formats.text import unix_lines

_ROLE_TAG = "@role-"
_MAX_TEXT = 20_000


def in_file(path: str, text: str) -> list[BrowserCase]:
    """Every scenario of the file. Raises BadGherkin."""
    blocks = fenced_blocks(list(enumerate(unix_lines(text).split("\n"), 1)), marked=True)
    return _read(blocks, path, None)


def in_issue(ref: str, pieces: Iterable[Piece]) -> list[BrowserCase]:
    """The scenarios tagged `@browser`. Raises BadGherkin."""
    return _read(gherkin_blocks(pieces, BROWSER_TAG), ref, BROWSER_TAG)


def _read(blocks: Iterable[Block], source: str, tag: str | None) -> list[BrowserCase]:
    found, allowance = list[BrowserCase](), ParseBudget()
    for block in blocks:
        for line, case in _cases(block, allowance, source, tag):
            if len(found) == MAX_CASES:
                raise BadGherkin(line, f"there are more browser cases than the limit of {MAX_CASES}")
            found.append(case)
    return found


def _cases(
    block: Block, allowance: ParseBudget, source: str, tag: str | None
) -> Iterator[tuple[int, BrowserCase]]:
    from closeout.formats.issue.pickles import PickleCompiler

    # After a no-break space, Gherkin would take a first step for a description, and nothing would check it.
    lines = [(number, text.replace("\N{NO-BREAK SPACE}", " ")) for number, text in block.lines]
    document, numbers = gherkin.parse(block._replace(lines=lines))
    spend = partial(allowance.spend, numbers[0])
    spend(gherkin.compiled_weight(document["feature"], 0))
    nodes = [node for node in gherkin.nodes_of(document["feature"]) if "steps" in node]
    by_id = {each["id"]: each for node in nodes for each in (node, *node["steps"])}
    pickles: list[Any] = PickleCompiler(spend).compile(document)
    for pickle in pickles:
        tags, scenario = [each["name"] for each in pickle["tags"]], by_id[pickle["astNodeIds"][0]]
        if tag and tag not in tags:
            continue
        line = numbers[scenario["location"]["line"] - 1]
        steps = tuple(
            CaseStep(
                by_id[step["astNodeIds"][0]]["keyword"] + gherkin.step_text(step), step["type"] == "Action"
            )
            for step in pickle["steps"]
        )
        if not steps:
            raise BadGherkin(line, "the scenario has no steps; start each with a keyword such as `Given`")
        if len(steps) > MAX_STEPS or sum(len(step.text) for step in steps) > _MAX_TEXT:
            raise BadGherkin(line, f"a case is limited to {MAX_STEPS} steps and {_MAX_TEXT:,} characters")
        named = "-".join(re.findall(r"\w+", scenario["name"].lower()))[:100] or "unnamed"
        # Tags are inherited from the outside in, so the last is the scenario's own.
        case = BrowserCase(
            id=_last(tags, ID_TAG) or named,
            name=pickle["name"][:200],
            place=f"{source}:{line}",
            steps=steps,
            role=_last(tags, _ROLE_TAG),
            api="@api" in tags,
        )
        yield line, case


def _last(tags: list[str], prefix: str) -> str | None:
    return next((tag.removeprefix(prefix) for tag in reversed(tags) if tag.startswith(prefix)), None)
