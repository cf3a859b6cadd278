"""The browser cases of the proof page: each step with its picture and its judgement."""

from collections.abc import Callable, Iterator

from closeout.core.kinds.browser import judgement, results
from closeout.core.model.ledger import Ledger, ReviewerRan
from closeout.core.model.records import ProofFile
from closeout.core.model.review_records import Walk
from closeout.views.pages.model import ShownFile, ShownWalk, WalkedStep

MOST_WALKS = 30
_OBSERVED_BYTES = 4 * 2**10

Show = Callable[[ProofFile, int], ShownFile]  # With at most so many bytes as text.


def walks_of(ledger: Ledger, head: str, show: Show) -> tuple[tuple[ShownWalk, ...], int]:
    """The head's walks, and their total. Each case has its last one, and passes come last."""
    latest = {
        (ran.review.item, ran.review.walk.case.key): (ran, ran.review.walk)
        for ran in ledger.all(ReviewerRan)
        if ran.review.walk and ran.review.commit == head
    }
    ordered = sorted(latest.values(), key=lambda each: each[0].review.state == "passed")
    shown = (
        ShownWalk(ran, results.summary(ran.review), tuple(_steps(ran, walk, show)))
        for ran, walk in ordered[:MOST_WALKS]
    )
    return tuple(shown), len(ordered)


def _steps(ran: ReviewerRan, walk: Walk, show: Show) -> Iterator[WalkedStep]:
    assessed = {each.id: each for each in (ran.review.answer.criteria if ran.review.answer else ())}
    for index, (id, text) in enumerate(judgement.criteria(walk).items()):
        step = walk.steps[index] if index < len(walk.steps) else None
        yield WalkedStep(
            text=text,
            assessment=assessed.get(id),
            picture=show(step.picture, 0) if step and step.picture else None,
            observed=show(step.observed, _OBSERVED_BYTES) if step else None,
        )
