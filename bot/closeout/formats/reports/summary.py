"""A report file to the summary that the ledger keeps, or to each test's result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from msgspec.structs import replace

from closeout.core.model.errors import Unreadable
from closeout.core.model.reports import FailedTest, Report, ReportFormat
from closeout.core.model.scenarios import ID_TAG, Cause, Pickle, ScenarioState, split_uri
from closeout.core.model.test_results import ResultState, TestResult
from closeout.core.model.wording import one_line, quoted
from closeout.core.runs.scenario_proof import prove
from closeout.formats.reports.cucumber import read_cucumber
from closeout.formats.reports.junit import read_junit
from closeout.formats.reports.results import failure_state

LISTED_FAILURES = 50
LISTED_FLAKY = 10
_FAILED: tuple[ScenarioState, ...] = ("failed", "ambiguous", "undefined")
MAX_RESULTS = 500_000


def summarise(report: Report, content: BinaryIO, *, exited_0: bool = False) -> Report:
    """Summarises a report from its bytes. A summary that the recorder sends is not trusted.

    `exited_0` is about the run that wrote it. Only then can a failed JUnit case be an earlier try.
    """
    bare = report.bare
    try:
        if report.format == "junit":
            return _junit(bare, read_junit(content, report.path, exited_0=exited_0))
        return _cucumber(bare, content)
    except Unreadable as error:
        return replace(bare, problem=str(error))


def summary_and_results(
    report: Report, content: BinaryIO, *, exited_0: bool
) -> tuple[Report, list[TestResult]]:
    """Both, with one reading of a JUnit report. Repeated names are not numbered. Raises Unreadable."""
    results = test_results(report.format, content, report.path, exited_0=exited_0, numbered=False)
    if report.format == "junit":
        return _junit(report.bare, results), results
    content.seek(0)
    return summarise(report, content), results


def test_results(
    format: ReportFormat,
    content: BinaryIO,
    name: str,
    *,
    exited_0: bool = False,  # noqa: PT028 - this is no pytest test
    numbered: bool = True,  # noqa: PT028
) -> list[TestResult]:
    """Every test, in the report's order. With `numbered`, a repeated name gets ` #2`. Raises Unreadable."""
    results: list[TestResult] = []
    read = partial(read_junit, exited_0=exited_0) if format == "junit" else _scenario_results
    for result in read(content, name):
        if len(results) == MAX_RESULTS:
            raise Unreadable(f"{quoted(name)} is over the limit of {MAX_RESULTS} tests that can be compared")
        results.append(result)
    return list(_numbered(results)) if numbered else results


def _numbered(results: Iterable[TestResult]) -> Iterator[TestResult]:
    seen = Counter[str]()
    for result in results:
        seen[result.name] += 1
        times = seen[result.name]
        yield replace(result, name=f"{result.name} #{times}") if times > 1 else result


def _junit(report: Report, results: Iterable[TestResult]) -> Report:
    counts = Counter[ResultState]()
    failures: list[FailedTest] = []
    flaky, flaky_tests = 0, list[str]()
    for result in results:
        counts[result.state] += 1
        flaky += result.flaky
        if result.flaky and len(flaky_tests) < LISTED_FLAKY:
            flaky_tests.append(result.name)
        if result.failed and len(failures) < LISTED_FAILURES:
            failures.append(FailedTest(result.name, result.message, result.path, result.line))
    return replace(
        report,
        passed=counts["passed"],
        failed=counts["assertion"] + counts["error"],
        skipped=counts["skipped"],
        flaky=flaky,
        failures=tuple(failures),
        flaky_tests=tuple(flaky_tests),
    )


def _cucumber(report: Report, content: BinaryIO) -> Report:
    summary = read_cucumber(content, report.path)
    proof = prove([summary])
    failures = [
        FailedTest(failure.name, failure.message or failure.state, failure.path, failure.line or None)
        for failure in proof.failures
        if failure.state in _FAILED
    ]
    return replace(
        report,
        passed=proof.counts.get("passed", 0),
        failed=sum(proof.counts.get(state, 0) for state in _FAILED),
        skipped=proof.counts.get("skipped", 0) + proof.counts.get("pending", 0),
        flaky=sum(pickle.flaky for pickle in summary.pickles),
        flaky_tests=proof.flaky[:LISTED_FLAKY],
        problem=next(iter(summary.problems), None),
        failures=tuple(failures[:LISTED_FAILURES]),
        cucumber=summary,
    )


def _scenario_results(content: BinaryIO, name: str) -> Iterator[TestResult]:
    summary = read_cucumber(content, name)
    causes = iter(summary.causes)
    for pickle in summary.pickles:
        project, path = split_uri(summary.features[pickle.feature].uri)
        state = _scenario_state(pickle, next(causes) if pickle.state == "failed" else None)
        message = "" if state == "passed" else pickle.message or pickle.state.replace("_", " ")
        title = one_line(f"{project}{path} > {pickle.name}", 500)
        ids = tuple(tag.removeprefix(ID_TAG) for tag in pickle.tags if tag.startswith(ID_TAG))
        line = pickle.line if pickle.line > 0 else None
        yield TestResult(title, state, path, line, message, pickle.flaky, ids, pickle.state == "undefined")
    # A run can fail with every scenario passed: an AfterAll hook broke, or the file is cut short.
    if summary.problems and not summary.causes:
        is_unexplained = all(_scenario_state(pickle, None) != "error" for pickle in summary.pickles)
        yield TestResult("the Cucumber run", "error", message=summary.problems[0], outside=is_unexplained)


def _scenario_state(pickle: Pickle, cause: Cause | None) -> ResultState:
    if pickle.state == "passed":
        return "passed"
    if pickle.state in ("skipped", "not_run", "empty"):
        return "skipped"
    if cause is None or cause.in_hook:
        return "error"
    return failure_state(": ".join(filter(None, [cause.error_type, pickle.message])))
