"""Who may do what."""

from collections.abc import Sequence

from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Permission, Pull
from closeout.core.model.ledger import Approval, Finding, Ledger, Override, Requester, ReviewerRan
from closeout.core.model.wording import code, listing


def permission(case: Case, account: Account) -> Permission:
    return case.facts.pull.permissions.get(account.id, "none") if case.facts.pull else "none"


def can_write(case: Case, account: Account) -> bool:
    return permission(case, account) in ("write", "admin")


def is_author(case: Case, account: Account) -> bool:
    author = case.facts.pull.author if case.facts.pull else None
    return author is not None and author.id == account.id


def is_requester(case: Case, account: Account) -> bool:
    return any(
        requester.id == account.id or requester.login.lower() == account.login.lower()
        for requester in case.ledger.all(Requester)
    )


def is_listed(case: Case, account: Account, users: Sequence[str], teams: Sequence[str]) -> bool:
    """With neither list, everyone is."""
    members = case.facts.pull.teams if case.facts.pull else {}
    return (
        not (users or teams)
        or account.login.lower() in (user.lower() for user in users)
        or any(account.id in members.get(team, ()) for team in teams)
    )


def why_not_maintainer(case: Case, account: Account) -> str | None:
    rules = case.settings.maintainers
    who = code(account.login)
    if account.bot:
        return f"{who} is a bot"
    if not can_write(case, account):
        return f"{who} has no write access"
    if is_author(case, account) and not rules.allow_author:
        return f"{who} is the author"
    if is_requester(case, account) and not rules.allow_author:
        return f"{who} asked the agent for this pull request"
    if not is_listed(case, account, rules.users, rules.teams):
        return f"{who} is not among the policy's maintainers, {listing(rules.users + rules.teams)}"
    return None


def is_maintainer(case: Case, account: Account | None) -> bool:
    return account is not None and why_not_maintainer(case, account) is None


def can_object(case: Case, account: Account) -> bool:
    """A requester can too. The author writes the line that names one, and could silence any objection."""
    rules = case.settings.maintainers
    return not account.bot and can_write(case, account) and is_listed(case, account, rules.users, rules.teams)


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
    accounts = [
        *(review.author for review in pull.reviews if review.state in ("APPROVED", "CHANGES_REQUESTED")),
        *(approval.by for approval in ledger.all(Approval)),
        *(override.by for override in ledger.all(Override)),
        *(ran.by for ran in ledger.all(ReviewerRan)),
        *(thread.resolved_by for thread in pull.threads if thread.id in threads),
    ]
    return list({account.id: account for account in accounts if account and not account.bot}.values())
