"""A file of any size as lines of UTF-8, within the limits."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import quoted

MAX_FILE_BYTES = 2 * 2**30
MAX_LINE_BYTES = 128 * 2**20
_CHUNK_BYTES = 2**16
# The legacy JSON report is an array of features. The first key of the first feature identifies it.
_LEGACY_JSON = re.compile(
    rb'(\xef\xbb\xbf)?\s*\[\s*(\]\s*\Z|\{\s*"(comments|description|elements|id|keyword|line|name|tags|uri)")'
)


def read_lines(stream: BinaryIO, name: str) -> Iterator[bytes]:
    """The file's lines, each with or without its line break."""
    return chain.from_iterable(_batches(_utf8(_chunks(stream, name)), name))


def _chunks(stream: BinaryIO, name: str) -> Iterator[bytes]:
    too_large = Unreadable(f"{quoted(name)} is larger than the limit of 2 GB for Cucumber Messages")
    if stream.seekable():
        start = stream.tell()
        if stream.seek(0, io.SEEK_END) - start > MAX_FILE_BYTES:
            raise too_large
        stream.seek(start)
    size = 0
    for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise too_large
        yield chunk


def _utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks as UTF-8, which the JSON decoder needs. PowerShell's `>` writes UTF-16."""
    head = next(chunks, b"")
    encoding, chunks = json.detect_encoding(head), chain([head], chunks)
    if encoding.startswith("utf-8"):
        return chunks
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))


def _batches(chunks: Iterator[bytes], name: str) -> Iterator[list[bytes]]:
    head = next(chunks, b"")
    if _LEGACY_JSON.match(head):
        raise Unreadable(
            f"{quoted(name)} is the legacy Cucumber JSON report, which does not show whether a run finished; "
            "write Cucumber Messages with `--format message:FILE` in place of `json:FILE`"
        )
    unfinished = bytearray()
    count = 0
    for chunk in chain([head], chunks):
        lines = io.BytesIO(chunk).readlines()  # Four times as fast as `split`.
        if not chunk or chunk.endswith(b"\n"):
            lines.append(b"")
        unfinished += lines[0].removesuffix(b"\n")
        if len(unfinished) > MAX_LINE_BYTES:
            raise Unreadable(
                f"line {count + 1} of {quoted(name)} is longer than the limit of 128 MB; attach smaller files"
            )
        if len(lines) > 1:
            lines[0] = bytes(unfinished)
            unfinished = bytearray(lines.pop())
            count += len(lines)
            yield lines
    yield [bytes(unfinished)]
