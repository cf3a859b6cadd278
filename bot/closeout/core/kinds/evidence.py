"""`kind: evidence`: enough distinct proof files of the wanted media belong to the head."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace
from pydantic import Field

from closeout.core.kinds.command import drafts, results
from closeout.core.kinds.kind import Kind
from closeout.core.model import changes, next_steps
from closeout.core.model import policy_values as v
from closeout.core.model.case import Case
from closeout.core.model.items import BaseItem
from closeout.core.model.ledger import Override, Proof, Revision
from closeout.core.model.media import medium_of
from closeout.core.model.next_steps import Action, NextStep, ask, command_line
from closeout.core.model.policy import Medium
from closeout.core.model.records import ProofFile
from closeout.core.model.runs import Run
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short
from closeout.core.runs import trust

_LISTED = 20


class EvidenceItem(BaseItem):
    """Proof files, such as screenshots, attached to the head commit."""

    kind: Literal["evidence"] = "evidence"
    media: v.Some[Medium] = Field(("image", "video"), description="The kinds of content that count.")
    minimum: v.Count = Field(1, description="How many are needed.")


class _Piece(NamedTuple):
    identity: str  # A digest or an address.
    medium: Medium | None  # None for an empty file.
    label: str
    url: str = ""

    def counts_for(self, item: EvidenceItem) -> bool:
        return self.medium in item.media or ("file" in item.media and self.medium not in (None, "link"))


def judge(item: EvidenceItem, case: Case) -> ItemResult:
    capturing = {other.id: results.judge(other, case) for other in case.commands if other.captures}
    deciding = {id for result in capturing.values() if result.satisfied for id in result.runs}
    drafted = [
        run for run in drafts.latest_runs(case) if run.state == "passed" and not trust.why_stale(case, run)
    ]
    added = [(proof, _why_stale(case, proof)) for proof in case.ledger.all(Proof) if not proof.preview]
    pieces = [
        *(_of_proof(proof) for proof, stale in added if not stale),
        *(piece for run in case.runs if run.id in deciding for piece in _captured(run)),
        *(
            piece._replace(label=f"from a draft: {piece.label}")
            for run in drafted
            for piece in _captured(run)
        ),
    ]
    counted = {piece.identity: piece for piece in pieces if piece.counts_for(item)}
    wanted = " or ".join(item.media)
    if len(counted) >= item.minimum:
        return passed(f"{count(len(counted), 'proof file')} ({wanted})", _details(counted.values()))

    applying = [
        other.id for other in case.commands if other.captures and not changes.why_skipped(case, other)
    ]
    applying = [id for id in applying if not _is_overridden(case, id)]
    awaited = next((id for id in applying if not capturing[id].satisfied), None)
    message = f"{len(counted)} of {count(item.minimum, 'proof file')} ({wanted})"
    others = _details((piece for piece in pieces if not piece.counts_for(item)), ", which does not count")
    if awaited:
        source = capturing[awaited]
        step = source.step
        message += f"; needs the captures of {code(awaited)}"
        if source.state == "pending":
            return blocker("pending", message, step, others)
    elif draft := _draft_to_run(case, drafted):
        step = draft
    else:
        step = _to_add(item, case, applying)
    if not counted and (reason := _stale(item, case, added)):
        return blocker("stale", reason, step, others)
    return blocker("missing", message, step, others)


def _draft_to_run(case: Case, drafted: list[Run]) -> NextStep | None:
    """Only the author's checkout has a draft's scripts, and a gate workflow takes no run from there."""
    done = {run.record.item for run in drafted}
    item = next((item for item in case.policy.drafts if item.captures and item.id not in done), None)
    if item is None or case.facts.serverless:
        return None
    run, pull = Action("run", item=item.id), case.facts.pull
    return next_steps.command(
        "author", replace(run, server=case.facts.server, pull=pull.number) if pull else run
    )


def _is_overridden(case: Case, id: str) -> bool:
    return any(
        (override.head, override.item) == (case.facts.head, id) for override in case.ledger.all(Override)
    )


def _why_stale(case: Case, proof: Proof) -> str | None:
    if proof.commit != case.facts.head:
        return f"added to {short(proof.commit)}, but the head is {short(case.facts.head)}"
    position = case.ledger.position
    earlier = [revision.id for revision in case.ledger.all(Revision) if position(revision) < position(proof)]
    if earlier and not case.carries(earlier[-1]):
        return f"added for revision {code(earlier[-1])} of the issue, which is now {code(case.revision)}"
    return None


def _stale(item: EvidenceItem, case: Case, added: list[tuple[Proof, str | None]]) -> str | None:
    """Why the newest piece that once counted no longer does."""
    reasons = [(proof.at, stale) for proof, stale in added if stale and _of_proof(proof).counts_for(item)]
    runs = [run for run in case.runs if any(piece.counts_for(item) for piece in _captured(run))]
    reasons += [
        (run.at, f"the run that captured them is stale: {stale}")
        for run in trust.trusted(case, runs)
        if run.state == "passed" and (stale := trust.why_stale(case, run))
    ]
    return max(reasons)[1] if reasons else None


def _to_add(item: EvidenceItem, case: Case, capturing: list[str]) -> NextStep:
    facts, pull = case.facts, case.facts.pull
    if pull is None:
        return next_steps.command("author", Action("attach", link=set(item.media) == {"link"}))
    if "link" in item.media:
        return next_steps.command("author", Action("attach", link=True, comment=True))
    if not facts.serverless:
        upload = Action("attach", server=facts.server or "URL", pull=pull.number)
        text = f"`{command_line(upload)}` on this head; if you have no write access, ask someone who has"
        return NextStep("author", replace(upload, type="upload"), text)
    if capturing:
        return ask(
            "author", "fix", f"have {listing(capturing)} write the files that `captures` names, then push"
        )
    return ask(
        "maintainer",
        "editPolicy",
        "nothing here can take a file: give a command `captures`, or add `link` to `media`",
    )


def _of_proof(proof: Proof) -> _Piece:
    url = proof.url or ""
    return _of_file(proof.file) if proof.file else _Piece(url, "link", f"{code(url)} is a link", url)


def _of_file(file: ProofFile) -> _Piece:
    what = code(file.content_type) if file.content_type else "empty or too large"
    return _Piece(file.digest, medium_of(file.content_type), f"{code(file.name)} is {what}")


def _captured(run: Run) -> Iterator[_Piece]:
    return map(_of_file, run.record.outcome.captures if run.record.outcome else ())


def _details(pieces: Iterable[_Piece], remark: str = "") -> list[Detail]:
    return [Detail(piece.label + remark, piece.url) for piece in dict.fromkeys(pieces)][:_LISTED]


KIND = Kind("evidence", EvidenceItem, judge, awaits_runs=True, after_commands=True)
