"""A command's reply, and writing to a terminal or a pipe, which may take only ASCII, or be closed."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

import msgspec

from closeout.adapters.os_text import readable
from closeout.views import escaping

OK, FAILED, USAGE, BLOCKED, CANCELLED = 0, 1, 2, 3, 130


class Reply(NamedTuple):
    document: object  # For --json.
    text: str = ""
    status: int = OK
    errors: Sequence[str] = ()  # For stderr.


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def show(reply: Reply, as_json: bool) -> None:
    if as_json:
        # Unlike msgspec, `json` writes ASCII, which any locale can take.
        write(sys.stdout, json.dumps(msgspec.to_builtins(reply.document), indent=2) + "\n")
    elif reply.text:
        write(sys.stdout, reply.text + "\n")
    for number, error in enumerate(reply.errors):
        write(sys.stderr, f"{'  ' if number else 'closeout: '}{plain(error)}\n")


def write(stream: TextIO | None, text: str) -> None:
    """Ignores a closed pipe, so that `| head` changes neither the work nor the exit code."""
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Discard the buffered text, or Python's flush at exit would fail and change the exit code.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


def plain(text: str) -> str:
    """One line that cannot move the cursor or change the terminal's state. Tabs stay."""
    if text.isprintable():  # Nearly every line of a long log or report.
        return text
    return "\t".join(map(escaping.plain, readable(text).split("\t")))


def has_colour(stream: TextIO | None) -> bool:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return wanted and stream is not None and stream.isatty()


def paint(text: str, style: int, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
