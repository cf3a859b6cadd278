"""The context of an act: the base branch, diff and issue text as they were when somebody acted.

Closeout can hear of an act late, so each is worked out for the act's own time, by GitHub's clock.
"""

from datetime import datetime

from closeout.core.model.case import Case
from closeout.core.model.issues import Issue, revision_of_texts
from closeout.core.model.ledger import Approval, Head, Override, Reviewed, Revision, RunAllowed

UNKNOWN_REVISION = "unknown"

Act = Reviewed | Approval | Override | RunAllowed


def base_at(case: Case, moment: datetime) -> str | None:
    """None if the base was changed in that same second."""
    retargets = case.facts.pull.retargets if case.facts.pull else ()
    following = next((retarget for retarget in retargets if retarget.at >= moment), None)
    if following is None:
        return case.facts.base
    return following.previous if following.at > moment else None


def revision_at(case: Case, moment: datetime) -> str:
    if _was_relinked_since(case, moment):
        return UNKNOWN_REVISION
    digests = [_text_at(case, issue, moment) for issue in case.facts.issues]
    return revision_of_texts(filter(None, digests)) if all(digests) else UNKNOWN_REVISION


def was_pushed_after(case: Case, moment: datetime) -> bool:
    """A commit dated after the pull request's last update has a wrong date, which shows nothing."""
    facts = case.facts
    dates = [commit.committed_at for commit in facts.commits if commit.sha == facts.head]
    dates.append(facts.pull.force_pushed_at if facts.pull else None)
    return any(date and moment < date <= (facts.updated_at or case.now) for date in dates)


def head_seen(case: Case, act: Act) -> Head | None:
    """The head that the act names, with the diff that it had then.

    None if Closeout never saw that diff, or cannot tell whether the act came before or after a change of it.
    """
    base = case.ledger.base_of(act) if isinstance(act, RunAllowed) else act.base
    nearest = (*reversed(case.ledger.before(act, Head)), *case.ledger.all(Head))
    head = next((head for head in nearest if (head.sha, head.base) == (act.head, base)), None)
    return head if head and (head.moved_at is None or head.moved_at < act.at) else None


def covers(case: Case, act: Act, carry_over: bool = False) -> bool:
    """Whether the actor saw what would be merged. A new base, or a move of the base, can change the diff."""
    if not (carry_over or act.head == case.facts.head):
        return False
    seen = head_seen(case, act)
    return seen is not None and seen.has_diff_of(case.head)


def _text_at(case: Case, issue: Issue, moment: datetime) -> str | None:
    texts = case.facts.issue_texts.get(issue.ref)
    if not texts:
        return issue.digest
    return next((text.digest for text in reversed(texts) if text.at < moment), None)


def _was_relinked_since(case: Case, moment: datetime) -> bool:
    """Whether other issues may have been linked then: this look found new links, which may be younger."""
    pull = case.facts.pull
    times = (pull.relinked_at, pull.retargeted_at) if pull else ()
    if not any(time and time >= moment for time in times):
        return False
    known = [revision for revision in case.ledger.all(Revision) if revision.at != case.now]
    linked = tuple(issue.ref for issue in case.facts.issues)
    return linked != (known[-1].issues if known else ())
