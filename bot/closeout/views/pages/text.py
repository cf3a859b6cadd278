"""The filters with which templates show messages, Markdown, states, times and sizes."""

from collections.abc import Container
from datetime import UTC, datetime
from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from closeout.views.escaping import is_web_address, text_and_code

_TONES = {
    "good": ("accepted", "passed", "met"),
    "bad": ("rejected", "failed", "not_met", "altered", "ambiguous", "undefined", "duplicate"),
    "halt": ("exhausted", "invalid", "void"),
    "quiet": ("skipped", "waived", "cancelled"),
}
_LONGEST_MESSAGE = 4000


def message(text: str, runs: Container[str] = ()) -> Markup:
    """The message's backticks mark code, which is a link if it is one of the page's `runs`."""
    shown = text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"
    pieces = text_and_code(shown, unpaired="`")
    return Markup().join(_code(piece, runs) if n % 2 else escape(piece) for n, piece in enumerate(pieces))


def markdown(text: str) -> Markup:
    """Raw HTML stays text, and a picture becomes a link, so nothing is fetched."""
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A column's alignment, which the security policy would refuse.
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"  # Below the page's own headings.
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def tone(state: str) -> str:
    """The class that gives a state its colour and icon."""
    return next((name for name, states in _TONES.items() if state in states), "wait")


def moment(at: datetime) -> Markup:
    at = at.astimezone(UTC)
    shown = f"{at.day} {at:%b %Y, %H:%M} UTC"
    return Markup('<time datetime="{}">{}</time>').format(at.isoformat(timespec="seconds"), shown)


def size(length: int) -> str:
    return f"{length / 2**20:.1f} MB" if length >= 2**20 else f"{max(1, round(length / 1024))} KB"


def _code(text: str, runs: Container[str]) -> Markup:
    if text in runs:
        return Markup('<a href="#{}"><code>{}</code></a>').format(text, text[:12])
    return Markup("<code>{}</code>").format(text)


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web_address(url)


@cache
def _parser() -> MarkdownIt:
    return _WebLinksOnly("js-default", {"html": False}).disable("image")
