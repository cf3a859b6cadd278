"""Comparing the reports of a red run with the head's: which tests failed there, and pass here."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.records import Comparison, FailedTest, Outcome, Report, RunRecord
from closeout.core.model.scenarios import FileIndex
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import code, listing
from closeout.formats.reports import summary

LISTED = 10
_REPEAT = re.compile(r" #\d+$")


def compared(run: RunRecord, outcome: Outcome, blobs: Blobs, commits: Commits) -> Outcome:
    """The outcome with a comparison made here, never the recorder's. A red run's reports keep only counts."""
    if run.red is None:
        return replace(outcome, comparison=None)
    try:
        base = _results(outcome.reports, blobs, exited_0=outcome.exit_code == 0)
        head = _results(run.red.green_reports, blobs, exited_0=True)
    except (Unreadable, Refused) as error:
        comparison = Comparison(problem=f"its tests cannot be compared with the head's: {error}")
    else:
        comparison = _compare(base, head, _locator(run, commits), set(run.red.files))
    reports = tuple(replace(report, failures=(), cucumber=None) for report in outcome.reports)
    return replace(outcome, reports=reports, comparison=comparison)


def located_failures(report: Report, run: RunRecord, commits: Commits) -> Report:
    """Maps the failures' paths, which are relative to the test runner, to the commit's for annotations."""
    if not any(test.path for test in report.failures):
        return report
    locate = _locator(run, commits)
    failures = tuple(replace(test, path=test.path and locate(test.path)) for test in report.failures)
    return replace(report, failures=failures)


def _results(reports: Iterable[Report], blobs: Blobs, *, exited_0: bool) -> list[TestResult]:
    results = []
    for report in reports:
        with blobs.open(report.digest) as content:
            results += summary.test_results(report.format, content, report.path, exited_0=exited_0)
    return results


def _locator(run: RunRecord, commits: Commits) -> Callable[[str], str | None]:
    """Maps a report's file name to the commit's path. If it is ambiguous, an unchanged file is preferred."""
    files, changed = FileIndex(commits.list_files(run.commit)), set(run.red.files if run.red else ())

    @cache
    def locate(name: str) -> str | None:
        found = files.candidates(name, run.cwd)
        exact = posixpath.normpath(posixpath.join(run.cwd, name))
        if found and (found[0] in (exact, name) or name.endswith(f"/{found[0]}")):
            return found[0]
        return min(found, key=changed.__contains__, default=None)

    return locate


def _compare(
    base: Sequence[TestResult],
    head: Sequence[TestResult],
    locate: Callable[[str], str | None],
    changed: set[str],
) -> Comparison:
    failed = [test for test in base if test.failed]
    ours = [test for test in failed if test.path is None or locate(test.path) in changed]

    def listed(tests: Sequence[TestResult]) -> tuple[FailedTest, ...]:
        return tuple(FailedTest(t.name, t.message, t.path and locate(t.path), t.line) for t in tests[:LISTED])

    red = [test for test in ours if test.state == "assertion"]
    if not red:
        return Comparison(
            tests=listed(ours or failed), why_none=_why_none(base, failed, ours, locate, changed)
        )
    passed = {test.name for test in head if test.state == "passed"}
    # Tests with one name are told apart only by their order, so all of them must have passed.
    doubtful = {_REPEAT.sub("", test.name) for test in head if test.state != "passed"}
    if unproven := [
        test for test in red if test.name not in passed or _REPEAT.sub("", test.name) in doubtful
    ]:
        problem = f"{listing(test.name for test in unproven)} failed there, but did not pass on the head"
        return Comparison(red=len(red), tests=listed(unproven), problem=problem)
    return Comparison(red=len(red), tests=listed(red))


def _why_none(
    base: Sequence[TestResult],
    failed: Sequence[TestResult],
    ours: Sequence[TestResult],
    locate: Callable[[str], str | None],
    changed: set[str],
) -> str:
    if ours:
        error = f"{code(ours[0].name)}: {code(ours[0].message, 200)}"
        return f"no assertion failed; an import, collection or other error is not red ({error})"
    if any(t.state == "passed" and (t.path is None or locate(t.path) in changed) for t in base):
        return "the changed tests already pass on the merge base"
    if failed:
        return f"what failed is in no changed test file: {listing(test.path or test.name for test in failed)}"
    return "no test of a changed test file ran there"
