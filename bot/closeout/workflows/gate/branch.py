"""The gate of the branch that is checked out."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from closeout.adapters.git.checkout import CheckoutSource, current_branch
from closeout.adapters.git.local_state import BranchChoices, BranchFiles, LocalState
from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import readable
from closeout.core.model.errors import Unreadable, WrongUsage
from closeout.core.model.issues import Issue
from closeout.core.model.values import Value
from closeout.core.model.wording import code
from closeout.workflows.gate.evaluate import Gate
from closeout.workflows.gate.shared_policies import checkout_commits


class Branch(Value, frozen=True):
    gate: Gate
    files: BranchFiles
    choices: BranchChoices

    def remember(self) -> None:
        """Keeps the base and the issue for later commands. For when they have turned out to be good."""
        self.files.remember(self.choices)


def open_branch(
    repository: Repository, base: str | None = None, issue: str | None = None, github: str | None = None
) -> Branch:
    """`issue` is a file, `none`, or a number in the repository `github`. What is not given is as before."""
    git, state = repository.git, LocalState(repository)
    name = current_branch(git)
    files = state.of_branch(name) if name else state.of_commit(git.head())
    choices = files.choices()
    if base is not None:
        if not base:
            raise WrongUsage("the base is empty; name a branch")
        choices = replace(choices, base=readable(base))
    if issue is not None:
        choices = replace(_chosen_issue(issue, github), base=choices.base)
    source = CheckoutSource(git, name, choices.base, _issues(repository, choices), state.running)
    return Branch(Gate(source, checkout_commits(git), files.ledger, state.blobs), files, choices)


def _chosen_issue(issue: str, github: str | None) -> BranchChoices:
    number = issue.removeprefix("#")
    if issue == "none":
        return BranchChoices()
    if number.isascii() and number.isdigit():
        if len(number) > 9 or int(number) == 0:
            raise WrongUsage(f"{code(issue)} is not the number of an issue")
        return BranchChoices(issue_number=int(number), issue_repository=github and readable(github))
    return BranchChoices(issue_file=bytes(Path(issue).absolute()))


def _issues(repository: Repository, choices: BranchChoices) -> Callable[[], tuple[Issue, ...]]:
    if choices.issue_file:
        return partial(_from_file, repository.root, Path(os.fsdecode(choices.issue_file)))
    if choices.issue_number:
        return cache(partial(_from_github, repository, choices.issue_repository, choices.issue_number))
    return tuple


def _from_file(root: Path, path: Path) -> tuple[Issue, ...]:
    from closeout.formats.issue.reader import MAX_FILE_BYTES, read_issue_file

    name = readable(os.path.relpath(path, root) if path.is_relative_to(root) else str(path))
    try:
        with path.open("rb") as file:
            return (read_issue_file(name, file.read(MAX_FILE_BYTES + 1)),)
    except OSError as error:
        advice = "give `--issue` another file or a number, or forget it with `--issue none`"
        raise Unreadable(f"the issue {code(name, 300)} cannot be read ({error.strerror}); {advice}") from None


def _from_github(repository: Repository, github: str | None, number: int) -> tuple[Issue, ...]:
    from closeout.adapters.git.origin import find_origin
    from closeout.adapters.github import read_issue

    origin = find_origin(repository.git, github)
    return (read_issue(origin.api_url, origin.token(), origin.repository, number),)
