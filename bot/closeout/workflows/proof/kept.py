"""Reading the reports and test files that a baseline or a kept run is judged from."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace as with_fields
from functools import cache

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model import globs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.kept import Kept, KeptComparison
from closeout.core.model.records import Outcome, RunRecord
from closeout.core.model.scenarios import FileIndex
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import listing
from closeout.core.runs import kept_comparison
from closeout.core.runs.file_changes import ChangedFile
from closeout.formats.reports import summary

MOST_FILES_READ = 20  # Each costs two requests to GitHub.


def kept_compared(
    run: RunRecord, outcome: Outcome, blobs: Blobs, commits: Commits, earlier: Mapping[str, RunRecord]
) -> Outcome:
    """The outcome with a comparison made here, never the recorder's. Its reports keep only their counts."""
    if run.baseline is None and run.kept is None:
        return replace(outcome, kept=None)
    comparison = None
    try:
        if outcome.ending != "exited" or outcome.problems:
            pass
        elif run.kept:
            comparison = _of_kept_run(run, run.kept, blobs, commits, {**earlier, run.id: run})
        elif cut_short := next((r.problem for r in outcome.reports if r.problem and not r.failed), None):
            comparison = KeptComparison(problem=cut_short)
        else:
            comparison = kept_comparison.of_baseline(_results(run, blobs), may_be_empty=bool(run.part))
    except (Unreadable, Refused) as error:
        problem = f"its tests cannot be compared: {error}"
        comparison = KeptComparison(problem=problem, reports_gone=isinstance(error, Refused))
    reports = tuple(replace(report, failures=(), cucumber=None) for report in outcome.reports)
    return replace(outcome, reports=reports, kept=comparison)


def _of_kept_run(
    run: RunRecord, kept: Kept, blobs: Blobs, commits: Commits, runs: Mapping[str, RunRecord]
) -> KeptComparison:
    old, new = commits.list_folder(kept.merge_base, ""), commits.list_folder(run.commit, "")
    tests = sorted(globs.matching({*old, *new}, kept.tests))
    if not tests:
        return KeptComparison(problem=f"no file matches {listing(kept.tests)}, the item's `tests`")
    if not any(path in old for path in tests):
        return KeptComparison()  # These are the project's first tests.
    changed = {p: ChangedFile(p, old.get(p), new.get(p)) for p in tests if old.get(p) != new.get(p)}
    if changed and kept.stand_in == kept.head_run:
        return KeptComparison(problem=f"it did not put back {listing(changed)}")
    if not kept.baselines:
        return KeptComparison(problem="it has no baseline")
    locate = _locator(run.cwd, {*old, *new})

    @cache
    def results(id: str) -> list[TestResult]:
        if id not in runs or runs[id].outcome is None:
            raise Refused(f"{id} is not a finished run here")
        return [replace(test, path=test.path and locate(test.path)) for test in _results(runs[id], blobs)]

    baselines = [results(id) for id in kept.baselines]
    compared = kept_comparison.compare(baselines, results(kept.stand_in or run.id), results(kept.head_run))
    if compared.lost:
        telling = dict.fromkeys(path for path in (*compared.lost_paths, *changed) if path in changed)
        for path in list(telling)[:MOST_FILES_READ]:
            changed[path] = with_fields(
                changed[path], texts=_texts(commits, (kept.merge_base, run.commit), path)
            )
    return compared.summary(changed)


def _results(run: RunRecord, blobs: Blobs) -> list[TestResult]:
    results, exited_0 = [], run.outcome is not None and run.outcome.exit_code == 0
    for report in run.reports:
        with blobs.open(report.digest) as content:
            results += summary.test_results(
                report.format, content, report.path, exited_0=exited_0, numbered=False
            )
    return results


def _locator(cwd: str, files: Collection[str]) -> Callable[[str], str | None]:
    """Maps a report's file name to the commit's path, or to None if it fits several equally."""
    index = FileIndex(files)

    @cache
    def locate(name: str) -> str | None:
        found = index.candidates(name, cwd)
        exact = posixpath.normpath(posixpath.join(cwd, name))
        is_sure = found and (len(found) == 1 or found[0] in (exact, name) or name.endswith(f"/{found[0]}"))
        return found[0] if is_sure else None

    return locate


def _texts(commits: Commits, pair: Sequence[str], path: str) -> tuple[str, str] | None:
    """None for a file that is too large or is not text. Its ids then stand for its change."""
    try:
        old, new = (commits.read_files(commit, [path]).get(path, b"").decode() for commit in pair)
    except (Unreadable, UnicodeDecodeError):
        return None
    return old, new
