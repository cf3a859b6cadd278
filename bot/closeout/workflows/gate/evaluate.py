"""Gather, observe, decide: the steps that every use case shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from closeout.adapters.ports import Commits, LedgerStore, Source
from closeout.adapters.storage.blobs import Blobs
from closeout.core.decide import decide, decided
from closeout.core.model.case import Case
from closeout.core.model.errors import Conflict, Unavailable
from closeout.core.model.ledger import Entry, Head, Ledger, Pin, RunStarted
from closeout.core.model.verdict import Verdict
from closeout.core.observe import observe
from closeout.workflows.gate.policies import policies_of

T = TypeVar("T")
TRIES = 50


@dataclass(frozen=True)
class Gate:
    """One pull request, merge group or local branch, and where its history is kept."""

    source: Source
    commits: Commits
    store: LedgerStore
    blobs: Blobs
    # Given the stored ledger and the observed case: the entries for what other pull requests pass on.
    inherit: Callable[[Ledger, Case], Sequence[Entry]] = lambda read, case: ()


def evaluate(gate: Gate) -> tuple[Case, Verdict]:
    def once() -> tuple[Case, Verdict]:
        ledger = gate.store.read()
        case = load_case(gate, ledger)
        verdict = decide(case)
        return save(gate, ledger, case.plus(decided(case, verdict))), verdict

    return retrying(once)


def update_ledger(gate: Gate, act: Callable[[Case], Iterable[Entry]]) -> Case:
    """Appends what `act` makes of the current case. If it raises, nothing is stored."""

    def once() -> Case:
        ledger = gate.store.read()
        case = load_case(gate, ledger)
        if case.facts.unavailable:
            raise Unavailable("; ".join(case.facts.unavailable))
        return save(gate, ledger, case.plus(act(case)))

    return retrying(once)


def load_case(gate: Gate, ledger: Ledger) -> Case:
    """The observed case. Its new entries are not stored yet."""
    facts = gate.source.gather(ledger)
    last, proven = ledger.last(Head), {start.record.commit for start in ledger.all(RunStarted)}
    if facts.head in proven and not (last and last.sha == facts.head):
        ledger = gate.store.read(facts.head)  # It was read with the scenarios of the head that was left.
    unobserved = Case(policies_of(gate.commits, facts, ledger.last(Pin)), ledger, facts, now())
    case = observe(unobserved)
    inherited = () if facts.unavailable else gate.inherit(ledger, case)
    # They go first, so that a `retry` which is heard in the same look clears them.
    return observe(unobserved.plus(inherited)) if inherited else case


def save(gate: Gate, read: Ledger, case: Case) -> Case:
    if added := case.ledger.since(read):
        gate.store.append(added, len(read.entries))
    return case


def retrying(transaction: Callable[[], T]) -> T:
    """Starts over, facts and all, when another writer came first: its facts may be the newer ones."""
    for _ in range(TRIES - 1):
        try:
            return transaction()
        except Conflict:
            continue
    return transaction()


def now() -> datetime:
    return datetime.now(UTC)
