"""Who is a maintainer of a pull request."""

from collections.abc import Sequence

from closeout.core.model.facts import Account, Pull
from closeout.core.model.ledger import Ledger, Requester
from closeout.core.model.policy import Maintainers
from closeout.core.model.wording import code, listing


def why_not(rules: Maintainers, pull: Pull | None, ledger: Ledger, account: Account) -> str | None:
    who = code(account.login)
    if account.bot:
        return f"{who} is a bot"
    if pull is None or pull.permissions.get(account.id) not in ("write", "admin"):
        return f"{who} has no write access"
    if pull.author and pull.author.id == account.id and not rules.allow_author:
        return f"{who} is the author"
    if is_requester(ledger, account) and not rules.allow_author:
        return f"{who} asked the agent for this pull request"
    if not is_listed(pull, account, rules.users, rules.teams):
        return f"{who} is not among the policy's maintainers, {listing(rules.users + rules.teams)}"
    return None


def is_requester(ledger: Ledger, account: Account) -> bool:
    return any(
        requester.id == account.id or requester.login.lower() == account.login.lower()
        for requester in ledger.all(Requester)
    )


def is_listed(pull: Pull | None, account: Account, users: Sequence[str], teams: Sequence[str]) -> bool:
    """With neither list, everyone is."""
    members = pull.teams if pull else {}
    return (
        not (users or teams)
        or account.login.lower() in (user.lower() for user in users)
        or any(account.id in members.get(team, ()) for team in teams)
    )
