"""Text as editors and shells save it."""

import json

from closeout.core.model.errors import Unreadable


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or UTF-32 with any line ends, as text with `\\n` and no byte order mark."""
    encoding = json.detect_encoding(data)
    try:
        return unix_lines(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Unreadable(f"{name} is not UTF-8 or UTF-16 text (line {line}); save it as UTF-8") from None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
