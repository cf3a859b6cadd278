"""Finds `/closeout ...` in a comment. An example, a quotation, and hidden or struck text are no commands."""

import re
from functools import lru_cache

from closeout.core.model.errors import Unreadable
from closeout.formats import markdown
from closeout.formats.text import unix_lines

_COMMAND = re.compile(r"^ {0,3}/closeout(?![^ \t\n])", re.M | re.I)
_WITHDRAWN = ("del", "s", "strike", "template")
# GitHub shows a footnote only if the text refers to it. CommonMark has none, and would read it as prose,
# so its first two characters become the mark of a quotation.
_FOOTNOTE = re.compile(r"^( {0,3})\[\^(?=[^\]\s]{1,100}\]:)", re.M)


@lru_cache(maxsize=256)  # Every evaluation reads every comment again.
def read_command(body: str) -> str | None:
    """All that follows the first `/closeout`, with the HTML comments on its line blanked."""
    body = unix_lines(body)
    try:
        found = markdown.in_prose(
            _COMMAND, _FOOTNOTE.sub(r"\1> ", body), outside=markdown.CODE + markdown.QUOTES + _WITHDRAWN
        )
    except Unreadable:
        return None
    if not found:
        return None
    rest = body[found[0].end() :]
    line = markdown.replace_comments(rest, lambda comment: " " * len(comment)).partition("\n")[0]
    return line.replace("\0", " ") + rest[len(line) :]
