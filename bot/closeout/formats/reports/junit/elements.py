"""XML as a stream of elements, within limits. No tree is built, so memory does not grow with the file."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO, NoReturn
from xml.parsers import expat

from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import quoted

MAX_BYTES = 256 * 2**20
MAX_TAG_BYTES = 8 * 2**20
MAX_DEPTH = 64
MAX_ATTRIBUTES = 100
MAX_NAMES = 10_000
FAILURE_TAGS = ("failure", "error", "failed", "aborted", "rerunFailure", "rerunError")
# Node gives these totals in comments. They are kept as attributes of these names.
NODE_FAILURES = ("<!-- fail -->", "<!-- cancelled -->")
_CHUNK = 2**18
_KEPT = 8192  # Characters of an attribute, and of each end of a text.

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]{1,40})["']""", re.I)
# Every printable character, then the escape sequences of Python's and ISO 2022's encodings.
_ASCII = bytes(range(0x20, 0x7F)).replace(b"\\", b"\\u0041") + b"\x1b(B"
# XML forbids colour codes and control characters, but reporters copy them from the tests' output.
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFERENCE = re.compile(r"&#(?!10;)(?:x([0-9a-fA-F]{1,8})|([0-9]{1,8}));(\[[0-9;]*m)?")
_NODE_TOTAL = re.compile(r" (fail|cancelled) ([0-9]{1,9}) ")
_UNFINISHED = re.compile(r"[&\x1b][^&\x1b]*\Z")


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]  # With no space around a value.
    parent: "Element | None"
    text: str = ""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")


def read_elements(stream: BinaryIO, name: str) -> Iterator[Element]:
    """Each element as it ends, so children come first. Raises Unreadable."""
    return _ElementParser(name).read(stream)


def _encoding(start: bytes) -> str:
    """The declared encoding counts only if it extends ASCII and the file starts as ASCII.

    A report saved again as UTF-16 keeps its old declaration, and .NET declares UTF-16 in UTF-8 files.
    """
    if declared := _DECLARED.match(start):
        with suppress(LookupError, ValueError):
            encoding = codecs.lookup(declared[1].decode()).name
            if encoding != "ascii" and _ASCII.decode(encoding, "replace") == _ASCII.decode():
                return encoding
    return json.detect_encoding(start)


def _without_controls(texts: Iterable[str]) -> Iterator[str]:
    """Drops what XML forbids, whether it is written raw or as a character reference such as `&#27;`."""

    def cleaned(text: str) -> str:
        return _CONTROLS.sub("", _REFERENCE.sub(_allowed_reference, text))

    rest = ""
    for piece in texts:
        text = rest + piece
        # A reference or colour code may go on in the next piece.
        unfinished = _UNFINISHED.search(text, max(0, len(text) - 64))
        rest = unfinished[0] if unfinished else ""
        yield cleaned(text.removesuffix(rest))
    yield cleaned(rest)


def _allowed_reference(reference: re.Match[str]) -> str:
    """An escape is written out, for `_CONTROLS` to drop with its colour. Java writes emoji as surrogates."""
    code, colour = int(reference[1], 16) if reference[1] else int(reference[2]), reference[3] or ""
    if code in (9, 10, 13) or (0x20 <= code < 0xD800) or (0xE000 <= code < 0xFFFE) or code > 0xFFFF:
        return reference[0]
    return ("\x1b" if code == 0x1B else "" if code < 0x20 else "\ufffd") + colour


class _ElementParser:
    def __init__(self, name: str) -> None:
        self._name = name
        self._open: list[Element] = []
        self._ended: list[Element] = []
        self._names: dict[str, str] = {}
        self._expat = expat.ParserCreate("utf-8", intern=self._names)
        self._expat.buffer_text = True
        self._expat.StartDoctypeDeclHandler = self._doctype
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text
        self._expat.CommentHandler = self._comment

    def read(self, stream: BinaryIO) -> Iterator[Element]:
        fed = 0
        for text in _without_controls(self._decoded(stream)):
            data = (text if fed else text.lstrip(" \t\r\n")).encode()
            fed += len(data)
            yield from self._parse(data)
            # expat holds an unfinished tag or comment whole, and every name that it has seen.
            if fed - self._expat.CurrentByteIndex > MAX_TAG_BYTES:
                self._refuse(f"has a tag or comment over the limit of {MAX_TAG_BYTES >> 20} MB")
            if len(self._names) > MAX_NAMES:
                self._refuse(f"is over the limit of {MAX_NAMES} different element and attribute names")
        if not fed:
            self._refuse("is empty")
        yield from self._parse(b"", last=True)

    def _decoded(self, stream: BinaryIO) -> Iterator[str]:
        chunk, size = stream.read(_CHUNK), 0
        decoder = codecs.getincrementaldecoder(_encoding(chunk))("replace")
        while chunk:
            size += len(chunk)
            if size > MAX_BYTES:
                self._refuse(f"is over the limit of {MAX_BYTES >> 20} MB for a JUnit report")
            yield decoder.decode(chunk)
            chunk = stream.read(_CHUNK)

    def _parse(self, data: bytes, *, last: bool = False) -> list[Element]:
        try:
            self._expat.Parse(data, last)
        except expat.ExpatError as error:
            cause = "is cut short" if last and self._open else "is not valid XML"
            self._refuse(f"{cause} (line {error.lineno}: {expat.ErrorString(error.code)})")
        ended, self._ended = self._ended, []
        return ended

    def _doctype(self, *_: object) -> None:
        self._refuse("has a DOCTYPE; a JUnit report may have no DTD or entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open and tag not in ("testsuites", "testsuite"):
            self._refuse(f"is not JUnit XML: it starts with {quoted(tag)}, not `testsuites` or `testsuite`")
        if len(self._open) >= MAX_DEPTH:
            self._refuse(f"is nested deeper than the limit of {MAX_DEPTH}")
        if len(attributes) > MAX_ATTRIBUTES:
            self._refuse(f"has an element over the limit of {MAX_ATTRIBUTES} attributes")
        kept = {name: value[:_KEPT].strip() for name, value in attributes.items()}
        self._open.append(Element(tag, kept, self._open[-1] if self._open else None))

    def _end(self, _: str) -> None:
        self._ended.append(self._open.pop())

    def _text(self, text: str) -> None:
        element = self._open[-1]
        if element.tag in FAILURE_TAGS:
            text = element.text + text
            element.text = text if len(text) <= 2 * _KEPT else text[:_KEPT] + text[-_KEPT:]

    def _comment(self, text: str) -> None:
        if len(self._open) == 1 and (total := _NODE_TOTAL.fullmatch(text)):
            self._open[0].attributes[f"<!-- {total[1]} -->"] = total[2]

    def _refuse(self, reason: str) -> NoReturn:
        raise Unreadable(f"{quoted(self._name)} {reason}") from None
