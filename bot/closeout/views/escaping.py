"""Escaping for each reader: Markdown, a terminal, a commit status, a page, a spreadsheet and a runner.

Text from a pull request, an issue, a test or a log stays text, and mentions nobody.
"""

import re
from urllib.parse import quote

# Control characters other than tabs and line ends, marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS_A_LINE = re.compile(rf"{_UNPRINTABLE.pattern}|[\t\n\r\u2028\u2029]")
_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$!#]|^[-+=]|(?<=\d)[.)](?= )")
# A mention, a reference, an emoji code or an address, which GitHub acts on even when escaped.
_ACTIVE = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=[\w+-]+:|//)|(?<=www)(?=\.)|(?<=\bGH-)(?=\d)", re.I)
# Where a formula could start. In some locales a spreadsheet also splits cells at a semicolon.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"\ufeff]*[-=+@\uff0d\uff1d\uff0b\uff20])")
_NUMBER_OR_DATE = re.compile(r"[\s$(.]*\d[\d\s.,:/%)e+-]*|true|false", re.I)
_JOINER = "\u2060"


def plain(text: str) -> str:
    """One line that cannot move the cursor or change a terminal's state."""
    return _BREAKS_A_LINE.sub(" ", text)


def printable(text: str) -> str:
    """Text for a page, with a replacement mark for each character that cannot be shown."""
    return _UNPRINTABLE.sub("\ufffd", text)


def as_shown(output: str) -> str:
    """A program's output without escape codes, and with only the last state of a progress bar."""
    lines = _ESCAPE_CODE.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def status_text(message: str) -> str:
    """Text for a commit status, which refuses characters outside the Basic Multilingual Plane."""
    return "".join(c if c.isprintable() and ord(c) <= 0xFFFF else "?" for c in message.replace("`", ""))


def spreadsheet_text(text: str) -> str:
    """One line, with an apostrophe before whatever a spreadsheet would run, or turn into a number."""
    line = plain(text)
    return f"'{line}" if _NUMBER_OR_DATE.fullmatch(line) else _FORMULA.sub("'", line)


def runner_text(text: str) -> str:
    """One line for a job's log, without the `##[` that a runner obeys anywhere in a line."""
    return plain(text).replace("##[", "## [")


def command_data(text: str) -> str:
    return runner_text(text).replace("%", "%25")


def command_property(text: str) -> str:
    return command_data(fit(text, 255)).replace(":", "%3A").replace(",", "%2C")


def text_and_code(message: str, unpaired: str) -> list[str]:
    """A message's pieces, text and code in turn. A last backtick with no partner becomes `unpaired`."""
    pieces = message.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = [unpaired.join(pieces[-2:])]
    return pieces


def inline(message: str, in_table: bool = False) -> str:
    """One line of Markdown. The message's backticks mark code; nothing else in it has any effect."""
    pieces = text_and_code(plain(message), unpaired="'")
    return "".join(_code(piece, in_table) if odd % 2 else _text(piece) for odd, piece in enumerate(pieces))


def is_web_address(url: str | None) -> bool:
    return url is not None and url.lower().startswith(("https://", "http://"))


def link(message: str, url: str) -> str:
    if not is_web_address(url):
        return inline(message)
    return f"[{inline(message)}]({quote(url, safe=':/?#=&%+,;')})"


def fit(text: str, limit: int) -> str:
    """The text, shortened to at most `limit` bytes of UTF-8."""
    data = text.encode()
    return text if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "…"


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _ACTIVE.sub(_JOINER, text))


def _code(text: str, in_table: bool) -> str:
    # The joiner stops quoted text from passing for one of our hidden markers.
    text = text.replace("<!--", f"<{_JOINER}!--")
    if in_table:
        text = text.replace("\\|", f"\\{_JOINER}|").replace("|", "\\|")
    # An empty span becomes a space, or its backticks would join those of its neighbours.
    return f"`{text}`" if text.strip() else " "
