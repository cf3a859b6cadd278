"""What an acceptance says of a head, and of the evidence for each item."""

from collections.abc import Iterable, Iterator

from closeout.core.audit.standing import current_approvals
from closeout.core.kinds import protected
from closeout.core.kinds.browser import records
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model.acceptance import Acceptance, AcceptedItem, Evidence
from closeout.core.model.case import Case
from closeout.core.model.checks import standing_checks
from closeout.core.model.items import ReviewItem
from closeout.core.model.ledger import Approval, Override, Proof, Reviewed
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.values import digest
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.reviews import independence


def acceptance_of(
    case: Case, verdict: Verdict, *, repository_id: int, tree: str, default_branch: str
) -> Acceptance | None:
    """None unless a policy accepted the head. With no policy, nothing was proven."""
    facts, policy = case.facts, verdict.policy
    if verdict.decision != "accepted" or not (facts.repository and policy and policy.path):
        return None
    if facts.parent:  # Its tree also holds the layers below, which this verdict did not judge.
        return None
    items = (
        AcceptedItem(
            id=result.id,
            kind=result.kind,
            state=result.state,
            message=result.message,
            digest=case.pinned.item_digests.get(result.id),
            evidence=tuple(dict.fromkeys(_evidence(case, verdict, result))),
        )
        for result in verdict.items
    )
    return Acceptance(
        repository=facts.repository,
        repository_id=repository_id,
        pull=facts.pull.number if facts.pull else None,
        commit=verdict.head,
        tree=tree,
        base=verdict.base,
        default_branch=default_branch,
        policy=policy,
        mode=verdict.mode,
        revision=case.revision,
        issues=verdict.issues,
        items=tuple(items),
        accepted_at=case.now.replace(microsecond=0),
    )


def _evidence(case: Case, verdict: Verdict, result: ItemResult) -> Iterator[Evidence]:
    if result.state == "waived":
        for override in case.ledger.all(Override):
            if (override.head, override.item) == (verdict.head, result.id):
                yield Evidence("override", override.by.login, digest(override))
    if result.state != "passed":
        return
    for run in case.all_runs:
        if run.id in result.runs:
            yield from _of_run(run.record)
    yield from _approvals(case, result)
    item = next((item for item in case.policy.items if item.id == result.id), None)
    if isinstance(item, ReviewItem):
        yield from _reviews(case, item)
    elif isinstance(item, BrowserItem):
        yield from _passes(records.answers(item, case).values())
    elif result.kind == "evidence":
        yield from _proof(case, verdict)
    elif result.kind == "ci" and case.facts.ci:
        yield from (Evidence("check", check.label, digest(check)) for check in standing_checks(case.facts.ci))


def _of_run(record: RunRecord) -> Iterator[Evidence]:
    yield Evidence("run", record.id, digest(record))
    if record.outcome and record.outcome.log:
        yield Evidence("log", record.id, record.outcome.log)
    yield from (Evidence("report", report.path, report.digest) for report in record.reports)
    yield from _captures(record)


def _captures(record: RunRecord) -> Iterator[Evidence]:
    files = record.outcome.captures if record.outcome else ()
    return (Evidence("file", file.name, file.digest) for file in files)


def _approvals(case: Case, result: ItemResult) -> Iterator[Evidence]:
    for approval in current_approvals(case):
        item = approval.item if isinstance(approval, Approval) else None
        if item == result.id or (item is None and result.kind in ("review", protected.KIND.name)):
            yield Evidence("approval", approval.by.login, digest(approval))


def _reviews(case: Case, item: ReviewItem) -> Iterator[Evidence]:
    yield from _passes(ran.review for ran in independence.current(item, case))
    for review in case.ledger.all(Reviewed):
        if review.provider != "human" and review.head == case.facts.head:
            yield Evidence("review", review.provider, digest(review))


def _passes(reviews: Iterable[ReviewRecord]) -> Iterator[Evidence]:
    return (Evidence("review", review.id, digest(review)) for review in reviews if review.state == "passed")


def _proof(case: Case, verdict: Verdict) -> Iterator[Evidence]:
    for proof in case.ledger.all(Proof):
        if proof.commit == verdict.head and not proof.preview:
            file = proof.file
            yield (
                Evidence("file", file.name, file.digest)
                if file
                else Evidence("link", proof.url or "", digest(proof))
            )
    deciding = {id for result in verdict.items if result.state == "passed" for id in result.runs}
    yield from (file for run in case.runs if run.id in deciding for file in _captures(run.record))
