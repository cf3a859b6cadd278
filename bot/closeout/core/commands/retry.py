"""`retry`, as a comment and in a checkout: a maintainer's feedback restores an item's attempts."""

from datetime import datetime

from closeout.core.kinds.registry import kind_of
from closeout.core.model.case import Case
from closeout.core.model.errors import WrongUsage
from closeout.core.model.facts import Account
from closeout.core.model.ledger import Feedback
from closeout.core.model.wording import code, listing


def feedback(case: Case, key: str, item: str, text: str, at: datetime, by: Account | None = None) -> Feedback:
    """The entry that grants a fresh allowance."""
    valid = [
        *(step.id for step in case.policy.setup),
        *(each.id for each in case.policy.items if kind_of(each).has_attempts),
    ]
    if item not in valid:
        raise WrongUsage(f"{code(item)} has no attempts to restore; these do: {listing(valid, 20) or 'none'}")
    if not text.strip():
        raise WrongUsage("the feedback is required: say what to do differently")
    return Feedback(key=key, at=at, item=item, text=text.strip(), by=by)
