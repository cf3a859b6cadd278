"""Looking at the other pull requests for the same work, to inherit what stands on them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from msgspec import structs

from closeout.adapters.github.access import Access
from closeout.adapters.github.client import Missing
from closeout.core import same_work
from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Account, Facts, OtherPull, Pull
from closeout.core.model.ledger import (
    Collected,
    Entry,
    Feedback,
    Head,
    Inherited,
    Ledger,
    ReviewerRan,
    Revision,
    RunFinished,
)
from closeout.core.model.values import digest
from closeout.workflows.gate.evaluate import Gate, load_case
from closeout.workflows.github.repository import GatedRepository, ImportBundles, with_bundles


def inheriting(repository: GatedRepository, gate: Gate, import_bundles: ImportBundles | None = None) -> Gate:
    """The pull request's gate, made to look at the others whenever it loads its case."""
    return replace(gate, inherit=_Heir(repository, import_bundles).entries)


@dataclass(frozen=True)
class _Heir:
    repository: GatedRepository
    import_bundles: ImportBundles | None

    def entries(self, read: Ledger, case: Case) -> tuple[Entry, ...]:
        access, before = Access(self.repository.github), case.ledger
        ledger_of: Callable[[int], Ledger] = cache(self._ledger)

        def can_write(account: Account) -> bool:
            return access.permission(account, fresh=False) in ("write", "admin")

        is_new = any(isinstance(entry, Head | Revision) for entry in before.since(read))
        for other in same_work.related(case, ledger_of, can_write, thorough=is_new):
            case = self._look_at(case, other, ledger_of(other.number))
        return case.ledger.since(before)

    def _look_at(self, case: Case, other: OtherPull, ledger: Ledger) -> Case:
        """It costs requests, so it is repeated only when one of the two pull requests has changed."""
        if other.merged:
            return case.plus(same_work.inherit(case, other, ledger, case.facts))
        # The gate forgets a closed pull request in time. What was inherited from it stays.
        is_forgotten = not ledger.entries and other.number in inherited.latest(case)
        if is_forgotten or _look_key(case, other, ledger) in case.ledger:
            return case
        ledger, facts = self._caught_up(case, other, ledger)
        case = case.plus(same_work.inherit(case, other, ledger, facts))
        case = case.plus(same_work.contributors(case, other, ledger))
        may_yet_fail = facts.ci is not None and any(run.state == "pending" for run in facts.ci.runs)
        if self.import_bundles is None or may_yet_fail:
            return case
        return case.plus([Collected(key=_look_key(case, other, ledger), at=case.now)])

    def _caught_up(self, case: Case, other: OtherPull, ledger: Ledger) -> tuple[Ledger, Facts]:
        """Its ledger and facts. It may have been closed before its last runs and reviews were taken in."""
        gate = self.repository.gate(f"pull/{other.number}", self.repository.pull_source(other.number))
        with suppress(Missing, Unreadable):
            _, there = with_bundles(gate, ledger, load_case(gate, ledger), self.import_bundles)
            return there.ledger, there.facts
        # Its author can make it unreadable, which must neither clear its failures nor block for ever.
        unread = Pull(number=other.number, url="", author=other.author)
        return ledger, structs.replace(case.facts, pull=unread)

    def _ledger(self, number: int) -> Ledger:
        with suppress(Unreadable):
            return self.repository.ledger(f"pull/{number}").read()
        return Ledger()


def _look_key(case: Case, other: OtherPull, ledger: Ledger) -> str:
    theirs = [len(ledger.all(kind)) for kind in (RunFinished, ReviewerRan, Feedback, Inherited)]
    ours = [case.facts.head, case.pin.key]
    return f"collected:pull:{other.number}:{digest([other.updated_at, other.open, theirs, ours])[-16:]}"
