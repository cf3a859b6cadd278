"""Who wrote a pull request's commits."""

from collections.abc import Iterator

from closeout.core.model.case import Case
from closeout.core.model.facts import Account
from closeout.core.model.items import ReviewItem
from closeout.core.model.ledger import Contributor, Head, Ledger


def observe(case: Case) -> Iterator[Contributor]:
    """An entry for each person, since the author can squash their commits into another's."""
    if any(not item.allow_contributors for item in case.policy.reviews):
        known = {entry.by.id for entry in standing(case, case.ledger)}
        for account in (account for account in _writers(case) if account.id not in known):
            key = f"contributor:{account.id}"
            key += f":{case.facts.base}" if key in case.ledger else ""
            yield Contributor(key=key, at=case.now, by=account)


def standing(case: Case, ledger: Ledger) -> list[Contributor]:
    """Against the wrong base, a head lists other people's commits. A look against this one corrects that."""
    base = case.facts.base
    looked_at = {head.sha for each in (ledger, case.ledger) for head in each.all(Head) if head.base == base}

    def is_corrected(entry: Contributor) -> bool:
        seen = seen_with(ledger, entry)
        return seen is not None and seen[1] != base and seen[0] in looked_at

    return [entry for entry in ledger.all(Contributor) if not is_corrected(entry)]


def seen_with(ledger: Ledger, entry: Contributor) -> tuple[str, str] | None:
    """The head and base branch with which that person's commit was listed."""
    return entry.seen_with or next(((h.sha, h.base) for h in reversed(ledger.before(entry, Head))), None)


def barred(item: ReviewItem, case: Case) -> list[Account]:
    """Those who do not count as the item's reviewers for having written its commits."""
    return [] if item.allow_contributors else [entry.by for entry in standing(case, case.ledger)]


def is_barred(item: ReviewItem, case: Case, account: Account) -> bool:
    return any(writer.id == account.id for writer in barred(item, case))


def _writers(case: Case) -> Iterator[Account]:
    own = {commit.sha for commit in case.facts.commits}
    for commit in case.facts.commits:
        # A parent that is not among the pull request's own commits is in the base.
        merges_the_base = len(commit.parents) > 1 and not own.issuperset(commit.parents)
        if not merges_the_base:
            yield from (who for who in (commit.author, *commit.co_authors) if who and not who.bot)
