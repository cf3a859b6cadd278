"""The limit on the gate's ledgers. A state that grew without one would become too large to restore."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from closeout.core.model.errors import Refused
from closeout.core.model.wording import code
from closeout.workflows.action.state import GateState

MAX_BYTES = 2 * 2**30
_NAMED = 3


@contextmanager
def within_limit(state: GateState, open_subjects: Collection[str]) -> Iterator[None]:
    """Makes room for what the body adds to the ledgers. If there is none, takes it out and raises Refused."""
    before = state.ledger_sizes()
    try:
        yield
    finally:  # A body that fails may have stored some bundles first.
        sizes = state.ledger_sizes()
        open_sizes = {subject: size for subject, size in sizes.items() if subject in open_subjects}
        if sum(open_sizes.values()) <= MAX_BYTES:
            _forget_closed(state, sizes, open_subjects)
        elif sizes != before:
            _cut_back(state, sizes, before)
            raise _full(open_sizes)


def _forget_closed(state: GateState, sizes: Mapping[str, int], open_subjects: Collection[str]) -> None:
    """The largest go first, so that the fewest do."""
    excess = sum(sizes.values()) - MAX_BYTES
    for subject in _largest_first(sizes):
        if excess > 0 and subject not in open_subjects:
            state.forget(subject)
            excess -= sizes[subject]


def _cut_back(state: GateState, sizes: Mapping[str, int], before: Mapping[str, int]) -> None:
    """Ledgers only grow, so their old sizes give back their old contents."""
    for subject in sizes:
        if subject in before:
            os.truncate(state.ledger(subject).path, before[subject])
        else:
            state.ledger(subject).path.unlink()


def _full(sizes: Mapping[str, int]) -> Refused:
    pulls = [subject for subject in _largest_first(sizes) if subject.startswith("pull/")][:_NAMED]
    largest = ", ".join(f"{code(name.replace('pull/', '#'))} ({sizes[name] // 2**20:,} MB)" for name in pulls)
    return Refused(
        f"the gate's state is at its limit of {MAX_BYTES // 2**30} GB;"
        f" close a pull request with a long history, or move to the App. The longest: {largest}"
    )


def _largest_first(sizes: Mapping[str, int]) -> list[str]:
    return sorted(sizes, key=lambda subject: (-sizes[subject], subject))
