"""Keeping the files that a run makes out of the user's commits."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from closeout.adapters.git.excludes import exclude
from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import readable
from closeout.core.model import globs
from closeout.core.model.errors import Unreadable
from closeout.core.model.policy import Policy
from closeout.core.model.records import RunRecord
from closeout.core.model.tasks import Task
from closeout.core.model.wording import code
from closeout.workflows.run.cleanliness import CACHES, LISTED
from closeout.workflows.run.session import TurnedDown

# The environment of a policy from `init`. It is separate, so that a run installs nothing into the user's.
VENV = ".closeout-venv"
_VENVS = f"**/{VENV}/"


def refuse_tracked(repository: Repository, task: Task) -> None:
    """A run that rewrites a tracked file must fail, so it is refused before it spends an attempt."""
    if task.partial:
        return
    tracked = repository.git.fields("ls-files", "-z")
    reports = globs.matching(tracked, filter(_names_only_reports, task.reports))
    if paths := [*sorted(_folders(tracked, [_VENVS])), *reports]:
        with suppress(OSError):  # Or the next `git add -A` would track them again.
            exclude(repository, paths)
        raise TurnedDown(*map(_how_to_untrack, paths[:LISTED]))


@contextmanager
def ignoring_leftovers(
    repository: Repository, policy: Policy | None, runs: Sequence[RunRecord]
) -> Iterator[None]:
    """Afterwards, makes git ignore what `runs` then holds as reports and captures, and new `ignore` folders.

    Each is named exactly, since a pattern such as `**/*.xml` or `**/build/` may match the user's files too.
    """
    expected = policy.ignore if policy else ()

    def listed(*options: str) -> list[str]:
        return repository.git.fields("ls-files", "-z", "--others", "--exclude-standard", *options)

    users = _folders(listed("--cached"), expected) if expected else set()
    try:
        yield
    finally:
        written = {report.path for run in runs for report in run.reports}
        written |= {capture.name for run in runs if run.outcome for capture in run.outcome.captures}
        with suppress(Unreadable, OSError):  # A command that broke the repository has failed already.
            untracked = listed()
            folders = _folders(untracked, [_VENVS, *CACHES]) | (_folders(untracked, expected) - users)
            exclude(repository, [*folders, *(path for path in untracked if readable(path) in written)])


def _names_only_reports(pattern: str) -> bool:
    """Whether it names one file or one folder. `**/*.xml` may rightly match fixtures, which never count."""
    folder, _, name = pattern.rpartition("/")
    return not re.search(r"[*?]", name) or bool(re.search(r"(^|/)[^*?/]+$", folder))


def _folders(paths: Sequence[str], patterns: Sequence[str]) -> set[str]:
    """For each path, the outermost of its folders that a folder's pattern matches."""
    patterns = [pattern for pattern in patterns if pattern.endswith("/")]

    def matching_folders(path: str) -> Iterator[str]:
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return (folder for folder in folders if globs.matches(folder, patterns))

    return {next(matching_folders(path)) for path in globs.matching(paths, patterns)}


def _how_to_untrack(path: str) -> str:
    step = shlex.join(["git", "rm", "--cached", *(["-r"] if path.endswith("/") else []), readable(path)])
    return (
        f"{code(path, 300)} is tracked by git, and each run writes it afresh;"
        f" run {code(step, 400)} in the repository's root, and commit"
    )
