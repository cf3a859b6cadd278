"""A repository's audit with no App: the gate's last verdicts, and GitHub's word on what was merged."""

import tempfile
from datetime import datetime
from pathlib import Path

from closeout.adapters.github import closures, lookups
from closeout.adapters.github.checks import GATE_WORKFLOW
from closeout.adapters.github.client import Client
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.core.audit import standing
from closeout.core.audit.report import Audit, audit_of
from closeout.core.model.audit import Closure, Standing
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.ledger import Ledger
from closeout.core.model.wording import code
from closeout.workflows.action.state import KEPT_CLOSED, GateState, restore

COVERS = (
    "with no App, this covers only what the gate's state still holds: pull requests that the gate judged,"
    f" for {KEPT_CLOSED.days} days after they closed"
)


def audit_from_artifact(api_url: str, token: str | None, repository: str, since: datetime | None) -> Audit:
    with Client(api_url, token) as client, tempfile.TemporaryDirectory(prefix="closeout-") as scratch:
        remote, state = published_state(client, repository, Path(scratch))
        # Also those that the state takes for open: the gate may not have run since their merge.
        numbers = [int(name.removeprefix("pull/")) for name in state.subjects if name.startswith("pull/")]
        endings = [standing.ending(each, standing_of(state, each)) for each in closures.read(remote, numbers)]
    return audit_of(remote.name, endings, since, "gate", [COVERS])


def published_state(client: Client, repository: str, scratch: Path) -> tuple[Remote, GateState]:
    """Downloads the gate's newest state into `scratch`."""
    about = lookups.repository(client, repository)
    remote = Remote(client, about.id, about.name, ACTIONS)
    state = restore(remote, about.default_branch, scratch / "state", [GATE_WORKFLOW])
    if state.source is None:
        raise Refused(
            f"{code(GATE_WORKFLOW)} has left no usable state in {about.name}; for an App, give `--server`"
        )
    return remote, state


def standing_of(state: GateState, closure: Closure) -> Standing:
    subject = f"pull/{closure.number}"
    judged = state.subjects[subject]
    if judged.standing:
        return judged.standing
    try:
        ledger = state.ledger(subject).read()
    except Unreadable:
        ledger = Ledger()
    return standing.from_ledger(ledger, judged.verdict.head, judged.verdict.base, closure.at, judged.verdict)
