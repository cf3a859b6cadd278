"""The proof page as one file that needs nothing else."""

import base64

from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.ledger import Ledger
from closeout.core.model.records import ProofFile
from closeout.core.model.verdict import Verdict
from closeout.views.pages import proof
from closeout.views.pages.proof import PageSubject
from closeout.workflows.gate.evaluate import Gate, evaluate, now
from closeout.workflows.page.gather import gather, pinned_text, safe_type

FILE_BYTES, TOTAL_BYTES = 10 * 2**20, 25 * 2**20


def report_of(gate: Gate, name: str) -> str:
    """Evaluates the gate, and renders its proof page."""
    case, verdict = evaluate(gate)
    return report(
        verdict, case.ledger, gate.blobs, PageSubject(name=name), pinned_text(gate.commits, verdict)
    )


def report(
    verdict: Verdict, ledger: Ledger, blobs: Blobs, subject: PageSubject, policy_text: str | None = None
) -> str:
    room = TOTAL_BYTES

    def embedded(file: ProofFile, size: int) -> str | None:
        nonlocal room
        if size > min(FILE_BYTES, room):
            return None
        room -= size
        with blobs.open(file.digest) as content:
            return f"data:{safe_type(file)};base64,{base64.b64encode(content.read()).decode()}"

    return proof.report(gather(verdict, ledger, blobs, embedded, now(), policy_text), subject)
