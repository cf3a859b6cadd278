"""`kind: review`: enough maintainers or agents reviewed the head, and nothing that they found stands."""

from collections.abc import Collection

from msgspec.structs import replace

from closeout.core.kinds.review import bot_setbacks, owners, reviewer_runs
from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.facts import Pull
from closeout.core.model.items import ReviewItem
from closeout.core.model.ledger import Finding, Reviewed
from closeout.core.model.next_steps import Action, NextStep, ask, command_line
from closeout.core.model.verdict import ONLY_ON_GITHUB, Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short
from closeout.core.people import acts, agents, approvals, contributors, objections, roles
from closeout.core.people.approvals import Approving
from closeout.core.reviews import independence
from closeout.core.reviews.independence import lists


def judge(item: ReviewItem, case: Case) -> ItemResult:
    pull = case.facts.pull
    bots = _by_bots(item, case)
    on_github = pull and (_changes_requested(item, case) or _findings(item, case, pull, bots))
    if failure := on_github or reviewer_runs.failure(item, case) or _inherited_objection(item, case):
        return failure
    if reason := independence.why_not_needed(item, case):
        return ItemResult(state="skipped", message=reason)
    if missing := independence.missing_skill(item, case):
        return missing
    if unknown := _unknown_contributors(item, case):
        return unknown
    result, of_owners = _enough_reviews(item, case, bots), owners.blocker_of(item, case)
    if of_owners is None:
        return result
    # An owner's approval may well be the one that is lacking, so owners are asked first.
    waits_for_a_person = result.satisfied or (result.action and result.action.type == "approveHead")
    if waits_for_a_person:
        return replace(of_owners, details=(*_uncounted(item, case), *of_owners.details))
    return replace(result, details=(*result.details, Detail(of_owners.message)))


def _unknown_contributors(item: ReviewItem, case: Case) -> ItemResult | None:
    if item.allow_contributors or case.facts.commits_complete:
        return None
    step = ask("author", "push", f"squash some commits, or ask an admin for {owners.override(item, case)}")
    return blocker("invalid", "GitHub does not list all the commits, so their writers are unknown", step)


def _enough_reviews(item: ReviewItem, case: Case, bots: list[Reviewed]) -> ItemResult:
    pull = case.facts.pull
    dismissed = {review.id for review in (pull.reviews if pull else ()) if review.state == "DISMISSED"}
    bots = [review for review in bots if review.id not in dismissed and not review.inconclusive]
    bots = [review for review in bots if review.marked_on in (None, case.facts.base)]
    independent = [review for review in bots if not _why_dependent(item, case, review.provider)]
    humans = [
        approval
        for approval in (approvals.by_maintainers(case) if lists(item, "human") else ())
        if roles.is_listed(case, approval.by, item.users, item.teams)
        if not contributors.is_barred(item, case, approval.by)
    ]
    current: list[Approving] = [
        *(a for a in humans if acts.covers(case, a, item.carry_over) and case.carries(a.revision)),
        # An agent judged the head against the issue as it then was.
        *(r for r in independent if acts.covers(case, r) and r.revision == case.revision),
    ]
    passes = independence.passes(item, case)
    credits = {reviewer: reviewer_runs.credit(case, ran) for reviewer, ran in passes.items()}
    credits = {_reviewer(review): _credit(case, review) for review in current} | credits
    if len(credits) >= item.count:
        minor = [detail for ran in passes.values() for detail in reviewer_runs.details(case, ran.review)]
        return passed("; ".join(credits.values()), minor)

    tally = f"{len(credits)} of {count(item.count, 'review')}; " if item.count > 1 else ""
    if setback := reviewer_runs.setback(item, case):
        return replace(setback, message=f"{tally}{setback.message}")
    if pull is None:
        return _lacking_locally(item, case, tally)
    stale = [review for review in (*independent, *humans) if _reviewer(review) not in credits]
    return _lacking(item, case, pull, credits.keys(), tally, stale, bots)


def erased(item: ReviewItem, case: Case) -> list[str]:
    """The ids of its dismissed requests for changes, and of its findings' deleted threads."""
    pull = case.facts.pull
    if pull is None:
        return []
    dismissed = objections.dismissed_requests(case, item.id)
    return dismissed + _deleted(pull, _standing(item, case, pull, _by_bots(item, case)))


def standing_findings(item: ReviewItem, case: Case) -> list[Finding]:
    return _standing(item, case, case.facts.pull, _by_bots(item, case)) if case.facts.pull else []


def _inherited_objection(item: ReviewItem, case: Case) -> ItemResult | None:
    """A request for changes ends when its maker approves here."""
    for objection in inherited.of_item(case, item.id, "finding", "request"):
        maker = objection.by
        if maker and any(a.by.id == maker.id and a.at >= objection.at for a in approvals.given(case)):
            continue
        fix = f"address it, and ask {code(maker.login)} to approve here" if maker else "fix it and push"
        step = ask(
            "author", "fix", f"{fix}, or ask a maintainer for `{independence.retry_command(item, case)}`"
        )
        message = f"{objection.summary}, in {inherited.sources([objection])}"
        return blocker("failed", message, step, [Detail("the review", objection.url)])
    return None


def _by_bots(item: ReviewItem, case: Case) -> list[Reviewed]:
    """The policy that decides now says whose bot an account is, not the one that held when it was stored."""
    return [
        replace(review, provider=agent.provider)
        for review in case.ledger.all(Reviewed)
        if (agent := agents.reviewer(case.policy, review.by)) and lists(item, agent.provider)
    ]


def _reviewer(review: Approving) -> int | str:
    """A provider is one reviewer, whether it answers on GitHub or Closeout starts it."""
    return review.provider if isinstance(review, Reviewed) and review.provider != "human" else review.by.id


def _lacking_locally(item: ReviewItem, case: Case, tally: str) -> ItemResult:
    step = reviewer_runs.to_run(item, case)
    if step is None:
        a_person_can = "human" in item.providers and bool(independence.implementers(case))
        return (None if a_person_can else reviewer_runs.dependence(item, case)) or ONLY_ON_GITHUB
    if not independence.unheard(item, case):
        return ONLY_ON_GITHUB
    if reason := reviewer_runs.why_stale(item, case):
        return blocker("stale", f"{tally}{reason}", step)
    return blocker("missing", tally.rstrip("; ") or "no review of this head", step)


def _lacking(
    item: ReviewItem,
    case: Case,
    pull: Pull,
    credited: Collection[int | str | None],
    tally: str,
    stale: list[Approving],
    bots: list[Reviewed],
) -> ItemResult:
    listed = [provider for provider in agents.providers(case.policy) if lists(item, provider)]
    able = [provider for provider in listed if not _why_dependent(item, case, provider)]
    barred = [review.provider for review in bots if review.provider not in able] or ([] if able else listed)
    to_run = reviewer_runs.to_run(item, case) if independence.unheard(item, case) else None
    unheard = [provider for provider in able if provider not in credited]
    step = to_run or _ask(item, case, unheard, credited)
    details = _uncounted(item, case)

    if barred and not (stale and able):
        if item.different_provider and not independence.implementers(case):
            step = reviewer_runs.to_be_independent(item, case)
        return blocker("independence", f"{tally}{_why_dependent(item, case, barred[-1])}", step, details)
    if setback := bot_setbacks.newest(case, pull, unheard):
        if setback.unavailable and "human" not in able and not to_run:
            step = ask("maintainer", "repair", "restore the reviewer's quota or set-up, then ask it again")
        message, details = f"{tally}{setback.details[0].text}", [*setback.details, *details]
        return blocker("pending" if setback.unavailable else "missing", message, step, details)
    if outdated := approvals.why_stale(case, stale[-1]) if stale else reviewer_runs.why_stale(item, case):
        return blocker("stale", f"{tally}{outdated}", step, details)
    if credited:
        return blocker("missing", tally.removesuffix("; "), step, details)
    reason = details[0].text if details else "no review of this head"
    return blocker("missing", f"{tally}{reason}", step, details[1:])


def _why_dependent(item: ReviewItem, case: Case, provider: str) -> str | None:
    if provider != "human" and (item.different_session or item.different_model):
        return f"a review by {code(provider)} on GitHub does not show its session or model"
    return independence.why_same_provider(item, case, provider)


def _changes_requested(item: ReviewItem, case: Case) -> ItemResult | None:
    for review in objections.requests_for_changes(case, item.id):
        assert review.author
        who = roles.name(case, review.author)
        message, text = f"{who} requested changes", f"address the review, push, and ask {who} to review again"
        if review.dismissal:
            message += f", and only {who} or a maintainer can dismiss that"
            text += f", or ask a maintainer for {_clear(item, case)}"
        return blocker("failed", message, ask("author", "fix", text), [Detail("the review", review.url)])
    return None


def _standing(item: ReviewItem, case: Case, pull: Pull, bots: list[Reviewed]) -> list[Finding]:
    """On one head only a maintainer clears a finding. Asking the bot again does not."""
    # A review that was first seen after a force-push may have been of this head.
    unplaced = {review.id for review in pull.reviews if review.commit == case.facts.head}
    reviews = {r.id for r in bots if r.head == case.facts.head or (r.head is None and r.id in unplaced)}
    cleared = {t.id for t in pull.threads if t.resolved and roles.is_maintainer(case, t.resolved_by)}
    cleared |= objections.cleared(case, item.id)
    return [
        finding
        for finding in case.ledger.all(Finding)
        if finding.review in reviews and finding.severity <= item.fail_on and finding.thread not in cleared
    ]


def _deleted(pull: Pull, findings: list[Finding]) -> list[str]:
    present = {thread.id for thread in pull.threads}
    return [finding.thread for finding in findings if finding.thread and finding.thread not in present]


def _clear(item: ReviewItem, case: Case) -> str:
    return f"`{command_line(Action('approve', item=item.id, commit=case.facts.head, comment=True))}`"


def _findings(item: ReviewItem, case: Case, pull: Pull, bots: list[Reviewed]) -> ItemResult | None:
    findings, reviews = _standing(item, case, pull, bots), {review.id: review for review in bots}
    if not findings:
        return None
    details = [
        Detail(f"{code(reviews[f.review].provider)} found a {f.severity}: {code(f.text, 200)}", f.url)
        for f in sorted(findings, key=lambda finding: finding.severity)
    ]
    then = " and `/closeout recheck`" if case.facts.serverless else ""
    if not all(finding.thread for finding in findings):
        way_out = "an admin to override it"
    elif _deleted(pull, findings):
        way_out = f"a maintainer for {_clear(item, case)}, since its thread was deleted"
    else:
        way_out = f"a maintainer to resolve its thread{then}"
    step = ask("author", "fix", f"fix it and push, or ask {way_out}")
    return blocker("failed", details[0].text, step, details)


def _ask(item: ReviewItem, case: Case, able: list[str], credited: Collection[int | str | None]) -> NextStep:
    bots = [provider for provider in able if provider != "human"]
    no_person = _why_no_person(item, case) or _why_nobody_is_left(item, case, credited)
    if "human" in able and not no_person:
        names = " or ".join(map(code, item.users + item.teams))
        among = f" ({names})" if names else ""
        # GitHub lets no one approve their own pull request in a review.
        own = case.settings.maintainers.allow_author and item.allow_contributors
        command = f", or `/closeout approve {short(case.facts.head)}`" if own else ""
        return NextStep(
            "reviewer", Action("approveHead", commit=case.facts.head), f"approve this head{among}{command}"
        )
    if bots:
        workflow = ", or a maintainer to add a job with `mode: review`" if item.skill or item.reviewer else ""
        return ask(
            "author", "requestReview", f"ask {' or '.join(map(code, bots))} to review this head{workflow}"
        )
    if "human" in able and no_person:
        return ask("maintainer", "editPolicy", no_person)
    text = f"no listed provider can review: add one to `providers`, or {owners.override(item, case)}"
    return ask("maintainer", "editPolicy", text)


def _why_no_person(item: ReviewItem, case: Case) -> str | None:
    """Why none of the listed people may review, and what to do about it."""
    if roles.are_all_excluded(case, item.users, item.teams):
        return f"this pull request is by or for {listing(item.users)}: list another reviewer in `users`"
    rules = item if item.users or item.teams else case.settings.maintainers
    if item.allow_contributors or rules.teams or not rules.users:
        return None
    barred = roles.excluded(case) | {account.login.lower() for account in contributors.barred(item, case)}
    if barred.issuperset(map(str.lower, rules.users)):
        return f"every listed reviewer wrote this change: list another, or {owners.override(item, case)}"
    return None


def _why_nobody_is_left(item: ReviewItem, case: Case, credited: Collection[int | str | None]) -> str | None:
    """A reviewer must be in both the item's list and the maintainers'. A team may have anyone in it."""
    rules = case.settings.maintainers
    listed = [set(map(str.lower, each.users)) for each in (item, rules) if each.users and not each.teams]
    if not listed or roles.are_all_excluded(case, rules.users, rules.teams):
        return None  # With no maintainer at all, `decide` gives the step.
    heard = (approval.by for approval in approvals.given(case) if approval.by.id in credited)
    spent = {account.login.lower() for account in (*heard, *contributors.barred(item, case))}
    if set.intersection(*listed) - spent - roles.excluded(case):
        return None
    who = "a maintainer who is also in `users`" if item.users else "a maintainer"
    return f"nobody is left to approve, since it takes {who}: list another, or {owners.override(item, case)}"


def _uncounted(item: ReviewItem, case: Case) -> list[Detail]:
    given = approvals.given(case)
    if not lists(item, "human") and not item.code_owners:
        return [Detail("an approval does not count: `providers` does not list `human`")] if given else []
    writers = dict.fromkeys(a.by for a in given if contributors.is_barred(item, case, a.by))
    unlisted = [
        a.by
        for a in approvals.by_maintainers(case)
        if not roles.is_listed(case, a.by, item.users, item.teams)
    ]
    return (
        approvals.uncounted(case, given)
        + [
            Detail(f"an approval does not count: {code(by.login)} is not a listed reviewer")
            for by in unlisted
        ]
        + [
            Detail(f"an approval does not count: {code(by.login)} wrote commits of this pull request")
            for by in writers
        ]
    )


def _credit(case: Case, review: Approving) -> str:
    if isinstance(review, Reviewed) and review.provider != "human":
        return f"reviewed by {code(review.provider)}"
    carried = f", carried over from {short(review.head or '')}" if review.head != case.facts.head else ""
    return f"approved by {roles.name(case, review.by)}{carried}"
