"""Reading the reports and test files that a baseline or a kept run is judged from."""

import posixpath
import re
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
from closeout.core.model.reports import Report
from closeout.core.model.scenarios import FileIndex
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import listing
from closeout.core.runs import kept_comparison
from closeout.core.runs.file_changes import ChangedFile
from closeout.formats.reports import summary

MOST_FILES_READ = 20  # Each costs two requests to GitHub.
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s\['"(=])/[^\s\]'"():,]+""")
_PACKAGE_LISTS = [
    f"**/{name}"
    for name in (
        *(
            "*.lock",
            "*.lockb",
            "*.lockfile",
            "*-lock.json",
            "*-lock.yaml",
            "npm-shrinkwrap.json",
            "package.json",
        ),
        *("*requirements*.txt", "requirements/*.txt", "constraints*.txt", "environment.y*ml", "Pipfile"),
        *("pyproject.toml", "pylock*.toml", "setup.py", "setup.cfg"),
    )
]


def kept_compared(
    run: RunRecord, outcome: Outcome, blobs: Blobs, commits: Commits, earlier: Mapping[str, RunRecord]
) -> Outcome:
    """The outcome with a comparison made here, never the recorder's. Its reports keep only their counts."""
    reports, own, unreadable = _read(run, blobs)

    def results(id: str) -> list[TestResult]:
        if id == run.id and unreadable:
            raise unreadable
        if id != run.id and (id not in earlier or earlier[id].outcome is None):
            raise Refused(f"{id} is not a finished run here")
        return own if id == run.id else _results(earlier[id], blobs)

    comparison = None
    try:
        if outcome.ending != "exited" or outcome.problems:
            pass
        elif run.kept:
            comparison = _of_kept_run(run, run.kept, commits, results)
        elif cut_short := next((r.problem for r in reports if r.problem and not r.failed), None):
            comparison = KeptComparison(problem=cut_short)
        else:
            comparison = kept_comparison.of_baseline(results(run.id), may_be_empty=bool(run.part))
    except (Unreadable, Refused) as error:
        problem = f"its tests cannot be compared: {error}"
        comparison = KeptComparison(problem=problem, reports_gone=isinstance(error, Refused))
    return replace(outcome, reports=tuple(reports), kept=comparison)


def _read(run: RunRecord, blobs: Blobs) -> tuple[list[Report], list[TestResult], Unreadable | None]:
    """The counts of the run's own reports, their tests, and why any of them cannot be read."""
    reports, results, unreadable = [], [], None
    for report in run.reports:
        with blobs.open(report.digest) as content:
            try:
                counted, tests = summary.summary_and_results(report, content, exited_0=_exited_0(run))
            except Unreadable as error:
                counted, tests = replace(report.bare, problem=str(error)), []
                unreadable = unreadable or error
        reports.append(replace(counted, failures=(), cucumber=None))
        results += tests
    return reports, results, unreadable


def _of_kept_run(
    run: RunRecord, kept: Kept, commits: Commits, read: Callable[[str], list[TestResult]]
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

    def from_the_root(path: re.Match[str]) -> str:
        """Each run has its own folder, which some runners put in a test's name."""
        found = locate(path[0])
        return found if found and path[0].endswith(f"/{found}") else path[0]

    @cache
    def results(id: str) -> list[TestResult]:
        return [
            replace(
                test, name=_ABSOLUTE_PATH.sub(from_the_root, test.name), path=test.path and locate(test.path)
            )
            for test in read(id)
        ]

    baselines = [results(id) for id in kept.baselines]
    compared = kept_comparison.compare(
        baselines, results(kept.stand_in or run.id), results(kept.head_run), changed, new.keys() - old.keys()
    )
    if compared.lost:
        telling = dict.fromkeys(path for path in (*compared.lost_paths, *changed) if path in changed)
        for path in list(telling)[:MOST_FILES_READ]:
            changed[path] = with_fields(
                changed[path], texts=_texts(commits, (kept.merge_base, run.commit), path)
            )
    edited = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
    borrowed = globs.matching(edited, _PACKAGE_LISTS) if kept.borrows_packages else ()
    others = sorted(set(compared.lost_paths).intersection(edited).difference(changed))
    return compared.summary(changed, borrowed, [ChangedFile(p, old.get(p), new.get(p)) for p in others])


def _results(run: RunRecord, blobs: Blobs) -> list[TestResult]:
    results = []
    for report in run.reports:
        with blobs.open(report.digest) as content:
            results += summary.test_results(
                report.format, content, report.path, exited_0=_exited_0(run), numbered=False
            )
    return results


def _exited_0(run: RunRecord) -> bool:
    return run.outcome is not None and run.outcome.exit_code == 0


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
