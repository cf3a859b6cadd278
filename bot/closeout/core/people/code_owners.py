"""Which changed files still lack an owner's approval, and the fewest owners who could give it."""

from collections import Counter
from collections.abc import Collection, Iterable

from closeout.core.model.facts import Account
from closeout.core.model.owners import Ownership, is_person, is_team
from closeout.core.model.wording import code

_MOST_TRIES = 20_000  # The search can take exponential time. Past this, it keeps the best found so far.


def unapproved(ownership: Ownership, approvers: Collection[Account]) -> dict[str, tuple[str, ...]]:
    """The owners of each changed path for which none of them approved."""
    covered = {f"@{account.login.lower()}" for account in approvers}
    covered |= {team for team, ids in ownership.teams.items() if any(a.id in ids for a in approvers)}
    return {path: owners for path, owners in ownership.owners.items() if covered.isdisjoint(owners)}


def owns_any(ownership: Ownership, account: Account) -> bool:
    return len(unapproved(ownership, [account])) < len(ownership.owners)


def why_unable(ownership: Ownership, owner: str, barred: Collection[str]) -> str | None:
    """`barred` has the logins, in lower case, of those who may not review this pull request."""
    if is_person(owner):
        if owner.removeprefix("@") in barred:
            return f"{code(owner)} wrote or asked for this change"
        return f"{code(owner)} has no write access" if owner in ownership.without_access else None
    if not is_team(owner):
        return f"{code(owner)} is an address, and GitHub does not tell whose"
    if owner not in ownership.teams:
        return f"the team {code(owner)} cannot be read"
    if all(login.lower() in barred for login in ownership.teams[owner].values()):
        return f"the team {code(owner)} has no member who may review this change"
    return None


def fewest(choices: Iterable[Iterable[str]]) -> list[str]:
    """A smallest set of names that has one of each choice. No choice may be empty."""
    best: list[str] | None = None
    tries = 0
    stack: list[tuple[list[str], list[frozenset[str]]]] = [([], list(dict.fromkeys(map(frozenset, choices))))]
    while stack and (best is None or tries < _MOST_TRIES):
        chosen, left = stack.pop()
        left = [choice for choice in left if choice.isdisjoint(chosen[-1:])]
        tries += 1 + len(left) // 100
        if not left and (best is None or len(chosen) < len(best)):
            best = chosen
        elif left and (best is None or len(chosen) + 1 < len(best)):
            # The narrowest choice has the fewest branches, and its most useful name is tried first.
            uses = Counter(name for choice in left for name in choice)
            narrowest = min(left, key=len)
            names = sorted(narrowest, key=lambda name: (-uses[name], name))
            stack += [([*chosen, name], left) for name in reversed(names)]
    return sorted(best or ())
