"""What the ledger keeps of a comparison between the merge base's tests and the head's code."""

from typing import Annotated, Literal

from msgspec import Meta

from closeout.core.model.values import CommandId, Sha, Value

MOST_BASELINES = 3

# `changed`: an assertion fails. `error`: it stops before one. `unloaded`: its file fails to load.
Loss = Literal["changed", "error", "unloaded", "skipped", "absent"]
FileState = Literal["edited", "added", "deleted", "unchanged", "unknown"]


class FileChange(Value, frozen=True):
    """What the pull request does to one file under `tests`."""

    path: str | None
    state: FileState
    lines: tuple[str, ...] = ()  # A few lines of its diff, each with its `-` or `+`.


class LostTest(Value, frozen=True, kw_only=True):
    name: str
    how: Loss
    message: str = ""
    file: FileChange


class Tests(Value, frozen=True):
    """A number of tests, and the names of the first few."""

    __test__ = False  # pytest would collect it by its name.

    count: int = 0
    names: tuple[str, ...] = ()


class KeptComparison(Value, frozen=True, kw_only=True):
    """The receiver works this out from the reports' bytes. A baseline's has only `held` or `problem`."""

    held: int = 0  # Tests that passed in every baseline.
    lost: int = 0
    tests: tuple[LostTest, ...] = ()  # The first of the lost.
    support: tuple[FileChange, ...] = ()  # The first changed files under `tests` that hold no test.
    # What an acceptance covers: one for each lost test and the changes to it, or one for very many.
    fingerprints: tuple[str, ...] = ()
    dropped: Tests = Tests()  # They still pass, and the head no longer runs them.
    flaky: Tests = Tests()  # They passed in one baseline, and not in another.
    failing: Tests = Tests()  # They failed in every baseline.
    problem: str | None = None
    reports_gone: bool = False  # The problem is that an earlier run's files are no longer stored.

    @property
    def baselines_wanted(self) -> int:
        """One repeat shows which names are random. A test that fails gets two chances to prove flaky."""
        if any(test.how in ("changed", "error") for test in self.tests):
            return MOST_BASELINES
        return 2 if self.lost else 0


class ReusableRun(Value, frozen=True, kw_only=True):
    """A trusted run that a recorder need not make again."""

    id: str
    part: str | None
    role: Literal["baseline", "head"]
    has_failures: bool = False


class Kept(Value, frozen=True, kw_only=True):
    """What a kept run is of: the merge base's test files, laid over the head."""

    item: str  # The `keptTests` item. The record's own is the command.
    tests: tuple[str, ...]
    merge_base: Sha
    head_run: CommandId
    baselines: Annotated[tuple[CommandId, ...], Meta(max_length=MOST_BASELINES)]
    # If set, nothing is run, and that run's reports are compared: the head's own, or an earlier kept run's.
    stand_in: CommandId | None = None
    # With no `setup` or container, the baseline ran with the packages that were installed for the head.
    borrows_packages: bool = False
