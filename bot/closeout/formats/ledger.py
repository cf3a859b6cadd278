"""A ledger entry as one line of JSON. Every store keeps these same lines.

    {"v":1,"sum":"<hex>","entry":{"kind":"pin",...}}

`sum` is the SHA-256 of the previous line's sum and this entry's bytes, so an edited, removed or reordered
line shows. It guards against accidents and casual edits; it is not a signature.

A run of 5,000 scenarios is a line of 500 KB, and only the current head's scenarios are ever judged. So a
reader checks the sum of every line, but skips the scenarios of other heads.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec

from closeout.core.model.errors import Unreadable
from closeout.core.model.ledger import Entry, Head, Ledger, RunFinished, RunStarted
from closeout.core.model.records import Outcome
from closeout.core.model.reports import Report
from closeout.core.model.values import Value

VERSION = 1
_LONG_ENTRY = 4096  # In bytes. A shorter one is not worth abridging.
_AS_WRITTEN = re.compile(rb'\{"v":1,"sum":"([0-9a-f]{64})","entry":(\{.*\})\}\n?', re.DOTALL)
_NOT_AN_ENTRY = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Line(msgspec.Struct):
    v: int
    sum: str
    entry: msgspec.Raw


# A finished run, less its bulk. The decoder passes over a field that a type does not have.
class _AbridgedSummary(Value, frozen=True):
    name: str
    problems: tuple[str, ...] = ()


class _AbridgedReport(Report, frozen=True, kw_only=True):
    cucumber: _AbridgedSummary | None = None  # type: ignore[assignment]


class _AbridgedOutcome(Outcome, frozen=True, kw_only=True):
    reports: tuple[_AbridgedReport, ...] = ()


class _AbridgedFinish(RunFinished, frozen=True, kw_only=True, tag="runFinished"):
    outcome: _AbridgedOutcome


_read_entry: Callable[[msgspec.Raw], Entry] = msgspec.json.Decoder(Entry).decode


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
    """Every entry in full."""
    return [_entry(data, number, name) for number, data in _verified(lines, name)]


def read(lines: Iterable[bytes], line_at: Callable[[int], bytes], name: str, head: str | None) -> Ledger:
    """Every entry, with the scenarios of the runs on `head` alone. By default that is the last head seen.

    Which runs those are is known only at the end, so `line_at` gets their lines again, counting from 1.
    """
    entries: list[Entry] = []
    abridged: dict[int, str] = {}  # Run ids, by line number.
    for number, data in _verified(lines, name):
        if len(data) > _LONG_ENTRY and (finish := _abridged(data)):
            abridged[number] = finish.id
            entries.append(finish)
        else:
            entries.append(_entry(data, number, name))
    head = head or next((entry.sha for entry in reversed(entries) if isinstance(entry, Head)), None)
    commits = {entry.record.id: entry.record.commit for entry in entries if isinstance(entry, RunStarted)}
    for number, run in abridged.items():
        if commits.get(run) == head:
            entries[number - 1] = _entry(_read_line(line_at(number)).entry, number, name)
    return Ledger(entries)


def is_whole(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _verified(lines: Iterable[bytes], name: str) -> Iterator[tuple[int, msgspec.Raw]]:
    """Each line's number and entry."""
    chain = ""
    for number, data in enumerate(lines, start=1):
        try:
            line = _read_line(data)
        except _NOT_AN_ENTRY as error:
            raise _damaged(name, number, error) from None
        if line.v > VERSION:
            raise Unreadable(f"{name} has format {line.v}, which is newer than this Closeout; upgrade it")
        chain = _sum(chain, line.entry)
        if line.sum != chain:
            raise Unreadable(f"{name} is damaged: line {number} does not match its checksum")
        yield number, line.entry


def _read_line(data: bytes) -> _Line:
    """The decoder would scan the whole entry just to find its end, which takes longer than its checksum."""
    if line := _AS_WRITTEN.fullmatch(data):
        return _Line(1, line[1].decode(), msgspec.Raw(line[2]))
    return msgspec.json.decode(data, type=_Line)


def _entry(data: msgspec.Raw, number: int, name: str) -> Entry:
    try:
        return _read_entry(data)
    except _NOT_AN_ENTRY as error:
        raise _damaged(name, number, error) from None


def _abridged(data: msgspec.Raw) -> RunFinished | None:
    """None for any other entry."""
    try:
        finish = msgspec.json.decode(data, type=_AbridgedFinish)
    except _NOT_AN_ENTRY:
        return None
    return msgspec.json.decode(msgspec.json.encode(finish), type=RunFinished)


def _damaged(name: str, number: int, error: Exception) -> Unreadable:
    return Unreadable(f"{name} is damaged: line {number} is not an entry ({error})")


def _sum(previous: str, entry: bytes | msgspec.Raw) -> str:
    checksum = hashlib.sha256(previous.encode())
    checksum.update(entry)
    return checksum.hexdigest()
