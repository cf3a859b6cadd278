"""A proof file's media type, from its first bytes alone: a name or a declared type can lie."""

import codecs
import json
import re
from typing import BinaryIO

from closeout.core.model.records import ProofFile
from closeout.core.model.values import Value

MAX_BYTES = 100 * 1024**2
_HEAD = 8192
# Signatures of other formats are too short, or too widely shared, to go by.
_BY_SIGNATURE = frozenset(
    {
        *("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"),
        *("video/mp4", "video/webm", "video/quicktime", "video/x-matroska"),
        "application/pdf",
    }
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_BY_OPENING = {
    "text/html": _PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]",
    "image/svg+xml": _PROLOGUE + r"<(?:!doctype\s+svg|svg)[\s/>]",
    "application/pdf": r"%PDF-",
    "text/plain": r'\s*(?:<\?xml|\{\s*"|\[\s*[{"])',  # XML and JSON are data, not prose.
    "text/markdown": r"\s*\S",
}


class Attachment(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A file or a link, on its way to a ledger."""

    file: ProofFile | None = None
    url: str | None = None
    preview: bool = False


def content_type(content: BinaryIO) -> str:
    """The media type of the content, or an empty string for a blank file."""
    head = content.read(_HEAD)
    # Text comes first, so that a note which opens with `GIF89a` is no picture.
    if (text := _as_text(head)) is not None:
        return next(
            (name for name, opening in _BY_OPENING.items() if re.match(opening, text, re.I | re.S)), ""
        )

    import puremagic

    try:
        matches = [match for match in puremagic.magic_string(head) if match.offset >= 0]
    except puremagic.PureError:
        matches = []
    longest = max((len(match.byte_match) for match in matches), default=0)
    # `RIFF` alone opens sound files as well as WebP.
    names = [m.mime_type for m in matches if len(m.byte_match) == longest and m.byte_match != b"RIFF"]
    return next((name for name in names if name in _BY_SIGNATURE), "application/octet-stream")


def _as_text(head: bytes) -> str | None:
    if head.startswith(b"\0"):  # An MP4 starts with zeros, and would pass for UTF-16.
        return None
    try:
        text = codecs.getincrementaldecoder(json.detect_encoding(head))().decode(
            head, final=len(head) < _HEAD
        )
    except UnicodeError:
        return None
    return None if _CONTROL.search(text) else text
