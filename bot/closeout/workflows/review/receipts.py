"""Takes in the findings of a review that Closeout did not start."""

from msgspec.structs import replace

from closeout.core import review_plan
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.core.model.facts import Account
from closeout.core.model.ledger import Entry, ReviewerRan
from closeout.core.model.records import Recorder
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.wording import code, listing, short
from closeout.core.reviews import independence
from closeout.formats.review import Receipt
from closeout.workflows.gate.evaluate import Gate, update_ledger
from closeout.workflows.review.start import current, flaws_of, new_record


def file_receipt(
    gate: Gate, receipt: Receipt, by: Account | None = None, dry_run: bool = False
) -> ReviewRecord:
    """`by` is the account that the App authenticated. Raises Refused, storing nothing, if it cannot count."""

    def entries(case: Case) -> list[Entry]:
        declared = review_plan.declared(case, receipt.implementer.provider)
        return [*declared, _entry(gate, case, receipt, by)]

    if dry_run:
        return _entry(gate, current(gate, receipt.implementer.provider, save=False), receipt, by).review
    return update_ledger(gate, entries).ledger.all(ReviewerRan)[-1].review


def _entry(gate: Gate, case: Case, receipt: Receipt, by: Account | None) -> ReviewerRan:
    item, provider = review_plan.item_named(case, receipt.item), receipt.reviewer.provider
    if receipt.commit != case.facts.head:
        raise Refused(f"the receipt is for {short(receipt.commit)}, but the head is {short(case.facts.head)}")
    if receipt.revision not in (None, case.revision):
        theirs = code(receipt.revision or "")
        raise Refused(f"the receipt is for revision {theirs}, but it is now {code(case.revision)}")
    if provider is None or not independence.lists(item, provider):
        raise Refused(
            f"{code(item.id)} takes reviews by {listing(item.providers)}, not {code(provider or '')}"
        )
    if reason := independence.why_no_receipt(item, case, by):
        raise Refused(reason)
    review_plan.check_open(item, case)
    review = replace(
        new_record(case, item, receipt.implementer),
        reviewer=receipt.reviewer,
        receipt=True,
        answer=receipt.answer,
        flaws=flaws_of(receipt.answer, gate, case),
    )
    recorder = Recorder("local", by.login if by else None)
    return ReviewerRan(
        key=review.id, at=case.now, review=review, recorder=recorder, base=case.facts.base, by=by
    )
