"""A report file to the summary that the ledger keeps, or to each test's result."""

from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

from msgspec.structs import replace

from closeout.core.model.errors import Unreadable
from closeout.core.model.records import FailedTest, Report, ReportFormat
from closeout.core.model.scenarios import Cause, Pickle, ScenarioState, split_uri
from closeout.core.model.wording import one_line, quoted
from closeout.core.runs.scenario_proof import prove
from closeout.formats.reports.cucumber import read_cucumber
from closeout.formats.reports.junit import read_junit
from closeout.formats.reports.results import ResultState, TestResult, failure_state

LISTED_FAILURES = 50
_FAILED: tuple[ScenarioState, ...] = ("failed", "ambiguous", "undefined")
MAX_RESULTS = 500_000


def summarise(report: Report, content: BinaryIO) -> Report:
    """Summarises a report from its bytes. A summary that the recorder sends is not trusted."""
    bare = report.bare
    try:
        return _junit(bare, content) if report.format == "junit" else _cucumber(bare, content)
    except Unreadable as error:
        return replace(bare, problem=str(error))


def test_results(format: ReportFormat, content: BinaryIO, name: str) -> list[TestResult]:
    """Every test, in the report's order. A name that repeats gets ` #2`, ` #3`. Raises Unreadable."""
    results: list[TestResult] = []
    seen = Counter[str]()
    for result in read_junit(content, name) if format == "junit" else _scenario_results(content, name):
        if len(results) == MAX_RESULTS:
            raise Unreadable(f"{quoted(name)} is over the limit of {MAX_RESULTS} tests that can be compared")
        seen[result.name] += 1
        times = seen[result.name]
        results.append(result if times == 1 else replace(result, name=f"{result.name} #{times}"))
    return results


def _junit(report: Report, content: BinaryIO) -> Report:
    counts = Counter[ResultState]()
    failures: list[FailedTest] = []
    for result in read_junit(content, report.path):
        counts[result.state] += 1
        if result.state in ("assertion", "error") and len(failures) < LISTED_FAILURES:
            failures.append(FailedTest(result.name, result.message, result.path, result.line))
    failed = counts["assertion"] + counts["error"]
    return replace(report, passed=counts["passed"], failed=failed, failures=tuple(failures))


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
        yield TestResult(title, state, path, pickle.line if pickle.line > 0 else None, message)
    # A run can fail with every scenario passed: an AfterAll hook broke, or the file is cut short.
    if summary.problems and not summary.causes:
        yield TestResult("the Cucumber run", "error", message=summary.problems[0])


def _scenario_state(pickle: Pickle, cause: Cause | None) -> ResultState:
    if pickle.state == "passed":
        return "passed"
    if pickle.state in ("skipped", "not_run", "empty"):
        return "skipped"
    if cause is None or cause.in_hook:
        return "error"
    return failure_state(": ".join(filter(None, [cause.error_type, pickle.message])))
