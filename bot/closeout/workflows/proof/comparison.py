"""Reading the reports that a red run is judged from, and finding their files in the commit."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cache

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.records import Comparison, Outcome, Report, RunRecord
from closeout.core.model.scenarios import FileIndex
from closeout.core.model.test_results import TestResult
from closeout.core.runs import red_comparison
from closeout.formats.reports import summary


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
        comparison = red_comparison.compare(base, head, _locator(run, commits), set(run.red.files))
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
