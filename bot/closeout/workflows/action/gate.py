"""The gate with no server. It judges what has changed, and publishes only once its state is uploaded."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from closeout.adapters.github.client import WouldWrite
from closeout.adapters.github.open_pulls import OpenPulls, PullSummary
from closeout.adapters.github.pulls import PullMoved
from closeout.adapters.github.remote import Remote
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.audit import standing
from closeout.core.decide import undecided
from closeout.core.model.audit import Standing
from closeout.core.model.case import SETTLING, Case
from closeout.core.model.errors import CloseoutError, Unavailable, Unreadable
from closeout.core.model.ledger import Lost
from closeout.core.model.merge_base import own_commits
from closeout.core.model.verdict import Verdict
from closeout.workflows.action import due, room
from closeout.workflows.action.state import KEPT_CLOSED, GateState, JudgedSubject, verdict_of
from closeout.workflows.bundles.find import awaits_earlier_heads, bundles
from closeout.workflows.bundles.read import Interrupted
from closeout.workflows.gate.evaluate import Gate, now, save
from closeout.workflows.github import comment_markers
from closeout.workflows.github.groups import EvaluatedGroup, evaluate_group, publish_group
from closeout.workflows.github.pulls import Evaluated, evaluate_pull, publish_pull
from closeout.workflows.github.repository import GatedRepository, ImportBundles, PublishResult
from closeout.workflows.github.undecided import publish_undecided, step_after

RESERVE = 100  # Requests of the hour's thousand that are left for recording jobs and other workflows.
_TO_PUBLISH = 4


@dataclass(frozen=True)
class GateFailure:
    cause: CloseoutError


@dataclass(frozen=True)
class Judged:
    summary: PullSummary
    outcome: Evaluated | EvaluatedGroup | GateFailure

    @property
    def verdict(self) -> Verdict:
        if isinstance(self.outcome, GateFailure):
            step = step_after(self.outcome.cause, "the gate's next run")
            return undecided(self.summary.head, self.summary.base, str(self.outcome.cause), step)
        return self.outcome.verdict


@dataclass
class GateRun:
    """One run of the gate, up to the upload."""

    open_pulls: OpenPulls
    fingerprints: dict[str, str]  # By subject.
    judged: dict[str, Judged] = field(default_factory=dict)  # By subject.
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # By subject, after holding back.
    revised: set[str] = field(default_factory=set)  # The subjects whose verdict changed.
    unpublished: list[Judged] = field(default_factory=list)
    deferred: list[str] = field(default_factory=list)  # Subjects left for a later run, for lack of requests.
    paused: bool = False  # GitHub has asked for no more requests.
    changed: bool = False  # The state needs uploading.


def open_repository(remote: Remote, state: GateState, open_pulls: OpenPulls, blobs: Path) -> GatedRepository:
    def pulls_at(head: str) -> list[int]:
        return [
            summary.pulls[0]
            for summary in open_pulls.summaries
            if summary.head == head and not summary.is_group
        ]

    return GatedRepository(
        github=remote, ledger=state.ledger, blobs=BlobFolder(blobs), pulls_at=pulls_at, serverless=True
    )


def judge(
    repository: GatedRepository, state: GateState, open_pulls: OpenPulls, named: Collection[int]
) -> GateRun:
    """Judges the changed subjects and the `named` pull requests. The client must be read-only."""
    gate_run, before = GateRun(open_pulls, due.fingerprints(repository.github, open_pulls)), state.substance()
    _prune(state, open_pulls)
    due.follow_bases(repository.github, open_pulls, state)
    for summary in due.due(open_pulls, gate_run.fingerprints, state, named, now()):
        if not _judge(repository, state, gate_run, summary):
            gate_run.deferred.append(summary.subject)
    _wait_out_first_minute(repository, state, gate_run)

    for judged in gate_run.judged.values():
        published = _is_published(repository, judged, open_pulls.default_branch)
        gate_run.unpublished += [] if published else [judged]
        _remember(state, gate_run, judged, settled=published and _is_final(judged))
    for subject in state.subjects.keys() & gate_run.deferred:
        state.subjects[subject] = replace(state.subjects[subject], fingerprint=None)
    gate_run.verdicts = {
        subject: verdict_of(state.subjects, subject) if subject in state.subjects else judged.verdict
        for subject, judged in gate_run.judged.items()
    }
    gate_run.changed |= state.substance() != before or state.is_ageing(now())
    return gate_run


def publish(repository: GatedRepository, judged: Judged, default_branch: str) -> PublishResult:
    summary, outcome = judged.summary, judged.outcome
    if isinstance(outcome, Evaluated):
        return publish_pull(repository, outcome)
    if isinstance(outcome, EvaluatedGroup):
        return publish_group(repository, outcome)
    where = {"head": summary.head, "base": summary.base, "default_branch": default_branch}
    return publish_undecided(repository, summary.subject, outcome.cause, **where)


def _judge(repository: GatedRepository, state: GateState, gate_run: GateRun, summary: PullSummary) -> bool:
    """Judges one subject into `gate_run`. Returns False if too few requests are left for that."""
    # A success status that may be wrong is urgent, so checking it may use the reserved requests.
    needed = _TO_PUBLISH * (len(gate_run.judged) + 1) + (0 if summary.successes else RESERVE)
    if gate_run.paused or min(repository.github.client.remaining.values(), default=needed) < needed:
        return False
    import_bundles = _bundle_importer(
        repository.github, state, gate_run.open_pulls, RESERVE + _TO_PUBLISH * len(gate_run.judged)
    )
    state.costly.discard(summary.subject)
    outcome: Evaluated | EvaluatedGroup | GateFailure
    try:
        for number in summary.pulls:
            _drop_if_damaged(state, f"pull/{number}")
        with room.within_limit(state, {each.subject for each in gate_run.open_pulls.summaries}):
            if summary.is_group:
                outcome = evaluate_group(
                    repository, summary.head, summary.base, import_bundles=import_bundles
                )
            else:
                outcome = evaluate_pull(repository, summary.pulls[0], import_bundles=import_bundles)
    except CloseoutError as error:
        is_limited = isinstance(error, Unavailable) and bool(error.retry_after)
        if is_limited or isinstance(error, Interrupted):
            state.costly.add(summary.subject)
            gate_run.changed = True  # The cache has what those requests fetched.
        if is_limited:
            gate_run.paused = True
            return False
        outcome = GateFailure(
            Unavailable(str(error)) if isinstance(error, PullMoved | Interrupted) else error
        )
    except Exception as error:  # A fault of ours with one pull request must not strand the others.
        outcome = GateFailure(Unreadable(f"Closeout failed on this: {type(error).__name__}: {error}"))
    gate_run.judged[summary.subject] = Judged(summary, outcome)
    return True


def _remember(state: GateState, gate_run: GateRun, judged: Judged, *, settled: bool) -> None:
    subject = judged.summary.subject
    last = state.subjects.get(subject)
    if last is None and judged.summary.published and isinstance(judged.outcome, GateFailure):
        # Do not store this failure. Our status with no stored state is how the next run detects a lost
        # ledger.
        return
    if last is None or last.verdict != judged.verdict:
        gate_run.revised.add(subject)
    # Upload the new `judged_at`, or every later run would refresh this subject again.
    gate_run.changed |= last is not None and now() - last.judged_at > due.REFRESH_AFTER
    fingerprint = gate_run.fingerprints[subject] if settled else None
    case = None if isinstance(judged.outcome, GateFailure) else judged.outcome.case
    tip, commits = (case.facts.base_tip, own_commits(case.facts)) if case else (None, None)
    gate_run.changed |= settled and last is not None and last.base_tip != tip
    state.subjects[subject] = JudgedSubject(
        verdict=judged.verdict,
        judged_at=now(),
        fingerprint=fingerprint,
        base_tip=tip,
        commits=commits,
        standing=_standing(judged, last.standing if last else None, case),
    )


def _standing(judged: Judged, before: Standing | None, case: Case | None) -> Standing | None:
    """A pull request can be merged between its listing and its evaluation. That verdict is too late."""
    is_closed = isinstance(judged.outcome, Evaluated) and not judged.outcome.seen.pull.open
    if judged.summary.is_group or is_closed:
        return before
    return standing.after(before, judged.verdict, case, now())


def _is_final(judged: Judged) -> bool:
    """Whether everything that can change this verdict would also change the subject's fingerprint."""
    if isinstance(judged.outcome, Evaluated):
        return judged.outcome.case is None or not awaits_earlier_heads(judged.outcome.case)
    return not isinstance(judged.outcome, GateFailure)


def _bundle_importer(remote: Remote, state: GateState, open_pulls: OpenPulls, reserve: int) -> ImportBundles:
    def import_bundles(gate: Gate, case: Case) -> None:
        if pull := case.facts.pull:
            mark = comment_markers.missing_mark(remote, pull, case.ledger)
            if mark is None and _only_the_status_remains(state, open_pulls, pull.number):
                mark = "all"
            if mark and comment_markers.lost_key(mark) not in case.ledger:
                last_comment = max((comment.id for comment in pull.comments), default=0)
                lost = Lost(key=comment_markers.lost_key(mark), at=case.now, last_comment=last_comment)
                case = save(gate, case.ledger, case.plus([lost]))
        bundles(remote, reserve)(gate, case)

    return import_bundles


def _only_the_status_remains(state: GateState, open_pulls: OpenPulls, number: int) -> bool:
    """Whether the ledger is gone though our status is there. Unlike a comment, a status cannot be deleted."""
    return f"pull/{number}" not in state.subjects and any(
        summary.published for summary in open_pulls.summaries if summary.subject == f"pull/{number}"
    )


def _drop_if_damaged(state: GateState, subject: str) -> None:
    """Forgets an unreadable ledger. It then counts as lost, a block that a maintainer can clear."""
    try:
        state.ledger(subject).read()
    except Unreadable:
        state.forget(subject)


def _wait_out_first_minute(repository: GatedRepository, state: GateState, gate_run: GateRun) -> None:
    """Sleeps through a new head's settling time, then judges again. No event would wake the gate for it."""
    waiting = [judged for judged in gate_run.judged.values() if _only_waits(judged)]
    if not waiting:
        return
    until = max(item.until for judged in waiting for item in judged.verdict.blockers if item.until)
    time.sleep(max(0, (until - now()).total_seconds()) + 0.01)
    for judged in waiting:
        _judge(repository, state, gate_run, judged.summary)


def _only_waits(judged: Judged) -> bool:
    outcome = judged.outcome
    if isinstance(outcome, GateFailure):
        return False
    ci = outcome.seen.head_checks.ci if isinstance(outcome, Evaluated) else outcome.case.facts.ci
    running = ci is not None and any(run.state == "pending" for run in ci.runs)  # Its end wakes the gate.
    soon = [item.until is not None and item.until <= now() + SETTLING for item in outcome.verdict.blockers]
    return bool(soon) and all(soon) and not running


def _is_published(repository: GatedRepository, judged: Judged, default_branch: str) -> bool:
    """Whether GitHub already shows the verdict, found by publishing with a client that raises on a write."""
    with suppress(WouldWrite, CloseoutError):
        result = publish(repository, judged, default_branch)
        return judged.summary.is_group or judged.summary.pulls[0] not in result.other_pulls
    return False


def _prune(state: GateState, open_pulls: OpenPulls) -> None:
    state.costly &= {summary.subject for summary in open_pulls.summaries}
    state.forget_unjudged({summary.subject for summary in open_pulls.summaries}, now() - KEPT_CLOSED)
    before = dict(state.subjects)
    for subject in before.keys() - {summary.subject for summary in open_pulls.summaries}:
        closed_at = before[subject].closed_at or now()
        if subject.startswith("group/") or now() - closed_at > KEPT_CLOSED:
            state.forget(subject)
        else:
            state.subjects[subject] = replace(before[subject], closed_at=closed_at, fingerprint=None)
            if before[subject].closed_at is None:
                _wake_heirs(state, before[subject].verdict)


def _wake_heirs(state: GateState, closed: Verdict) -> None:
    """Another pull request for its issue may inherit a request for changes, now that this one is closed."""
    if closed.decision == "accepted":
        return
    for subject, other in state.subjects.items():
        if not set(closed.issues).isdisjoint(other.verdict.issues):
            state.subjects[subject] = replace(other, fingerprint=None)
