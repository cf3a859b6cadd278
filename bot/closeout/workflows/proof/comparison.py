"""Reading the reports that a red run is judged from, and finding their files in the commit."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.records import Outcome, RunRecord
from closeout.core.model.red import Comparison
from closeout.core.model.reports import Report
from closeout.core.model.scenarios import FileIndex
from closeout.core.model.test_results import TestResult
from closeout.core.runs import red_comparison
from closeout.formats.reports import summary


def compared(run: RunRecord, outcome: Outcome, blobs: Blobs, commits: Commits) -> Outcome:
    """The outcome with a comparison made here, never the recorder's. A red run's reports keep only counts."""
    if run.red is None:
        return replace(outcome, comparison=None)
    red, locate, problem = run.red, _locator(run, commits), None
    base, head = list[TestResult](), list[TestResult]()
    try:
        head = _results(red.green_reports, blobs, exited_0=True)
        base = _results(outcome.reports, blobs, exited_0=outcome.exit_code == 0)
    except (Unreadable, Refused) as error:
        problem = f"its tests cannot be compared with the head's: {error}"
    added = set() if red.rule == "tests" else _added_ids(run, red.merge_base, head, commits)
    scenarios = red_comparison.added_scenarios(base, head, added, locate)
    if problem:
        comparison = Comparison(problem=problem, unreadable=True)
    elif red.rule == "scenarios":
        comparison = red_comparison.of_scenarios(scenarios)
    else:
        comparison = red_comparison.compare(base, head, locate, set(red.files))
    comparison = replace(comparison, scenarios=scenarios)
    reports = tuple(replace(report, failures=(), cucumber=None) for report in outcome.reports)
    return replace(outcome, reports=reports, comparison=comparison)


def located_failures(report: Report, run: RunRecord, commits: Commits) -> Report:
    """Maps the failures' paths, which are relative to the test runner, to the commit's for annotations."""
    if not any(test.path for test in report.failures):
        return report
    locate = _locator(run, commits)
    failures = tuple(replace(test, path=test.path and locate(test.path)) for test in report.failures)
    return replace(report, failures=failures)


def _added_ids(run: RunRecord, merge_base: str, head: Sequence[TestResult], commits: Commits) -> set[str]:
    """The head's scenario ids that the merge base lacks. Unchanged features add none, and are not read."""
    old, new = commits.blob_ids(merge_base), commits.blob_ids(run.commit)
    changed = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
    index, names = FileIndex(new), {test.path for test in head if test.ids and test.path}
    meant = {name: index.candidates(name, run.cwd) for name in names}
    touched = {name for name, paths in meant.items() if not paths or not changed.isdisjoint(paths)}
    features = {path for name in touched for path in meant[name]}
    features |= {path for path in changed if touched and path.endswith(red_comparison.FEATURE_ENDINGS)}
    texts = (commits.blob(old[path]).decode("utf-8-sig", "replace") for path in features & old.keys())
    ids = {id for test in head if test.path in touched for id in test.ids}
    return ids.difference(*map(red_comparison.ids_in, texts))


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
