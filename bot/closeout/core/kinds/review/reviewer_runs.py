"""What the records of a `review` item's reviewers say, and how to get one that counts."""

from dataclasses import replace
from datetime import datetime, timedelta

from msgspec import structs

from closeout.core.hosted import hosting
from closeout.core.model import inherited, next_steps
from closeout.core.model.case import OVERDUE, Case
from closeout.core.model.issues import criteria_of
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.ledger import Answer, Ledger, ReviewerRan, RunAllowed, RunFinished
from closeout.core.model.next_steps import Action, NextStep, ask, wait
from closeout.core.model.review_records import ReviewRecord, place
from closeout.core.model.verdict import Attempts, Detail, ItemResult, blocker
from closeout.core.model.wording import code, short
from closeout.core.people import roles
from closeout.core.reviews import attempts, independence

_LOOK_AGAIN = timedelta(minutes=10)  # A job that is killed posts no status to say so.


def claim_key(url: str) -> str:
    """Of the entry that settles the review workflow's status with that link."""
    return f"review:{url}"


def is_running(item: BaseItem, case: Case) -> bool:
    """Whether the review workflow has claimed the item, and its record is still to come."""
    claims = case.facts.ci.reviews if case.facts.ci else ()
    return any(claim.name == item.id and claim_key(claim.url) not in case.ledger for claim in claims)


def permission_step(case: Case) -> NextStep | None:
    """What the review workflow needs before it spends its key on this head.

    It requires the full SHA. The workflow replays old comments, so an author could craft a commit that
    matches the short SHA in an earlier `allow-run`.
    """
    head, comments = case.facts.head, case.facts.pull.comments if case.facts.pull else ()
    exact = {f"command:{comment.id}" for comment in comments if head in comment.body and not comment.edited}
    kept = (e for e in case.ledger.entries if not isinstance(e, RunAllowed) or e.key in exact)
    if reason := hosting.why_not_allowed(replace(case, ledger=Ledger(kept))):
        return NextStep(
            "maintainer",
            Action("allowReview", commit=head),
            f"{reason}, so comment `/closeout allow-run {head}`, with the whole SHA",
        )
    return None


def failure(item: ReviewItem, case: Case) -> ItemResult | None:
    theirs = inherited.of_item(case, item.id, "review")
    if reason := attempts.why_exhausted(item, case):
        reason += f", counting those in {inherited.sources(theirs)}" if theirs else ""
        failed = attempts.failed(item, case)
        retry = Action("retry", item=item.id, comment=not case.facts.local)
        result = blocker(
            "exhausted", reason, next_steps.command("maintainer", retry), details(case, failed[-1])
        )
        return structs.replace(
            result, attempts=Attempts(len(failed), case.policy.retry.max_failed_review_attempts)
        )
    ran = independence.failure(item, case)
    if ran is None:
        return None
    fix = f"fix it, commit, then `closeout review {item.id}`" if case.facts.local else "fix it and push"
    step = ask("author", "fix", f"{fix}; if it is mistaken, ask a maintainer to `retry` this item")
    source = inherited.sources(each for each in theirs if each.id == ran.review.id)
    return blocker(
        "failed", ran.review.summary + (source and f", in {source}"), step, details(case, ran.review)
    )


def setback(item: ReviewItem, case: Case) -> ItemResult | None:
    """Why the newest record of this head is no pass."""
    on_head = [ran for ran in independence.records(item, case) if not independence.why_stale(item, case, ran)]
    if not on_head:
        return None
    ran = (independence.current(item, case) or on_head)[-1]
    review, again = ran.review, _again(item, case, ran)
    if reason := independence.why_untrusted(item, case, ran):
        step = ask("maintainer", "requestReview", "have it reviewed by a recorder that `trust` lists")
        return blocker("untrusted", reason, to_run(item, case) or step)
    if review.state == "fault":
        return blocker(
            "missing",
            review.summary,
            again.preceded("repair", by="maintainer", text=f"put that right, then {again.next}"),
        )
    if review.state == "blocked":
        step = again.preceded(
            "addEvidence", by="author", text=f"add the evidence that it lacks, then {again.next}"
        )
        return blocker("missing", review.summary, step, details(case, review))
    if review.state != "passed":
        return blocker("invalid", review.summary, again, details(case, review))
    reason = independence.why_dependent(item, case, review.reviewer)
    if reason is None or (
        independence.why_same_provider(item, case, review.reviewer.provider or "")
        and independence.unheard(item, case)
    ):
        return None
    return blocker("independence", reason, to_be_independent(item, case))


def why_stale(item: ReviewItem, case: Case) -> str | None:
    passed = [ran for ran in independence.records(item, case) if ran.review.state == "passed"]
    return independence.why_stale(item, case, passed[-1]) if passed else None


def dependence(item: ReviewItem, case: Case) -> ItemResult | None:
    """The blocker when no provider that Closeout could start would be independent."""
    reasons = [independence.why_same_provider(item, case, name) for name in independence.runnable(item, case)]
    if not reasons or not all(reasons):
        return None
    return blocker("independence", reasons[0] or "", to_be_independent(item, case))


def to_run(item: ReviewItem, case: Case) -> NextStep | None:
    """None where nothing is known to start a reviewer."""
    if not independence.runnable(item, case) or dependence(item, case):
        return None
    if case.facts.local:
        return _review_locally(item)
    if item.different_session or item.different_model:
        return None
    if hosted := hosting.review_step(case, item):
        return hosted
    return by_workflow(item, case) if case.facts.review_workflow else None


def to_be_independent(item: ReviewItem, case: Case) -> NextStep:
    local = case.facts.local
    if item.different_provider and not independence.implementers(case):
        how = f"closeout review {item.id} --provider NAME" if local else "/closeout provider NAME"
        return ask("author", "declareProvider", f"say who wrote this with `{how}` (`human` is allowed)")
    if local and (item.different_session or item.different_model):
        review = _review_locally(item)
        text = f"name your own, and use another reviewer: `{review.next}`"
        return review.preceded("changeReviewer", by="author", text=text)
    override = "" if local else f", or `/closeout override {short(case.facts.head)} {item.id} <reason>`"
    return ask("maintainer", "editPolicy", f"no listed provider can review: add one to `providers`{override}")


def credit(case: Case, ran: ReviewerRan) -> str:
    source = f" from {roles.name(case, ran.by)}" if ran.by else ""
    return f"{ran.review.summary} (a receipt{source})" if ran.review.receipt else ran.review.summary


def details(case: Case, review: ReviewRecord) -> list[Detail]:
    lines = []
    texts = criteria_of(case.facts.issues) if review.revision == case.revision else {}
    if answer := review.answer:
        for finding in sorted(answer.findings, key=lambda finding: finding.severity):
            path, line = place(finding.location)
            at = f" at {code(finding.location)}" if path else ""
            inside = {"", ".", ".."}.isdisjoint(path.split("/"))
            text = f"{finding.severity}{at}: {code(finding.explanation, 500)}"
            lines.append(Detail(text, path=path, line=line or None) if inside else Detail(text))
        lines += [
            Detail(
                f"{code(texts.get(c.id, c.id))} is {c.status.replace('_', ' ')}: {code(c.explanation, 500)}"
            )
            for c in answer.criteria
            if c.status != "met"
        ]
    return lines + [Detail(flaw) for flaw in review.flaws]


def by_workflow(item: BaseItem, case: Case) -> NextStep:
    if "actions" not in case.policy.trust:
        return ask(
            "maintainer",
            "editPolicy",
            "add `actions` to the policy's `trust`, so that the review workflow counts",
        )
    if is_running(item, case):
        return wait("wait for the review workflow, which is reviewing it", case.now + _LOOK_AGAIN)
    if step := permission_step(case):
        return step
    starts = "the review workflow, which reviews once the commands pass"
    # An edit of the issue or a new pin makes a review stale, and starts no workflow.
    was_reviewed = any(ran.review.commit == case.facts.head for ran in independence.records(item, case))
    if not was_reviewed and (until := _start_expected_by(case)):
        return wait(f"wait for {starts}", until)
    return ask(
        "author", "recheck", f"`/closeout recheck` starts {starts}; its log says what else it waits for"
    )


def _start_expected_by(case: Case) -> datetime | None:
    """The workflow is woken by a head's runs, and by a command in a comment."""
    ledger = case.ledger
    wakings = [case.head, *ledger.all(RunFinished), *ledger.all(Answer)]
    until = max(entry.at for entry in wakings) + OVERDUE
    return until if until > case.now else None


def _again(item: ReviewItem, case: Case, ran: ReviewerRan) -> NextStep:
    if ran.review.receipt:
        return ask("author" if case.facts.local else "reviewer", "fileReceipt", "file a new receipt")
    if case.facts.local:
        review = _review_locally(item)
        return review._replace(next=f"`{review.next}`")
    if hosting.review_step(case, item):
        return NextStep("author", Action("run", item=item.id, comment=True), f"`/closeout run {item.id}`")
    retry = Action("retry", item=item.id, comment=True)
    return NextStep("maintainer", retry, f"a maintainer's `{independence.retry_command(item, case)}`")


def _review_locally(item: ReviewItem) -> NextStep:
    wanted = {"session": item.different_session, "model": item.different_model}
    declare = tuple(what for what, is_wanted in wanted.items() if is_wanted)
    return next_steps.command("author", Action("review", item=item.id, declare=declare))
