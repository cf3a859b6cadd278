"""Reads a file line by line, tells its runs apart, and notes what stops it from being proof."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from closeout.core.model.errors import Unreadable
from closeout.core.model.scenarios import Cause, CucumberSummary, Feature, Pickle
from closeout.core.model.wording import quoted
from closeout.formats.reports.cucumber import messages as m
from closeout.formats.reports.cucumber.lines import read_lines
from closeout.formats.reports.cucumber.run import CucumberRun, Inconsistent, first_line

MAX_PROBLEMS = 20
_ADVICE = "have Cucumber write a file of its own with `--format message:FILE`"


def read_cucumber(stream: BinaryIO, name: str) -> CucumberSummary:
    """Raises Unreadable past a limit, or if no line is a message. Lesser damage is in `problems`."""
    name = name.encode(errors="replace").decode()
    reader = _Reader(name)
    with _no_garbage_collection():
        reader.read(read_lines(stream, name))
        return reader.summary()


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Reading makes many objects and no cycles, so the collector would only scan them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._features: dict[Feature, int] = {}
        self._pickles: list[Pickle] = []
        self._causes: list[Cause] = []
        self._problems: list[str] = []
        self._unlisted = 0
        self._run: CucumberRun | None = None
        self._runs = 0

    def read(self, lines: Iterable[bytes]) -> None:
        of_a_run: dict[str, Callable[[CucumberRun, Any], None]] = {
            "gherkinDocument": CucumberRun.gherkin_document,
            "pickle": CucumberRun.pickle,
            "hook": CucumberRun.hook,
            "testCase": CucumberRun.test_case,
            "testCaseStarted": CucumberRun.test_case_started,
            "testStepFinished": CucumberRun.test_step_finished,
            "testCaseFinished": CucumberRun.test_case_finished,
        }
        about_runs: dict[str, Callable[[Any], None]] = {
            "meta": self._meta,
            "source": self._source,
            "parseError": self._parse_error,
            "testRunStarted": self._run_started,
            "testRunHookFinished": self._hook_finished,
            "testRunFinished": self._run_finished,
        }
        decode = m.decode
        envelope: Any
        for number, line in enumerate(lines, 1):
            try:
                envelope = decode(line) or self._decode_leniently(line, number)
            except (ValueError, RecursionError):
                envelope = self._decode_leniently(line, number)
            try:
                for kind in envelope:
                    if kind in of_a_run:
                        of_a_run[kind](self._run or self._begin(), envelope[kind])
                    elif kind in about_runs:
                        about_runs[kind](envelope[kind])
            except Inconsistent as error:
                self._note(f"line {number} {error}")

    def summary(self) -> CucumberSummary:
        if not self._runs:
            raise Unreadable(f"{quoted(self._name)} holds no Cucumber Messages; {_ADVICE}")
        self._abandon()
        if self._unlisted:
            self._problems.append(f"{quoted(self._name)}: and {self._unlisted} more problems")
        return CucumberSummary(
            self._name,
            tuple(self._features),
            tuple(self._pickles),
            tuple(self._problems),
            tuple(self._causes),
        )

    def _decode_leniently(self, line: bytes, number: int) -> m.Envelope:
        try:
            return m.decode_leniently(line)
        except m.NotAMessage as error:
            detail = f" ({quoted(str(error))})" if error.args else ""
            self._note(f"line {number} is not a Cucumber message{detail}; {_ADVICE}")
            return {}

    def _meta(self, meta: m.MetaMessage) -> None:
        # Reqnroll starts its run before it writes `meta`.
        run = self._run
        if run is None or run.has_meta or run.documents:
            run = self._begin()
        run.has_meta = True
        run.producer = meta.implementation.name if meta.implementation else ""

    def _source(self, source: m.SourceMessage) -> None:
        run = self._run
        # A repeated source also starts a run: a run killed mid-line garbles the next run's `meta`.
        if run is None or (run.started and run.has_source(source.uri)):
            run = self._begin()
        run.source(source)

    def _run_started(self, _: m.Message) -> None:
        run = self._run
        if run is None or run.started:
            run = self._begin()
        run.started = True

    def _parse_error(self, error: m.ParseError) -> None:
        if self._run is None:
            self._begin()
        feature = quoted(error.source.uri) if error.source else "a feature file"
        self._note(f"{feature} is not valid Gherkin: {quoted(error.message)}")

    def _hook_finished(self, message: m.TestRunHookFinished) -> None:
        if message.result.status not in ("PASSED", "SKIPPED"):
            self._note(f"a BeforeAll or AfterAll hook failed{_because(message.result)}")

    def _run_finished(self, message: m.TestRunFinished) -> None:
        run = self._run or self._begin()
        if not run.started:
            self._note(f"{self._this_run()} has an end but no start")
        if message.success is None:
            self._note(f"{self._this_run()} does not say whether it succeeded; use a newer Cucumber")
        elif not message.success or message.exception:
            self._note(f"{self._this_run()} did not succeed{_because(message)}")
        self._keep(run)

    def _begin(self) -> CucumberRun:
        self._abandon()
        self._runs += 1
        self._run = CucumberRun()
        return self._run

    def _abandon(self) -> None:
        if self._run:
            self._note(f"{self._this_run()} did not finish: it crashed, was killed, or the file is cut short")
            self._keep(self._run)

    def _keep(self, run: CucumberRun) -> None:
        self._pickles += run.pickles(self._features, self._causes)
        self._run = None

    def _this_run(self) -> str:
        return "the run" if self._runs == 1 else f"run {self._runs}"

    def _note(self, problem: str) -> None:
        if len(self._problems) < MAX_PROBLEMS:
            self._problems.append(f"{quoted(self._name)}: {problem}")
        else:
            self._unlisted += 1


def _because(result: m.StepResult | m.TestRunFinished) -> str:
    reason = first_line(result)
    return f": {quoted(reason)}" if reason else ""
