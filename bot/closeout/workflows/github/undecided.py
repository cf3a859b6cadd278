"""Publishing why there is no verdict, so that no check waits unexplained and no old success remains."""

from contextlib import suppress

from msgspec.structs import replace

from closeout.adapters.github import pulls
from closeout.adapters.github.content import RemoteCommits
from closeout.core.decide import undecided
from closeout.core.model.errors import CloseoutError, Unavailable
from closeout.core.model.ledger import Decided, Ledger, Pin, Submission
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.next_steps import NextStep, ask, wait
from closeout.core.model.verdict import Verdict
from closeout.views.check import check
from closeout.workflows.gate.evaluate import now
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.github.publish import Publisher
from closeout.workflows.github.pulls import Evaluated, publish_pull
from closeout.workflows.github.repository import GatedRepository, PublishResult, initial_result


def publish_undecided(
    repository: GatedRepository,
    subject: str,
    cause: CloseoutError,
    *,
    head: str,
    base: str,
    default_branch: str,
) -> PublishResult:
    """For when checking `pull/12` or `group/<sha>` raised `cause`. Raises Unavailable if this fails too.

    The head and branches are the last known. They are used only if GitHub cannot say what they are now.
    """
    seen = None
    if subject.startswith("pull/"):
        with suppress(Unavailable):
            seen = pulls.snapshot(repository.github, int(subject.removeprefix("pull/")))
            head, base = seen.head_checks.position.head, seen.head_checks.position.base
    verdict = undecided(head, base, str(cause), step_after(cause))
    ledger = _note(repository, subject, verdict) if seen is None or seen.pull.open else Ledger()
    pin = ledger.last(Pin)
    policy = _policy(repository, (seen and seen.base_tip) or (pin.commit if pin else None))
    if policy and policy.policy:
        verdict = replace(verdict, mode=policy.policy.mode)
    silent = policy is not None and policy.path is None and not ledger.all(Submission)
    if seen:
        return publish_pull(repository, Evaluated(verdict, ledger, seen, silent=silent))

    result = replace(initial_result(verdict, True, None), blind=True)
    if silent:
        return result
    view = check(verdict, default_branch)
    publisher = Publisher(repository.github, subject, head, {}, blind=True)
    with repository.lock(head):
        publisher.check(view, repository.proof_url(subject))
    return replace(result, check=view.name, written=tuple(publisher.written))


def step_after(cause: CloseoutError, next_try: str = "Closeout to try again") -> NextStep:
    if type(cause) is Unavailable or isinstance(cause, pulls.PullMoved):
        return wait(f"wait for {next_try}, or `/closeout recheck`")
    return ask("maintainer", "repair", "put that right, then `/closeout recheck`")


def _note(repository: GatedRepository, subject: str, verdict: Verdict) -> Ledger:
    """Replaces a stored acceptance with a block. A pull request with the same head would rely on it."""
    store, ledger = repository.ledger(subject), Ledger()
    with suppress(CloseoutError):
        ledger = store.read()
        if (last := ledger.last(Decided)) and last.decision == "accepted":
            key = ledger.next_key(Decided)
            entry = Decided(key=key, at=now(), head=verdict.head, base=verdict.base, decision="blocked")
            store.append([entry], len(ledger.entries))
    return ledger


def _policy(repository: GatedRepository, commit: str | None) -> LoadedPolicy | None:
    with suppress(CloseoutError):
        return resolve_policy(RemoteCommits(repository.github), commit) if commit else None
    return None
