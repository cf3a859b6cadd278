"""The one Markdown reader: markdown-it-py, with a limit on its work."""

import re
from collections import Counter
from collections.abc import Callable
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, html_inline

from closeout.core.model.errors import Unreadable
from closeout.core.model.values import digest

CODE = ("pre", "code", "tt", "kbd", "samp", "textarea", "script", "style")
QUOTES = ("blockquote", "q")


def parser(preset: str = "commonmark", **options: bool | int) -> MarkdownIt:
    """A parser that raises Unreadable for a text that is too intricate to read whole, or in linear time."""
    markdown = MarkdownIt(preset, options)
    markdown.block.ruler.before("table", "limit", _limit, {"alt": ["paragraph", "reference", "blockquote"]})
    return markdown


def in_prose(pattern: re.Pattern[str], text: str, outside: tuple[str, ...]) -> list[re.Match[str]]:
    """The matches whose end is shown as text, outside the given HTML elements. Raises Unreadable.

    markdown-it gives no positions within a paragraph, so each match gets a label to look for in the HTML.
    """
    if not (matches := list(pattern.finditer(text))):
        return []
    label, numbers = digest(text)[:12], iter(range(len(matches)))
    html = _COMMONMARK.render(pattern.sub(lambda match: f"{match[0]}{label}{next(numbers)}x", text))
    shown = _ShownText(outside)
    # Browsers read `<![` as a comment, where HTMLParser raises. The last tag makes it report all text.
    shown.feed(html.replace("<![", "<!") + "<br>")
    return [matches[int(number)] for number in re.findall(rf"{label}(\d+)x", "".join(shown.texts))]


def replace_comments(paragraph: str, replace: Callable[[str], str]) -> str:
    """Replaces each HTML comment that is closed, and is neither escaped nor in a code span."""
    comments: list[tuple[int, int]] = []
    if "<!--" in paragraph:
        _COMMENTS.parseInline(paragraph, {"comments": comments})
    pieces, position = [], 0
    for start, end in comments:
        pieces += [paragraph[position:start], replace(paragraph[start:end])]
        position = end
    return "".join([*pieces, paragraph[position:]])


def _limit(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """Counts the lines that the parser passes over, since crafted quotes make it reread them many times.

    It also refuses the depth at which markdown-it would silently drop the rest of the text.
    """
    last, work = state.env.get("progress", (0, 0))
    state.env["progress"] = line, work + abs(line - last)
    if work > 10 * state.lineMax + 50_000 or state.level + 2 >= state.md.options.maxNesting:
        raise Unreadable("the Markdown is nested too deeply")
    return False


def _comment(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if found := state.src.startswith("<!--", start) and html_inline(state, silent):
        state.env["comments"].append((start, state.pos))
    return found


class _ShownText(HTMLParser):
    def __init__(self, outside: tuple[str, ...]) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._outside = outside
        self._open: Counter[str] = Counter()

    def handle_starttag(self, tag: str, _attrs: object) -> None:
        self._open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(0, self._open[tag] - 1)

    def handle_data(self, data: str) -> None:
        if not any(self._open[tag] for tag in self._outside):
            self.texts.append(data)


_COMMONMARK = parser().enable("strikethrough")
_COMMENTS = parser("zero", html=True).enable(["escape", "backticks"])
_COMMENTS.inline.ruler.push("comment", _comment)
