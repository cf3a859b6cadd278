"""Runs as they happen, on stderr, and how they ended."""

import codecs
import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence

from closeout.core.kinds.kept_tests.wording import lost_test
from closeout.core.model.records import RunRecord
from closeout.interfaces.cli.console import has_colour, paint, plain, write

QUIET_SECONDS = 30
COLOURS = {"passed": 32, "failed": 31}
_FAILURES_SHOWN = 10
ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LINE_END = re.compile(r"\r+\n?|\n")


class LiveProgress:
    """Shows a run's output. A time starts each line, so none passes for Closeout's or a workflow command."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._start = self._last = time.monotonic()
        self._line_end = ""  # The last characters of a line that is still open.

    def started(self, record: RunRecord) -> None:
        self._start = self._last = time.monotonic()
        title = f"{run_name(record)}: {_command(record)}" if record.item else _command(record)
        if record.kept and record.kept.stand_in:
            title = f"{run_name(record)}: comparing the reports of {record.kept.stand_in}"
        write(sys.stderr, paint(plain(f"> {title}"), 1, has_colour(sys.stderr)) + "\n")

    def output(self, piece: bytes) -> None:
        if not piece:
            if time.monotonic() - self._last >= QUIET_SECONDS:
                self._close_line()
                self._write("(still running)\n")
            return
        self._write(ESCAPE_CODE.sub("", self._decoder.decode(piece)))

    def finished(self, record: RunRecord) -> None:
        self._close_line()
        self._decoder.reset()

    def _write(self, text: str) -> None:
        self._last = time.monotonic()
        minutes, seconds = divmod(int(self._last - self._start), 60)
        margin = paint(f"{minutes:3}:{seconds:02} |", 2, has_colour(sys.stderr)) + " "
        *whole, rest = _LINE_END.split(text)
        shown = [self._continue(margin, line, "\n") for line in whole]
        write(sys.stderr, "".join([*shown, self._continue(margin, rest, "") if rest else ""]))

    def _continue(self, margin: str, text: str, end: str) -> str:
        before = self._line_end
        # An Actions runner obeys `##[` anywhere in a line.
        line = (before + plain(text)).replace("##[", "## [")
        self._line_end = "" if end else line[-2:]
        return ("" if before else margin) + line[len(before) :] + end

    def _close_line(self) -> None:
        if self._line_end:
            self._write("\n")


def run_table(runs: Sequence[RunRecord], colour: bool) -> Iterator[str]:
    width = max((len(run_name(record)) for record in runs), default=0)
    for record in runs:
        state = paint(record.state, COLOURS.get(record.state, 33), colour)
        yield f"{state}  {plain(f'{run_name(record):{width}}  {record.id}  {record.summary}')}"
        failures = [test for report in record.reports for test in report.failures]
        failures += record.comparison.tests
        yield from (plain(f"        {test.name}: {test.message}") for test in failures[:_FAILURES_SHOWN])
        yield from (plain(f"        {lost_test(t)}") for t in record.kept_comparison.tests[:_FAILURES_SHOWN])


def run_name(record: RunRecord) -> str:
    name = record.item or _command(record)
    labels = [record.part, "partial" if record.partial else None, record.role]
    return f"{name} ({', '.join(filter(None, labels))})" if any(labels) else name


def _command(record: RunRecord) -> str:
    scripted = record.item and len(record.argv) >= 3 and record.argv[:2] == ("sh", "-c")
    if not scripted:
        return shlex.join(record.argv)
    return record.argv[2].strip().replace('"$@"', shlex.join(record.argv[4:]) or '"$@"')
