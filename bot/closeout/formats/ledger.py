"""A ledger entry as one line of JSON. Every store keeps these same lines.

    {"v":1,"sum":"<hex>","entry":{"kind":"pin",...}}

`sum` is the SHA-256 of the previous line's sum and this entry's bytes, so an edited, removed or reordered
line shows. It guards against accidents and casual edits; it is not a signature.
"""

import hashlib
from collections.abc import Iterable

import msgspec

from closeout.core.model.errors import Unreadable
from closeout.core.model.ledger import Entry

VERSION = 1


class _Line(msgspec.Struct):
    v: int
    sum: str
    entry: msgspec.Raw


def encode(entries: Iterable[Entry], previous: bytes | None) -> list[bytes]:
    """The lines that follow the line `previous`, without their line ends."""
    chain = msgspec.json.decode(previous, type=_Line).sum if previous else ""
    lines = []
    for entry in entries:
        data = msgspec.json.encode(entry)
        chain = _sum(chain, data)
        lines.append(msgspec.json.encode(_Line(VERSION, chain, msgspec.Raw(data))))
    return lines


def decode(lines: Iterable[bytes], name: str) -> list[Entry]:
    read_line, read_entry = msgspec.json.Decoder(_Line).decode, msgspec.json.Decoder(Entry).decode
    entries, chain = [], ""
    for number, data in enumerate(lines, start=1):
        try:
            line = read_line(data)
            if line.v > VERSION:
                raise Unreadable(f"{name} has format {line.v}, which is newer than this Closeout; upgrade it")
            chain = _sum(chain, bytes(line.entry))
            if line.sum != chain:
                raise Unreadable(f"{name} is damaged: line {number} does not match its checksum")
            entries.append(read_entry(line.entry))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Unreadable(f"{name} is damaged: line {number} is not an entry ({error})") from None
    return entries


def is_whole(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _sum(previous: str, entry: bytes) -> str:
    return hashlib.sha256(previous.encode() + entry).hexdigest()
