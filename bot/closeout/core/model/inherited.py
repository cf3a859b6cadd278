"""The failures that a pull request has inherited from others for the same work."""

from collections.abc import Iterable

from closeout.core.model.case import Case
from closeout.core.model.ledger import Inherited, InheritedFailure
from closeout.core.model.runs import Run
from closeout.core.model.wording import listing


def attempt_id(case: Case, run: Run) -> str:
    """Two pull requests from one branch can both take in a workflow attempt, which is spent only once."""
    own = case.facts.pull.number if case.facts.pull and not run.recorder.workflow else None
    parts = run.attempt if isinstance(run.attempt, tuple) else (run.attempt,)
    return ":".join(str(part) for part in (run.record.item, own, *parts) if part is not None)


def latest(case: Case) -> dict[int, Inherited]:
    """By the number of the pull request that it came from."""
    return {entry.pull: entry for entry in case.ledger.all(Inherited)}


def restored(case: Case) -> set[str]:
    """The ids of the failures that a maintainer's `retry` has cleared, here or on the way here."""
    retried = {feedback.item: case.ledger.position(feedback) for feedback in case.feedback}
    here = {
        failure.id
        for entry in case.ledger.all(Inherited)
        for failure in entry.failures
        if case.ledger.position(entry) < retried.get(failure.item, -1)
    }
    return here.union(*(entry.restored for entry in latest(case).values()))


def unrestored(case: Case) -> list[InheritedFailure]:
    """Oldest first. A pull request's own entry is newer than what a third one passed on about it."""
    entries = latest(case)
    if not entries or case.policy.retry.scope != "task":
        return []
    cleared = restored(case)
    found = {
        failure.id: failure
        for entry in entries.values()
        for failure in entry.failures
        if failure.id not in cleared and (failure.pull == entry.pull or failure.pull not in entries)
    }
    return sorted(found.values(), key=lambda failure: failure.at)


def of_item(case: Case, item: str, *kinds: str) -> list[InheritedFailure]:
    """Those that bear on the item as it is pinned now, and on this head. With no `kinds`, of every kind."""
    return [
        failure
        for failure in unrestored(case)
        if failure.item == item and (not kinds or failure.kind in kinds)
        if failure.item_digest in (None, case.pinned.item_digests.get(item))
        if failure.kind != "finding" or failure.commit == case.facts.head
    ]


def sources(failures: Iterable[InheritedFailure]) -> str:
    return listing((f"#{number}" for number in sorted({failure.pull for failure in failures})), 10)
