"""`codeOwners: true`: each changed file has an approval from one of its owners."""

from closeout.core.model.case import Case
from closeout.core.model.facts import Account
from closeout.core.model.items import ReviewItem
from closeout.core.model.next_steps import Action, NextStep, ask
from closeout.core.model.owners import OWNERS_PATHS, Ownership, is_team
from closeout.core.model.verdict import ONLY_ON_GITHUB, Detail, ItemResult, blocker
from closeout.core.model.wording import code, count, listing, short
from closeout.core.people import acts, approvals, code_owners, contributors, roles

_MOST_DETAILS = 20


def blocker_of(item: ReviewItem, case: Case) -> ItemResult | None:
    if not item.code_owners:
        return None
    if case.facts.pull is None:
        return ONLY_ON_GITHUB
    ownership, base = case.facts.pull.ownership, code(case.facts.base)
    if ownership.file is None:
        message = ownership.problem or f"{base} has no CODEOWNERS file"
        return blocker(
            "invalid", message, _repair(item, case, f"put a usable {code(OWNERS_PATHS[0])} on {base}")
        )
    if not case.facts.changes_complete:
        step = ask("author", "fix", f"split this change, or ask an admin for {override(item, case)}")
        return blocker(
            "invalid", "GitHub does not list all the changed files, so their owners are unknown", step
        )

    barred = roles.excluded(case) | {account.login.lower() for account in contributors.barred(item, case)}
    left = code_owners.unapproved(ownership, _approvers(item, case))
    able = {
        path: [owner for owner in owners if not code_owners.why_unable(ownership, owner, barred)]
        for path, owners in left.items()
    }
    if stuck := {path: left[path] for path, owners in able.items() if not owners}:
        return _without_an_owner(item, case, ownership, stuck, barred)
    if not left:
        return None
    needed = listing(code_owners.fewest(able.values()), _MOST_DETAILS)
    details = [
        Detail(f"{code(path)}: {' or '.join(map(code, able[path]))}") for path in list(left)[:_MOST_DETAILS]
    ]
    text, author = f"approve this head ({needed})", case.facts.pull.author
    # GitHub lets no one approve their own pull request in a review.
    if author and author.login.lower() not in barred and code_owners.owns_any(ownership, author):
        text += f", or `/closeout approve {short(case.facts.head)}`"
    step = NextStep("reviewer", Action("approveHead", commit=case.facts.head), text)
    return blocker(
        "missing", f"a code owner must approve {count(len(left), 'file')}: ask {needed}", step, details
    )


def override(item: ReviewItem, case: Case) -> str:
    return f"`/closeout override {short(case.facts.head)} {item.id} <reason>`"


def _approvers(item: ReviewItem, case: Case) -> list[Account]:
    """An owner needs write access, but need not be among the policy's `maintainers`."""

    def may_review(account: Account) -> bool:
        is_theirs = roles.is_author(case, account) or roles.is_requester(case, account)
        if is_theirs and not case.settings.maintainers.allow_author:
            return False
        return roles.can_write(case, account) and not contributors.is_barred(item, case, account)

    return [
        approval.by
        for approval in approvals.given(case)
        if acts.covers(case, approval, item.carry_over) and case.carries(approval.revision)
        if may_review(approval.by)
    ]


def _without_an_owner(
    item: ReviewItem, case: Case, ownership: Ownership, stuck: dict[str, tuple[str, ...]], barred: set[str]
) -> ItemResult:
    owners = dict.fromkeys(owner for each in stuck.values() for owner in each)
    first, *others = (code_owners.why_unable(ownership, owner, barred) or "" for owner in owners)
    fix = f"in {code(ownership.file or '')} on {code(case.facts.base)}, add an owner by their `@login`"
    if any(is_team(owner) and owner not in ownership.teams for owner in owners):
        app = "use the App, which can read teams" if case.facts.serverless else "give the App `Members: read`"
        fix = f"{app}, or {fix}"
    message = f"no code owner can approve {listing(stuck)}: {first}"
    return blocker("invalid", message, _repair(item, case, fix), map(Detail, others[:_MOST_DETAILS]))


def _repair(item: ReviewItem, case: Case, fix: str) -> NextStep:
    text = f"{fix}, then `/closeout recheck`; or, as an admin, {override(item, case)}"
    return ask("maintainer", "repair", text)
