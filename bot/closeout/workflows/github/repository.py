"""A repository as the gate works on it, and the result of publishing a verdict there."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.issues import Link
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.source import Deployment, PullSource
from closeout.adapters.ports import LedgerStore, Source
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.audit import Closure
from closeout.core.model.case import Case
from closeout.core.model.checks import standing_checks
from closeout.core.model.facts import Account, Ci, Facts
from closeout.core.model.ledger import Ledger
from closeout.core.model.values import Value
from closeout.core.model.verdict import Verdict
from closeout.workflows.gate.evaluate import Gate, load_case, save
from closeout.workflows.gate.policies import live_and_held

# Adds runs to the ledger between observing and deciding. The gate that it gets reuses the gathered facts.
ImportBundles = Callable[[Gate, Case], None]


@dataclass(frozen=True, kw_only=True)
class GatedRepository:
    """A repository's client, ledgers and blobs, for one job. A subject is `pull/12` or `group/<sha>`."""

    github: Remote
    ledger: Callable[[str], LedgerStore]  # By subject.
    blobs: Blobs
    lock: Callable[[str], AbstractContextManager[object]] = nullcontext  # By head commit.
    # The open pull requests last seen with a head. GitHub's own list misses those from forks.
    pulls_at: Callable[[str], Iterable[int]] = lambda _: ()
    proof_url: Callable[[str], str | None] = lambda _: None  # By subject.
    server: str | None = None
    hosting: bool = False
    hosted_reviewers: tuple[str, ...] = ()
    serverless: bool = False

    @property
    def deployment(self) -> Deployment:
        return Deployment(self.server, self.hosting, self.serverless, self.hosted_reviewers)

    def pull_source(self, number: int, fresh: bool = False, senders: tuple[Account, ...] = ()) -> PullSource:
        policies = partial(live_and_held, RemoteCommits(self.github))
        return PullSource(self.github, number, self.deployment, policies, fresh, senders)

    def gate(self, subject: str, source: Source) -> Gate:
        return Gate(source, RemoteCommits(self.github), self.ledger(subject), self.blobs)


class PublishResult(Value, frozen=True, kw_only=True):
    """What was published, with enough detail to route and filter later events without a request."""

    verdict: Verdict
    head: str
    base: str
    open: bool
    blind: bool = False  # GitHub could not be read, so `open`, the head and the base are only the last known.
    closure: Closure | None = None  # Of a pull request that is merged or closed.
    parent: str | None = None  # In a stack, the branch below.
    check: str | None = None  # The published check's name. None if no check was published.
    green: bool = False  # False even when accepted, if another pull request with this head blocks.
    written: tuple[str, ...] = ()  # Each of `check`, `comment`, `duplicate`, `reply` and `reaction`.
    refusals: tuple[str, ...] = ()  # Writes to the conversation that GitHub turned down.
    issues: tuple[Link, ...] = ()
    ci_unfinished: bool = False  # A check or a workflow run of the head has yet to end.
    recheck_at: datetime | None = None  # When time alone may change the verdict.
    other_pulls: tuple[int, ...] = ()  # To evaluate again. Includes this one, if it changed meanwhile.
    other_groups: tuple[str, ...] = ()  # The heads of merge groups to evaluate again, on the same base.


def initial_result(verdict: Verdict, is_open: bool, ci: Ci | None) -> PublishResult:
    """The part of the result that is known before publishing."""
    ci = ci or Ci()
    states = [*(check.state for check in standing_checks(ci)), *(run.state for run in ci.runs)]
    return PublishResult(
        verdict=verdict,
        head=verdict.head,
        base=verdict.base,
        open=is_open,
        ci_unfinished=any(state in ("pending", "awaiting_approval") for state in states),
        recheck_at=verdict.recheck_at if is_open else None,
    )


def with_bundles(
    gate: Gate, read: Ledger, case: Case, import_bundles: ImportBundles | None
) -> tuple[Ledger, Case]:
    """The stored ledger and the case, after importing any new bundles."""
    if import_bundles is None or case.facts.unavailable:
        return read, case
    gate = replace(gate, source=GatheredFacts(case.facts))
    import_bundles(gate, save(gate, read, case))
    ledger = gate.store.read()
    return ledger, load_case(gate, ledger)


@dataclass(frozen=True)
class GatheredFacts:
    """A source that repeats facts already read, with no request."""

    facts: Facts

    def gather(self, ledger: Ledger) -> Facts:
        return self.facts
