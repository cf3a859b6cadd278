"""Messages as GitHub Markdown in which all text stays text, and nobody is mentioned."""

import re
from urllib.parse import quote

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$!#]|^[-+=]|(?<=\d)[.)](?= )")
# A mention, a reference, an emoji code or an address, which GitHub acts on even when escaped.
_ACTIVE = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=[\w+-]+:|//)|(?<=www)(?=\.)|(?<=\bGH-)(?=\d)", re.I)
_JOINER = "\u2060"


def inline(message: str, in_table: bool = False) -> str:
    """One line. The message's backticks mark code; nothing else in it has any effect."""
    pieces = _CONTROL.sub(" ", message).split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["'".join(pieces[-2:])]
    return "".join(_code(piece, in_table) if odd % 2 else _text(piece) for odd, piece in enumerate(pieces))


def link(message: str, url: str) -> str:
    if not url.startswith(("https://", "http://")):
        return inline(message)
    return f"[{inline(message)}]({quote(url, safe=':/?#=&%+,;')})"


def fit(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8."""
    data = text.encode()
    return text if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "…"


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _ACTIVE.sub(_JOINER, text))


def _code(text: str, in_table: bool) -> str:
    # The space keeps two spans from fusing, and the joiner keeps a copy of our marker from being one.
    text = text.replace("<!--", f"<{_JOINER}!--")
    if in_table:
        text = text.replace("\\|", f"\\{_JOINER}|").replace("|", "\\|")
    return f"`{text}`" if text.strip() else " "
