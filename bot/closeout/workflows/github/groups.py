"""Checking a merge group: its members at their own heads, and CI on its commit."""

from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from closeout.adapters.github.groups import GroupSnapshot, GroupSource
from closeout.core.decide import decided, undecided
from closeout.core.merge_queue import Member, decide_group, shares_commits
from closeout.core.model.case import OVERDUE, Case
from closeout.core.model.errors import Unreadable
from closeout.core.model.next_steps import ask
from closeout.core.model.verdict import Verdict
from closeout.views.check import check
from closeout.workflows.gate.evaluate import Gate, load_case, retrying, save
from closeout.workflows.github.publish import Publisher
from closeout.workflows.github.pulls import evaluate_pull
from closeout.workflows.github.repository import (
    GatedRepository,
    ImportBundles,
    PublishResult,
    initial_result,
    with_bundles,
)

_LISTING_LAG = timedelta(seconds=30)


@dataclass(frozen=True)
class EvaluatedGroup:
    """A verdict that is in the ledger, and not yet on GitHub."""

    verdict: Verdict
    case: Case
    seen: GroupSnapshot
    members: list[Member]
    changed: list[int]  # Members whose decision is not what it last was.


def gate_for_group(repository: GatedRepository, head: str, base: str) -> Gate:
    return repository.gate(f"group/{head}", GroupSource(repository.github, head, base, repository.deployment))


def evaluate_group(
    repository: GatedRepository, head: str, base: str, *, import_bundles: ImportBundles | None = None
) -> EvaluatedGroup:
    source = GroupSource(repository.github, head, base, repository.deployment)
    gate = repository.gate(f"group/{head}", source)
    changed: list[int] = []

    def member(number: int, url: str) -> Member:
        try:
            evaluated = evaluate_pull(repository, number, fresh=True, import_bundles=import_bundles)
        except Unreadable as error:
            step = ask("maintainer", "repair", "put that right, then queue it again")
            return Member(number, url, undecided(head, base, str(error), step))
        changed.extend([number] if evaluated.changed else [])
        return Member(number, url, evaluated.verdict, evaluated.case)

    def once() -> EvaluatedGroup:
        ledger = gate.store.read()
        ledger, case = with_bundles(gate, ledger, load_case(gate, ledger), import_bundles)
        members = [member(entry.number, entry.url) for entry in source.seen.members]
        for at, each in enumerate(members):
            if any(shares_commits(each, other) for other in members[:at]):
                members[at] = replace(each, brings=source.brought_by(at))
        verdict = replace(decide_group(case, members), mode=case.mode)
        if members:
            case = save(gate, ledger, case.plus(decided(case, verdict)))
        return EvaluatedGroup(verdict, case, source.seen, members, changed)

    return retrying(once)


def publish_group(repository: GatedRepository, evaluated: EvaluatedGroup) -> PublishResult:
    verdict, case, seen = evaluated.verdict, evaluated.case, evaluated.seen
    subject, merged = f"group/{verdict.head}", case.facts.merge_base == verdict.head
    # A new group can be announced before the queue lists it.
    awaited = not seen.members and not merged and case.until(OVERDUE) is not None
    result = initial_result(verdict, bool(seen.members) or awaited, case.facts.ci)
    result = replace(result, other_pulls=tuple(evaluated.changed))
    if awaited:
        result = replace(result, recheck_at=case.now + _LISTING_LAG)

    proof_url = repository.proof_url(subject)
    view = check(verdict, seen.default_branch, proof_url=proof_url)
    publisher = Publisher(repository.github, subject, verdict.head, seen.published)
    ungated = case.pinned.path is None and all(member.verdict.ungated for member in evaluated.members)
    if merged or (ungated and not publisher.is_expected(view.name, verdict.base)):
        return result
    with repository.lock(verdict.head):
        publisher.check(view, proof_url)
    green = view.conclusion == "success"
    return replace(result, check=view.name, green=green, written=tuple(publisher.written))
