"""Waiting while only machines can move a verdict on."""

import time
from collections.abc import Callable

from closeout.core.kinds.registry import kind_of
from closeout.core.model.errors import Unavailable
from closeout.core.model.verdict import ONLY_ON_GITHUB, Verdict

# Each look at a pull request spends some of GitHub's rate limit, so the pauses grow.
_FIRST_PAUSE, _GROWTH, _LONGEST_PAUSE = 0.5, 1.5, 20.0


def worth_waiting(verdict: Verdict) -> bool:
    """An exhausted item ends the wait too: the author has to go and ask for feedback."""
    blockers = verdict.blockers
    if any(item.who == "author" or item.state == "exhausted" for item in blockers):
        return False
    # These wait for the commands, so they are going nowhere while a command waits for a person.
    if any(kind_of(item).tasks and item.who != "ci" for item in blockers):
        blockers = [item for item in blockers if not kind_of(item).after_commands]
    return any(item.who == "ci" and item.action != ONLY_ON_GITHUB.action for item in blockers)


def wait(read: Callable[[], Verdict], timeout: float, tell: Callable[[str], None]) -> Verdict:
    """The first verdict that is not worth waiting on, or else the last. `tell` hears what the wait is for.

    Raises Unavailable if an outage outlasts the timeout, rather than pass off an older verdict as current.
    """
    deadline, pause, told = time.monotonic() + timeout, _FIRST_PAUSE, None
    while True:
        try:
            verdict = read()
        except Unavailable as outage:
            least = outage.retry_after or 0
            # The subclasses are such as a bad token, which no wait puts right.
            if type(outage) is not Unavailable or time.monotonic() + least >= deadline:
                raise
            reason = f"{outage}; trying again"
        else:
            if not worth_waiting(verdict) or time.monotonic() >= deadline:
                return verdict
            least, reason = 0, f"waiting for {', '.join(i.id for i in verdict.blockers if i.who == 'ci')}"
        if reason != told:
            tell(told := reason)
        time.sleep(max(least, min(pause, deadline - time.monotonic())))
        pause = min(pause * _GROWTH, _LONGEST_PAUSE)
