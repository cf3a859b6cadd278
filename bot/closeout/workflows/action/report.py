"""A pull request's proof page with no App, from the gate's state. That holds ledgers, and no files."""

import tempfile
from pathlib import Path

from closeout.adapters.github import closures
from closeout.adapters.github.client import Client
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.audit import standing
from closeout.core.model.errors import Refused
from closeout.core.model.wording import short
from closeout.views.pages.proof import PageSubject
from closeout.workflows.action.audit import published_state, standing_of
from closeout.workflows.action.state import verdict_of
from closeout.workflows.page.ending import as_it_ended
from closeout.workflows.page.gather import pinned_text
from closeout.workflows.page.report import report


def report_from_artifact(api_url: str, token: str | None, repository: str, number: int) -> str:
    subject = f"pull/{number}"
    with Client(api_url, token) as client, tempfile.TemporaryDirectory(prefix="closeout-") as scratch:
        remote, state = published_state(client, repository, Path(scratch))
        pull = client.get(remote.path(f"pulls/{number}"))
        if subject not in state.subjects:
            raise Refused(f"the gate's state holds no verdict on {remote.name} #{number}")
        verdict, ended = verdict_of(state.subjects, subject), None
        for closure in closures.read(remote, [number]):
            last = standing_of(state, closure)
            stood = state.subjects[subject].verdict
            kept = stood if (stood.head, stood.decision) == (last.head, last.decision) else None
            verdict, ended = as_it_ended(standing.ending(closure, last), kept)
        if not ended and verdict.head != (head := pull["head"]["sha"]):
            raise Refused(f"the gate has not judged {short(head)} yet; wait for its workflow")
        about = PageSubject(
            name=f"{remote.name} #{number}",
            title=pull["title"],
            author=pull["user"] and pull["user"]["login"],
            ended=ended,
            url=pull["html_url"],
            repository_url=pull["html_url"].removesuffix(f"/{subject}"),
        )
        ledger, policy = state.ledger(subject).read(verdict.head), pinned_text(RemoteCommits(remote), verdict)
        return report(verdict, ledger, BlobFolder(Path(scratch, "files")), about, policy)
