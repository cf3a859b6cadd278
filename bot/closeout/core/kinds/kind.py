"""What a kind of item says of itself. The rest of Closeout asks this, and never tests for a kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from closeout.core.model.case import Case
from closeout.core.model.facts import Ci
from closeout.core.model.items import BaseItem
from closeout.core.model.policy import Policy
from closeout.core.model.tasks import Task
from closeout.core.model.verdict import ItemResult

KeyPath = Sequence[str | int]


class PinnedFile(NamedTuple):
    """A file that an item names. It is read at the pinned commit, and its text is in the item's digest."""

    key: KeyPath
    candidates: Sequence[str]  # The first that exists is the file.
    protects: Sequence[str]  # Patterns whose change a maintainer must approve.
    if_absent: str  # The warning.
    with_folder: bool = False  # The other files of its folder are in the digest too.
    travels: bool = False  # An item from another repository reads it there.


class AwaitedChecks(NamedTuple):
    pending: frozenset[str]  # The item cannot pass until these have ended.
    settles: bool  # It names no checks, so it waits a moment for a new head's to appear.


@dataclass(frozen=True)
class Kind:
    """Where a function takes `Any`, it is given an item of this kind."""

    name: str
    keys: type[BaseItem] | None = None  # None if no policy can list it.
    judge: Callable[[Any, Case], ItemResult] | None = None
    built_in: Callable[[Case], ItemResult | None] | None = None  # Judges an item that needs no listing.

    # Reading the policy: an item's errors given all the other items, by key, and the file that it names.
    errors: Callable[[Any, Policy], Iterable[tuple[KeyPath, str]]] = lambda item, policy: ()
    pinned_file: Callable[[Any], PinnedFile | None] = lambda item: None
    protects: Callable[[Any], Iterable[str]] = lambda item: ()  # More files that decide its result.
    case_files: Callable[[Any], Sequence[str]] = lambda item: ()  # Patterns of Gherkin files, pinned alike.

    # The facts that it needs, and the events that wake it, beyond those of the pull request and its issues.
    teams: Callable[[Any], Iterable[str]] = lambda item: ()
    awaited_checks: Callable[[Any, Ci], AwaitedChecks] | None = None  # None if no check can change it.
    awaits_runs: bool = False  # A recorded run can unblock it.

    # How it is run.
    tasks: Callable[[Any, Policy], Iterable[Task]] | None = None  # What `closeout run` records, after setup.
    has_attempts: bool = False  # `retry` restores them.
    before_reviews: bool = False  # No reviewer starts unasked until it is satisfied.
    after_commands: bool = False  # It goes nowhere while a command waits for a person.
    by_hand: bool = False  # Only a maintainer satisfies it. Its message reads on from its id.
    approvable: bool = False  # `/closeout approve SHA ITEM` takes it. `approvals.sign_off` finds that.
    # The ids of objections that were dismissed or deleted. While there are any, that command clears them.
    erased: Callable[[Any, Case], Sequence[str]] = lambda item, case: ()
    in_merge_queue: bool = False  # It is judged again on a merge group's commit.
