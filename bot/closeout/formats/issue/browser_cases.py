"""Reads the cases of a `browser` item, from a feature file or from an issue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import pairwise
from typing import Any

from closeout.core.model.browser_cases import BROWSER_TAG, MAX_CASES, MAX_STEPS, BrowserCase, CaseStep
from closeout.core.model.scenarios import ID_TAG
from closeout.core.model.wording import quoted
from closeout.formats.issue import gherkin
from closeout.formats.issue.blocks import Block, Keywords, fenced_blocks, gherkin_blocks, keywords
from closeout.formats.issue.gherkin import BadGherkin, GherkinNode, ParseBudget
from closeout.formats.issue.markdown import Piece
from closeout.formats.text import unix_lines

_ROLE_TAG = "@role-"
_MAX_TEXT = 20_000
_MARKUP = "-+*_#>` \t"  # What Markdown may put before a keyword.


def in_file(path: str, text: str) -> list[BrowserCase]:
    """Every scenario of the file. Raises BadGherkin."""
    blocks = fenced_blocks(list(enumerate(unix_lines(text).split("\n"), 1)), marked=True)
    return _read(blocks, path, None)


def in_issue(ref: str, pieces: Sequence[Piece]) -> list[BrowserCase]:
    """The scenarios tagged `@browser`. Raises BadGherkin."""
    blocks = list(gherkin_blocks(pieces, BROWSER_TAG))
    found = _read(blocks, ref, BROWSER_TAG)
    _check_nothing_is_cut_off(pieces, blocks)
    return found


def _check_nothing_is_cut_off(pieces: Sequence[Piece], blocks: Sequence[Block]) -> None:
    """Finds a step or a tagged scenario that was taken for prose. No script is there to miss it."""
    read = {number for block in blocks for number, _ in block.lines}
    ends = {block.lines[-1][0]: keywords(block.language).step for block in blocks if block.lines}
    lines = [line for piece in pieces for line in enumerate(piece.lines, piece.start) if line[1].strip()]
    for (above, before), (number, text) in pairwise(lines):
        if number in read:
            continue
        tags, bare = before.lower().replace("`", " ").split(), text.lstrip(_MARKUP).replace("*", "")
        if bare.startswith(ends.get(above, ())):
            advice = "join it to the steps above, or put the scenario in a `gherkin` fence"
            raise BadGherkin(number, f"{quoted(text.strip())} is cut off from its scenario; {advice}")
        is_tagged = BROWSER_TAG in tags and all(tag.startswith("@") for tag in tags)
        if is_tagged and bare.startswith(keywords("en").heading):
            advice = f"write it as plain Gherkin, with `{BROWSER_TAG}` in lower case"
            raise BadGherkin(number, f"this scenario is not read as a browser case; {advice}")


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
    for node, reason in _slips(document["feature"], keywords(block.language), tag):
        raise BadGherkin(numbers[node["location"]["line"] - 1], reason)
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
        steps = tuple(_step(step, by_id[step["astNodeIds"][0]]["keyword"]) for step in pickle["steps"])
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


def _step(compiled: GherkinNode, keyword: str) -> CaseStep:
    return CaseStep(keyword + gherkin.step_text(compiled), compiled["type"] == "Action", keyword)


def _slips(node: GherkinNode, words: Keywords, tag: str | None) -> Iterator[tuple[GherkinNode, str]]:
    """Mistakes that are valid Gherkin, and would leave a step or a case unwalked.

    `tag` is what a scenario needs to be a case, and None once it has inherited that.
    """
    tables = node.get("examples", ())
    if any(each["name"] == tag for tagged in (node, *tables) for each in tagged.get("tags", ())):
        tag = None
    if tag is None or "examples" not in node:
        if tables and not any(table["tableBody"] for table in tables):
            yield node, "the outline has no row of examples, so there is nothing to walk"
        if line := _misread(node, words):
            yield node, f"{quoted(line)} is read as a description; correct its keyword, or reword it"
    for child in node.get("children", ()):
        for member in child.values():
            yield from _slips(member, words, tag)


def _misread(node: GherkinNode, words: Keywords) -> str | None:
    """The line of a description that was meant as a first step, or as a heading above steps."""
    lines = [line.strip() for line in node["description"].split("\n")]
    steps, headings = tuple(map(str.lower, words.step)), [heading.lower() for heading in words.heading]
    for above, line in pairwise(["", *lines]):
        if "steps" in node and not above and line.lstrip(_MARKUP).lower().startswith(steps):
            return line
        heading = "".join(above.lower().partition(":")[:2])
        if line.startswith(words.step) and get_close_matches(heading, headings, cutoff=0.8):
            return above
    return None


def _last(tags: list[str], prefix: str) -> str | None:
    return next((tag.removeprefix(prefix) for tag in reversed(tags) if tag.startswith(prefix)), None)
