"""Checking a pull request: evaluate it, then publish the verdict."""

import dataclasses
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from closeout.adapters.github import groups, pulls
from closeout.adapters.github.checks import PublishedCheck
from closeout.adapters.github.client import Missing
from closeout.adapters.github.pulls import HeadChecks, PullSnapshot
from closeout.core.decide import decide, decided, held_back
from closeout.core.model.case import Case
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Account, Pull
from closeout.core.model.ledger import Answer, Decided, Head, Ledger
from closeout.core.model.verdict import Verdict
from closeout.views import comment as comment_view
from closeout.views.check import CheckView, check, check_name
from closeout.workflows.gate.evaluate import Gate, load_case, retrying, save
from closeout.workflows.github.comment_markers import marker_lines
from closeout.workflows.github.publish import Publisher, is_green, names, verdict_comments
from closeout.workflows.github.repository import (
    GatedRepository,
    ImportBundles,
    PublishResult,
    initial_result,
    with_bundles,
)
from closeout.workflows.github.same_work import inheriting

_LINKS_LAG = timedelta(seconds=60)  # GitHub drops an unlinked issue from its list late, with no event.


@dataclass(frozen=True)
class Evaluated:
    """A verdict that is in the ledger, and not yet on GitHub."""

    verdict: Verdict
    ledger: Ledger
    seen: PullSnapshot
    changed: bool = False  # The decision, head or base is not what it last was.
    silent: bool = False  # No policy or submission applies: publish only if a check is expected.
    case: Case | None = None  # None if the facts or the ledger could not be read.


def gate_for(repository: GatedRepository, number: int, senders: tuple[Account, ...] = ()) -> Gate:
    """The permissions and teams of `senders` are read too, though the pull request may not show them."""
    source = repository.pull_source(number, senders=senders)
    return inheriting(repository, repository.gate(f"pull/{number}", source))


def evaluate_pull(
    repository: GatedRepository,
    number: int,
    *,
    fresh: bool = False,
    import_bundles: ImportBundles | None = None,
) -> Evaluated:
    """Decides and stores the verdict, with no write to GitHub. `fresh` bypasses cached permissions.

    Raises Missing if there is no such pull request. For Unavailable and Unreadable, see `undecided`.
    """
    source = repository.pull_source(number, fresh)
    gate = inheriting(repository, repository.gate(f"pull/{number}", source), import_bundles)

    def once() -> Evaluated:
        ledger = gate.store.read()
        case = load_case(gate, ledger)
        head_checks = source.seen.head_checks
        if not head_checks.position.open:
            return Evaluated(decide(case), ledger, source.seen, case=case)
        ledger, case = with_bundles(gate, ledger, case, import_bundles)
        verdict = decide(case)
        published = head_checks.published.get(
            check_name(verdict.mode, verdict.base, head_checks.default_branch)
        )
        if verdict.decision == "accepted" and not verdict.ungated and not is_green(published):
            case = dataclasses.replace(case, facts=source.confirmed(case.facts, case.ledger))
            verdict = decide(case)
        change = decided(case, verdict)
        case = save(gate, ledger, case.plus(change))
        return Evaluated(verdict, case.ledger, source.seen, bool(change), verdict.ungated, case)

    return retrying(once)


def publish_pull(repository: GatedRepository, evaluated: Evaluated) -> PublishResult:
    seen, verdict = evaluated.seen, evaluated.verdict
    number, head = seen.pull.number, verdict.head
    result = replace(initial_result(verdict, seen.pull.open, seen.head_checks.ci), issues=seen.linked.links)
    result = replace(result, parent=seen.head_checks.position.parent)
    if evaluated.case and seen.pull.open and seen.pull.relinked_at:
        settled_at = seen.pull.relinked_at + _LINKS_LAG
        if settled_at > evaluated.case.now:
            result = replace(result, recheck_at=min(settled_at, result.recheck_at or settled_at))
    others = {*seen.head_checks.siblings, *repository.pulls_at(head)} - {number}
    if not seen.pull.open:
        return replace(result, closure=seen.closure, other_pulls=tuple(sorted(others | _heirs(seen.pull))))
    with repository.lock(head):
        result = _publish(repository, evaluated, result, others)
    if evaluated.changed or result.written:
        # Pull requests that share its previous head may have been held back by this one.
        left = [entry.sha for entry in evaluated.ledger.all(Head) if entry.sha != head][-1:]
        others |= {other for sha in left for other in repository.pulls_at(sha) if other != number}
        result = replace(result, other_pulls=tuple(sorted({*others, *result.other_pulls})))
    if seen.queued:
        result = replace(result, other_groups=tuple(groups.holding(repository.github, verdict.base, number)))
    return result


def _heirs(closed: Pull) -> set[int]:
    """Earlier pull requests inherit a request for changes only once the one that it was made on is closed."""
    if not any(review.state in ("CHANGES_REQUESTED", "DISMISSED") for review in closed.reviews):
        return set()
    earlier = (other for other in closed.others if other.open and other.number < closed.number)
    return {other.number for other in earlier if other.same_issue or other.same_branch}


def _publish(
    repository: GatedRepository, evaluated: Evaluated, result: PublishResult, others: set[int]
) -> PublishResult:
    remote, verdict, pull = repository.github, evaluated.verdict, evaluated.seen.pull
    head_checks, subject = evaluated.seen.head_checks, f"pull/{pull.number}"
    name = check_name(verdict.mode, verdict.base, head_checks.default_branch)
    publisher = Publisher(remote, subject, verdict.head, head_checks.published)

    if not evaluated.silent or verdict_comments(remote, pull) or publisher.is_expected(name, verdict.base):
        accepted = verdict.decision == "accepted"
        # Another pull request with this head may have published while this one waited for the lock.
        if others or (accepted and not is_green(head_checks.published.get(name))):
            head_checks = pulls.head_checks(remote, pull.number)
            overtaken = accepted and not _is_accepted(repository, pull.number, verdict.head, verdict.base)
            if overtaken or head_checks.position != evaluated.seen.head_checks.position:
                return replace(result, other_pulls=(pull.number,))
            publisher.published = head_checks.published
        siblings = _siblings(repository, head_checks, others)
        held_by = [
            n for n, base in sorted(siblings.items()) if not _is_accepted(repository, n, verdict.head, base)
        ]
        proof_url = repository.proof_url(subject)
        verdict = held_back(verdict, held_by)
        view = check(verdict, head_checks.default_branch, proof_url)

        former = names(
            {verdict.base, *(h.base for h in evaluated.ledger.all(Head))}, head_checks.default_branch
        )
        supported = names(set(siblings.values()) - {verdict.base}, head_checks.default_branch)
        publisher.retire(former - supported - {name}, name, pull.url)
        # Pull requests with the same head and base share one check. The oldest unaccepted one writes it.
        peers = {number for number, base in siblings.items() if base == verdict.base}
        senior = {number for number in held_by if accepted or number < pull.number}
        leave = _may_keep_peers_check(head_checks.published.get(name), view, peers, senior)
        body = comment_view.comment(verdict, proof_url) + marker_lines(repository, pull, evaluated.ledger)
        _show(publisher, pull, None if leave else view, body, proof_url)
        result = replace(result, verdict=verdict, check=name, green=view.conclusion == "success")

    publisher.answers(pull, evaluated.ledger.all(Answer))
    publisher.finish()
    return replace(result, written=tuple(publisher.written), refusals=tuple(publisher.refusals))


def _show(publisher: Publisher, pull: Pull, view: CheckView | None, body: str, proof_url: str | None) -> None:
    if view is None:
        publisher.comment(pull, body)
        return
    is_status = publisher.remote.identity.app_id is None
    existing = next((comment.url for comment in verdict_comments(publisher.remote, pull)), None)
    # A status links to the comment, so create that first, unless a success must be withdrawn at once.
    if is_status and not existing and not is_green(publisher.published.get(view.name)):
        publisher.check(view, publisher.comment(pull, body) or pull.url)
    else:
        publisher.check(view, (existing if is_status else proof_url) or pull.url)
        publisher.comment(pull, body)


def _siblings(repository: GatedRepository, head_checks: HeadChecks, others: set[int]) -> dict[int, str]:
    """The base of each other open pull request that has this head."""
    siblings = dict(head_checks.siblings)
    for number in others - siblings.keys():
        with suppress(Missing):
            at = pulls.position(repository.github, number)
            if at.open and at.head == head_checks.position.head:
                siblings[number] = at.base
    return siblings


def _is_accepted(repository: GatedRepository, number: int, head: str, base: str) -> bool:
    try:
        last = repository.ledger(f"pull/{number}").read().last(Decided)
    except Unreadable:
        return False
    return last is not None and (last.head, last.base, last.decision) == (head, base, "accepted")


def _may_keep_peers_check(
    published: PublishedCheck | None, view: CheckView, peers: set[int], senior: set[int]
) -> bool:
    """Whether to keep a check written for a peer. Otherwise the two would overwrite each other for ever."""
    if published is None or published.pull not in peers:
        return False
    return view.conclusion == "success" if is_green(published) else published.pull in senior
