"""`retry` and `repin` on a local ledger. On GitHub they are comment commands."""

from closeout.core.commands.retry import feedback
from closeout.core.model.case import Case
from closeout.core.model.ledger import Feedback, Repin
from closeout.workflows.gate.evaluate import Gate, update_ledger


def retry(gate: Gate, item: str, text: str) -> None:
    update_ledger(gate, lambda case: [feedback(case, case.ledger.next_key(Feedback), item, text, case.now)])


def repin(gate: Gate) -> Case:
    update_ledger(
        gate, lambda case: [Repin(key=case.ledger.next_key(Repin), at=case.now, revision=case.revision)]
    )
    return update_ledger(gate, lambda _: [])  # Observing takes the new pin.
