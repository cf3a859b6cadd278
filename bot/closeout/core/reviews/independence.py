"""Who may review an item, and which records of a review count."""

from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.facts import Account
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.ledger import Provider, ReviewerRan
from closeout.core.model.next_steps import ask
from closeout.core.model.policy import ANY_PROVIDER
from closeout.core.model.review_records import Identity
from closeout.core.model.values import digest
from closeout.core.model.verdict import ItemResult, blocker
from closeout.core.model.wording import code, short
from closeout.core.people import agents, contributors, roles
from closeout.core.runs import trust

UNNAMED = "custom"  # The provider of a policy's `reviewer`, where `providers` names no agent.


def lists(item: ReviewItem, provider: str) -> bool:
    return provider in item.providers or ANY_PROVIDER in item.providers


def runnable(item: ReviewItem, case: Case) -> list[str]:
    """The providers that Closeout may start for it, independent or not."""
    known = agents.providers(case.policy) if ANY_PROVIDER in item.providers else item.providers
    listed = [provider for provider in known if provider != "human"]
    if item.reviewer:
        return listed[:1] or [UNNAMED]
    return listed if item.skill else []


def missing_skill(item: ReviewItem, case: Case) -> ItemResult | None:
    if item.skill is None or item.id in case.pinned.item_files:
        return None
    message = f"the skill {code(item.skill)} does not exist at the pinned commit {short(case.pin.commit)}"
    where = "`closeout validate` says where"
    step = ask("maintainer", "editPolicy", f"add it to {code(case.facts.base)} ({where})")
    return blocker("invalid", message, step)


def why_not_needed(item: ReviewItem, case: Case) -> str | None:
    if item.when == "on-failure":
        return None if has_failed_run(case) else "no recorded command has failed"
    return why_not_sampled(item.id, item.when, case)


def has_failed_run(case: Case) -> bool:
    return any(run.state == "failed" and trust.is_listed(case, run.recorder) for run in case.runs)


def why_not_sampled(item: str, when: str, case: Case) -> str | None:
    if when.startswith("sampled:"):
        # Drawn from what no push, edit or new pin changes.
        subject = case.facts.pull.number if case.facts.pull else case.facts.branch
        percent = int(when.removeprefix("sampled:"))
        if int(digest([subject, item])[-8:], 16) % 100 >= percent:
            return f"not among the {percent}% that are sampled"
    return None


def implementers(case: Case) -> list[str]:
    """A name that only another base's policy knows shows nothing."""
    known = agents.providers(case.policy)
    return [provider.name for provider in case.ledger.all(Provider) if provider.name in known]


def why_same_provider(item: ReviewItem, case: Case, provider: str) -> str | None:
    if provider == "human" or not item.different_provider:
        return None
    named = implementers(case)
    if provider in named:
        return f"{code(provider)} worked on this change, so it cannot review it"
    if provider == UNNAMED:
        return "`providers` does not say whose model the `reviewer` asks"
    return None if named else f"nothing shows who wrote this, so {code(provider)} may not be independent"


def why_dependent(item: ReviewItem, case: Case, reviewer: Identity) -> str | None:
    """Every session and model that was ever declared as the implementer's is excluded."""
    declared = [ran.review.implementer for ran in case.ledger.all(ReviewerRan)]
    for what, wanted in (("session", item.different_session), ("model", item.different_model)):
        if not wanted or reviewer.provider == "human":
            continue
        own = (getattr(reviewer, what) or "").strip().casefold()
        theirs = {name.strip().casefold() for other in declared if (name := getattr(other, what))}
        if not own or not theirs:
            whose = "implementer" if own else "reviewer"
            return f"the {whose}'s {what} is unknown, so it does not count as different"
        if own in theirs:
            return f"the {what} {code(own)} worked on this change, so it cannot review it"
    return why_same_provider(item, case, reviewer.provider or UNNAMED)


def why_no_receipt(item: ReviewItem, case: Case, by: Account | None) -> str | None:
    if case.facts.local:
        return None
    if not item.receipts:
        return "a receipt counts on GitHub only under `receipts: true`"
    if by is None:
        return "a receipt needs an authenticated account"
    asked = roles.is_requester(case, by) and not case.settings.maintainers.allow_author
    if asked or roles.is_author(case, by):
        return f"a receipt from {roles.name(case, by)} does not count"
    if contributors.is_barred(item, case, by):
        return f"{code(by.login)} wrote commits of this pull request"
    if not roles.is_listed(case, by, item.users, item.teams):
        return f"{code(by.login)} is not a listed reviewer"
    return None


def why_untrusted(item: ReviewItem, case: Case, ran: ReviewerRan) -> str | None:
    if ran.review.receipt:
        return why_no_receipt(item, case, ran.by)
    doubt = trust.why_untrusted(case, ran.recorder, ran.review.commit)
    return doubt.message if doubt else None


def why_stale(item: BaseItem, case: Case, ran: ReviewerRan) -> str | None:
    review = ran.review
    whose = f"the review by {code(review.reviewer.provider or '?')}"
    if review.commit != case.facts.head:
        return f"{whose} was for {short(review.commit)}"
    if review.item_digest != case.pinned.item_digests[item.id]:
        return f"the policy has changed this item or its skill since {whose}"
    if review.state == "failed":
        return None  # The author can edit the issue and change the base.
    if ran.base != case.facts.base:
        return f"{whose} was given against another base branch"
    if review.merge_base not in (None, case.facts.merge_base):
        return f"{whose} was given before a move of the base changed the diff"
    return None if review.revision == case.revision else f"{whose} was for an earlier revision of the issue"


def records(item: BaseItem, case: Case) -> list[ReviewerRan]:
    """The failed reviews that it inherited, and then its own records."""
    theirs = [failure.review for failure in inherited.of_item(case, item.id, "review") if failure.review]
    return theirs + own_records(item, case)


def own_records(item: BaseItem, case: Case) -> list[ReviewerRan]:
    """Of any head, since a maintainer's last `retry`."""
    ledger = case.ledger
    retried = max((ledger.position(f) for f in case.feedback if f.item == item.id), default=-1)
    return [r for r in ledger.all(ReviewerRan) if r.review.item == item.id and ledger.position(r) > retried]


def current(item: ReviewItem, case: Case) -> list[ReviewerRan]:
    return [r for r in records(item, case) if not (why_stale(item, case, r) or why_untrusted(item, case, r))]


def failure(item: ReviewItem, case: Case) -> ReviewerRan | None:
    return next((ran for ran in current(item, case) if ran.review.state == "failed"), None)


def passes(item: ReviewItem, case: Case) -> dict[int | str | None, ReviewerRan]:
    """By reviewer: a provider, or the account that filed a receipt. Each one's last answer decides."""
    answered = [ran for ran in current(item, case) if ran.review.state != "fault"]
    latest = {ran.by.id if ran.by else ran.review.reviewer.provider: ran for ran in answered}
    return {
        reviewer: ran
        for reviewer, ran in latest.items()
        if ran.review.state == "passed" and not why_dependent(item, case, ran.review.reviewer)
    }


def able(item: ReviewItem, case: Case) -> list[str]:
    return [provider for provider in runnable(item, case) if not why_same_provider(item, case, provider)]


def unheard(item: ReviewItem, case: Case) -> list[str]:
    """Those of the able providers whose pass would add to the count."""
    passed = passes(item, case)
    return [provider for provider in able(item, case) if provider not in passed]


def retry_command(item: ReviewItem, case: Case) -> str:
    if case.facts.local:
        return f'closeout retry {item.id} --feedback "<why>"'
    return f"/closeout retry {item.id} <why>"
