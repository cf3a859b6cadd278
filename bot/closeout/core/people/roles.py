"""Who may do what."""

from collections.abc import Sequence

from closeout.core.model import maintainers
from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Permission, Pull
from closeout.core.model.ledger import (
    Approval,
    Feedback,
    Finding,
    Ledger,
    Override,
    Repin,
    Requester,
    ReviewerRan,
)
from closeout.core.model.wording import code


def permission(case: Case, account: Account) -> Permission:
    return case.facts.pull.permissions.get(account.id, "none") if case.facts.pull else "none"


def can_write(case: Case, account: Account) -> bool:
    return permission(case, account) in ("write", "admin")


def is_author(case: Case, account: Account) -> bool:
    author = case.facts.pull.author if case.facts.pull else None
    return author is not None and author.id == account.id


def is_requester(case: Case, account: Account) -> bool:
    return maintainers.is_requester(case.ledger, account)


def is_listed(case: Case, account: Account, users: Sequence[str], teams: Sequence[str]) -> bool:
    return maintainers.is_listed(case.facts.pull, account, users, teams)


def why_not_maintainer(case: Case, account: Account) -> str | None:
    return maintainers.why_not(case.settings.maintainers, case.facts.pull, case.ledger, account)


def is_maintainer(case: Case, account: Account | None) -> bool:
    return account is not None and why_not_maintainer(case, account) is None


def can_object(case: Case, account: Account) -> bool:
    """A requester can too. The author writes the line that names one, and could silence any objection."""
    rules, pull = case.settings.maintainers, case.facts.pull
    may_be_listed = pull is not None and any(team in pull.unread_teams for team in rules.teams)
    listed = may_be_listed or is_listed(case, account, rules.users, rules.teams)
    return not account.bot and can_write(case, account) and listed


def excluded(case: Case) -> set[str]:
    """The logins, in lower case, of those who are no maintainers because the pull request is theirs."""
    pull = case.facts.pull
    if pull is None or case.settings.maintainers.allow_author:
        return set()
    requesters = (requester.login for requester in case.ledger.all(Requester))
    return {login.lower() for login in (*requesters, *([pull.author.login] if pull.author else ()))}


def are_all_excluded(case: Case, users: Sequence[str], teams: Sequence[str]) -> bool:
    return bool(users) and not teams and {user.lower() for user in users} <= excluded(case)


def name(case: Case, account: Account) -> str:
    """Nothing can tell an agent from the person whose token it holds, so such acts are labelled."""
    if is_author(case, account):
        return f"the author's account ({code(account.login)})"
    if is_requester(case, account):
        return f"the requester's account ({code(account.login)})"
    return code(account.login)


def to_look_up(ledger: Ledger, pull: Pull) -> list[Account]:
    """The people whose permission and teams can bear on the verdict, apart from new commands' senders."""
    threads = {finding.thread for finding in ledger.all(Finding)}
    dismissed = [(r.author, r.dismissal) for r in pull.reviews if r.dismissal]
    accounts = [
        *(by for maker, it in dismissed if it.was == "CHANGES_REQUESTED" for by in (maker, it.by)),
        *(feedback.by for feedback in ledger.all(Feedback)),
        *(repin.by for repin in ledger.all(Repin)),
        *(review.author for review in pull.reviews if review.state in ("APPROVED", "CHANGES_REQUESTED")),
        *(approval.by for approval in ledger.all(Approval)),
        *(override.by for override in ledger.all(Override)),
        *(ran.by for ran in ledger.all(ReviewerRan)),
        *(thread.resolved_by for thread in pull.threads if thread.id in threads),
    ]
    return list({account.id: account for account in accounts if account and not account.bot}.values())
