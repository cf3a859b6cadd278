"""The texts of the feature files in a stream."""

from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from closeout.formats.reports.cucumber import messages as m
from closeout.formats.reports.cucumber.lines import read_lines


def read_sources(stream: BinaryIO, name: str) -> Iterator[str]:
    """A damaged line is passed over. The stream's summary reports it."""
    for line in read_lines(stream, name):
        if b'"source"' in line:
            with suppress(m.NotAMessage, KeyError):
                yield m.decode_leniently(line)["source"].data
