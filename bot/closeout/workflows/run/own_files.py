"""Keeping the files that a run makes out of the user's commits."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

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


def ignore_leftovers(repository: Repository, policy: Policy | None, runs: Sequence[RunRecord]) -> None:
    """Makes git ignore the runs' reports and captures, and the folders that the policy expects them to leave.

    Each is named exactly, since a pattern such as `**/*.xml` would hide the user's new files too.
    """
    written = {report.path for run in runs for report in run.reports}
    written |= {capture.name for run in runs if run.outcome for capture in run.outcome.captures}
    patterns = [_VENVS, *CACHES, *(policy.ignore if policy else ())]
    with suppress(Unreadable, OSError):  # The command may have broken the repository, which its record shows.
        untracked = repository.git.fields("ls-files", "-z", "--others", "--exclude-standard")
        if untracked:
            with_sources = _folders(repository.git.fields("ls-files", "-z"), patterns)
            files = [path for path in untracked if readable(path) in written]
            exclude(repository, [*(_folders(untracked, patterns) - with_sources), *files])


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
