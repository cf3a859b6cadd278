"""`closeout review`."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import msgspec

from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import readable
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.adapters.reviewers.launch import Cancelled, Operator
from closeout.core import review_plan
from closeout.core.kinds.review import reviewer_runs
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unreadable, WrongUsage
from closeout.core.model.issues import criteria_of
from closeout.core.model.review_records import Identity, ReviewRecord
from closeout.core.model.wording import code
from closeout.core.reviews import brief, independence
from closeout.formats.review import ANSWER_SCHEMA, MAX_ANSWER_BYTES, Receipt, read_answer
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import BLOCKED, CANCELLED, FAILED, OK, Reply, plain, write
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here
from closeout.interfaces.cli.remote import connect
from closeout.workflows.gate.branch import Branch
from closeout.workflows.review import start
from closeout.workflows.review.receipts import file_receipt
from closeout.workflows.run.sinks import LOCAL


@click.command(cls=Command, on_error=lambda reasons: {"reviews": [], "errors": reasons})
@click.argument("item", required=False, help="default: each review item that waits for a reviewer")
@click.option("--with", "chosen", metavar="PROVIDER", help="the reviewer (default: the first set up)")
@click.option("--provider", metavar="NAME", help="who wrote the change; with --findings, who reviewed it")
@click.option("--model", metavar="NAME", help="likewise, the model")
@click.option("--session", metavar="ID", help="likewise, the session")
@click.option("--findings", metavar="FILE", type=FILE, help="only file this answer as a receipt")
@click.option("--implementer-provider", metavar="NAME", help="with --findings, who wrote the change")
@click.option("--implementer-model", metavar="NAME", help="likewise, the model")
@click.option("--implementer-session", metavar="ID", help="likewise, the session")
@click.option("--criteria", is_flag=True, help="only list what an answer must cover and may cite")
@click.option("--dry-run", is_flag=True, help="show the outcome, and record nothing")
@either_ledger
def review(
    item: str | None,
    chosen: str | None,
    findings: str | None,
    criteria: bool,
    dry_run: bool,
    ledger: LedgerChoice,
    **identities: str | None,
) -> Reply:
    """Have an independent reviewer judge the head from the evidence."""
    named, implementer = _identity(identities), _identity(identities, "implementer_")
    remote = ledger.is_remote
    if findings is None and (remote or implementer != Identity()):
        raise WrongUsage(
            "`--pr` and `--implementer-...` go with `--findings`; here `--provider` is the author's"
        )
    if findings is not None and (chosen or criteria or not named.provider or (remote and dry_run)):
        others = "`--with`, `--criteria`, or both `--pr` and `--dry-run`"
        raise WrongUsage(f"`--findings` needs the reviewer's `--provider`, and cannot go with {others}")

    repository = here()
    receipt = None if findings is None else _receipt(repository, item, findings, named, implementer)
    if receipt and remote:
        return _reply([connect(ledger).file_receipt(receipt)], None)
    branch = ledger.branch(repository)
    if criteria:
        return _criteria(start.current(branch.gate, save=False))
    if receipt:
        records, refusals = [file_receipt(branch.gate, receipt, dry_run=dry_run)], list[str]()
    else:
        try:
            records, refusals = _run(repository, branch, item, named, chosen, dry_run)
        except Cancelled as error:
            return Reply({"reviews": [], "errors": [str(error)]}, status=CANCELLED, errors=[str(error)])
    if not dry_run:
        branch.remember()
    return _reply(records, start.current(branch.gate, save=False), refusals, dry_run)


def _identity(options: Mapping[str, str | None], prefix: str = "") -> Identity:
    provider, model, session = (options[prefix + key] for key in ("provider", "model", "session"))
    given = {"provider": provider and provider.lower(), "model": model, "session": session}
    try:
        return msgspec.convert({key: text and readable(text) for key, text in given.items()}, Identity)
    except msgspec.ValidationError:
        raise WrongUsage("a provider, model or session must have 1 to 200 characters") from None


def _receipt(
    repository: Repository, item: str | None, name: str, reviewer: Identity, implementer: Identity
) -> Receipt:
    with Path(name).open("rb") as file:
        try:
            answer = read_answer(file.read(MAX_ANSWER_BYTES + 1))
        except Unreadable as error:
            raise Unreadable(f"{code(name, 300)} cannot be filed: {error}") from None
    head = repository.git.head()
    return Receipt(item=item, commit=head, reviewer=reviewer, implementer=implementer, answer=answer)


def _run(
    repository: Repository,
    branch: Branch,
    item: str | None,
    author: Identity,
    chosen: str | None,
    dry_run: bool,
) -> tuple[list[ReviewRecord], list[str]]:
    case = start.current(branch.gate, author.provider, save=not dry_run)
    if case.pinned.errors:
        raise Refused(f"the pinned policy is invalid: {case.pinned.errors[0]}")
    items = [review_plan.item_named(case, item)] if item else review_plan.wanted_reviews(case)
    files, operator = start.git_files(repository.git), Operator(os.environ, repository.root)
    records, refusals = [], list[str]()
    with cancelled_by_signals() as cancelled:
        environment = start.ReviewEnvironment(branch.gate, files, LOCAL, operator, cancelled)
        for each in items:
            write(sys.stderr, f"Reviewing {case.facts.head[:7]} for {each.id}\n")
            try:
                records.append(start.review(environment, each.id, author, chosen, dry_run))
            except Refused as refusal:
                refusals += refusal.reasons
    return records, refusals


def _criteria(case: Case) -> Reply:
    criteria = criteria_of(case.facts.issues)
    evidence = {piece.id: piece.description for piece in brief.evidence(case)}
    lines = [plain(f"{id}  {text}") for id, text in (criteria | evidence).items()]
    document = {"criteria": criteria, "evidence": evidence, "answerSchema": ANSWER_SCHEMA}
    return Reply(document, "\n".join(lines) or "There is no linked issue and no recorded evidence.")


def _reply(
    records: Sequence[ReviewRecord], case: Case | None, refusals: Sequence[str] = (), dry_run: bool = False
) -> Reply:
    reviews, lines, states = [], [], set()
    for record in records:
        state, summary = str(record.state), record.summary
        if case and state == "passed" and not dry_run:
            item = review_plan.item_named(case, record.item)
            if reason := independence.why_dependent(item, case, record.reviewer):
                state, summary = "independence", reason
        states.add(state)
        keys = {"id": record.id, "item": record.item, "state": state, "summary": summary}
        reviews.append({**keys, "reviewer": record.reviewer, "answer": record.answer, "flaws": record.flaws})
        lines.append(f"{record.item}  {state}  {summary}")
        lines += [f"  {detail.text}" for detail in (reviewer_runs.details(case, record) if case else ())]
    if not records and not refusals:
        lines.append("Nothing to review: no item waits for a reviewer. `closeout status` shows the verdict.")
    elif dry_run:
        lines.append("This was a dry run: nothing was recorded.")
    status = FAILED if "failed" in states else BLOCKED if refusals or states - {"passed"} else OK
    document = {"reviews": reviews, "errors": refusals} | ({"error": "; ".join(refusals)} if refusals else {})
    return Reply(document, "\n".join(map(plain, lines)), status, refusals)
