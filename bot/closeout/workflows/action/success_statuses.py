"""Keeping success statuses correct while the gate uploads its state, which takes time and can fail."""

from collections.abc import Iterator

from closeout.adapters.github import writes
from closeout.adapters.github.open_pulls import PullSummary, survey
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.writes import Posting
from closeout.core.model.errors import CloseoutError
from closeout.views.check import check_name
from closeout.workflows.action import due
from closeout.workflows.action.gate import GateRun

_UNSAVED = "No longer accepted, and the gate could not upload its state. Comment /closeout recheck"


def outdated(remote: Remote, round: GateRun) -> dict[str, str]:
    """The newly accepted subjects that may have changed during the upload, each with the reason."""
    new = [
        judged.glance.subject
        for judged in round.unpublished
        if (name := _earned(round, judged.glance.subject)) and name not in judged.glance.greens
    ]
    try:
        prints = due.fingerprints(remote, survey(remote)) if new else {}
    except CloseoutError as error:
        return dict.fromkeys(new, str(error))
    return {
        subject: "it has changed meanwhile" for subject in new if prints.get(subject) != round.prints[subject]
    }


def unearned(round: GateRun) -> Iterator[tuple[PullSummary, str]]:
    """The success statuses on GitHub, by name, that this run's verdicts no longer support."""
    glances = [judged.glance for judged in round.judged.values()]
    earned = {(glance.head, _earned(round, glance.subject)) for glance in glances}
    for glance in glances:
        for name in glance.greens:
            if (glance.head, name) not in earned and not name.startswith("closeout-observe"):
                yield glance, name


def withdraw(remote: Remote, glance: PullSummary, name: str, repository_url: str) -> None:
    """Sets the status to pending. The comment stays: a new one would cite ledger entries that were lost."""
    posting = Posting(
        name=name,
        subject=glance.subject,
        conclusion=None,
        status="pending",
        title=_UNSAVED,
        summary=_UNSAVED,
        link=None if glance.is_group else f"{repository_url}/{glance.subject}",
    )
    writes.post(remote, glance.head, posting, None)


def _earned(round: GateRun, subject: str) -> str | None:
    verdict = round.verdicts[subject]
    accepted = verdict.decision == "accepted"
    return check_name(verdict.mode, verdict.base, round.survey.default_branch) if accepted else None
