"""Keeping success statuses correct while the gate uploads its state, which takes time and can fail."""

from collections.abc import Iterator

from closeout.adapters.github import writes
from closeout.adapters.github.open_pulls import PullSummary, read_open_pulls
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.writes import Posting
from closeout.core.model.errors import CloseoutError
from closeout.views.check import check_name
from closeout.workflows.action import due
from closeout.workflows.action.gate import GateRun

_UNSAVED = "No longer accepted, and the gate could not upload its state. Comment /closeout recheck"


def outdated(remote: Remote, gate_run: GateRun) -> dict[str, str]:
    """The newly accepted subjects that may have changed during the upload, each with the reason."""
    new = [
        judged.summary.subject
        for judged in gate_run.unpublished
        if (name := earned(gate_run, judged.summary.subject)) and name not in judged.summary.successes
    ]
    try:
        fingerprints = due.fingerprints(remote, read_open_pulls(remote)) if new else {}
    except CloseoutError as error:
        return dict.fromkeys(new, str(error))
    return {
        subject: "it has changed meanwhile"
        for subject in new
        if fingerprints.get(subject) != gate_run.fingerprints[subject]
    }


def unearned(gate_run: GateRun) -> Iterator[tuple[PullSummary, str]]:
    """The success statuses on GitHub, by name, that this run's verdicts no longer support."""
    summaries = [judged.summary for judged in gate_run.judged.values()]
    supported = {(summary.head, earned(gate_run, summary.subject)) for summary in summaries}
    for summary in summaries:
        for name in summary.successes:
            if (summary.head, name) not in supported and not name.startswith("closeout-observe"):
                yield summary, name


def withdraw(remote: Remote, summary: PullSummary, name: str, repository_url: str) -> None:
    """Sets the status to pending. The comment stays: a new one would cite ledger entries that were lost."""
    posting = Posting(
        name=name,
        subject=summary.subject,
        conclusion=None,
        status="pending",
        title=_UNSAVED,
        summary=_UNSAVED,
        link=None if summary.is_group else f"{repository_url}/{summary.subject}",
    )
    writes.post(remote, summary.head, posting, None)


def earned(gate_run: GateRun, subject: str) -> str | None:
    """The name under which this run has accepted the subject, if it has."""
    if (verdict := gate_run.verdicts.get(subject)) is None:
        return None
    accepted = verdict.decision == "accepted"
    return check_name(verdict.mode, verdict.base, gate_run.open_pulls.default_branch) if accepted else None
