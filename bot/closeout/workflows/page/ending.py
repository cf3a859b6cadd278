"""What the page of a merged or closed pull request shows: its verdict at that moment."""

from closeout.core.model.audit import PullEnding
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.views.pages.model import Ended


def as_it_ended(ending: PullEnding, last: Verdict | None) -> tuple[Verdict, Ended]:
    """`last` is its last verdict while open. Where that was not kept, its standing gives the outline."""
    closure, standing = ending.closure, ending.standing
    outline = Verdict(
        decision=standing.decision or "blocked",
        head=closure.head,
        base=closure.base,
        policy=standing.policy,
        items=tuple(ItemResult(id=b.item, state=b.state, message=b.message) for b in standing.blockers),
        author_done=False,
    )
    ended = Ended(
        how="merged" if closure.merged else "closed",
        decision=last.decision if last else standing.decision,
        at=closure.at,
        by=closure.by,
        unjudged=None if standing.decision else closure.head,
    )
    return last or outline, ended
