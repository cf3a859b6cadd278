"""Finds `/closeout ...` in a comment. An example, a quotation or hidden text is no command."""

import re
from functools import lru_cache

from closeout.core.model.errors import Unreadable
from closeout.formats import markdown
from closeout.formats.text import unix_lines

_COMMAND = re.compile(r"^ {0,3}/closeout(?![^ \t\n])", re.M | re.I)


@lru_cache(maxsize=256)  # Every evaluation reads every comment again.
def read_command(body: str) -> str | None:
    """All that follows the first `/closeout`, with the HTML comments on its line blanked."""
    body = unix_lines(body)
    try:
        found = markdown.in_prose(_COMMAND, body, outside=markdown.CODE + markdown.QUOTES)
    except Unreadable:
        return None
    if not found:
        return None
    rest = body[found[0].end() :]
    line = markdown.replace_comments(rest, lambda comment: " " * len(comment)).partition("\n")[0]
    return line.replace("\0", " ") + rest[len(line) :]
