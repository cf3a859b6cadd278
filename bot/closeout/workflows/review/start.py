"""Has a reviewer judge the head from evidence alone, and records its answer. It needs no checkout."""

import posixpath
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from msgspec.structs import replace

from closeout.adapters.containers.files import Files, files_from_git
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import commit_tree
from closeout.adapters.reviewers import programs, workspace
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.core import review_plan
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unavailable, Unreadable
from closeout.core.model.issues import criteria_of
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.ledger import Entry, ReviewerRan
from closeout.core.model.records import Recorder
from closeout.core.model.review_records import Identity, ReviewAnswer, ReviewRecord, place
from closeout.core.reviews import brief
from closeout.core.runs import trust
from closeout.formats.review import ANSWER_SCHEMA, Brief, Criterion, masked, read_answer
from closeout.formats.text import decode
from closeout.workflows.gate.evaluate import Gate, load_case, now, retrying, update_ledger

OpenFiles = Callable[[str], AbstractContextManager[Files]]  # By commit.


@dataclass(frozen=True)
class ReviewEnvironment:
    """Where reviews run."""

    gate: Gate
    files: OpenFiles
    recorder: Recorder
    operator: Operator
    cancelled: Event = field(default_factory=Event)


def git_files(git: Git) -> OpenFiles:
    return lambda commit: files_from_git(commit_tree(git, commit), git)


def review(
    env: ReviewEnvironment,
    item: str,
    implementer: Identity | None = None,
    provider: str | None = None,
    dry_run: bool = False,
) -> ReviewRecord:
    """Runs one reviewer: `provider`, or else the first that is independent and set up.

    A reviewer that is not set up, or crashes, gives a record with a `fault`. Raises Refused, and starts
    nothing, if a failed review stands, the skill is missing or no provider is independent.
    """
    gate, implementer = env.gate, implementer or Identity()
    case = current(gate, implementer.provider, save=not dry_run)
    chosen = review_plan.item_named(case, item)
    if not dry_run:
        review_plan.check_open(chosen, case)
        if untrusted := trust.why_untrusted(case, env.recorder, case.facts.head):
            raise Refused(f"this review would not count: it would be {untrusted.message}")
    providers = review_plan.candidates(chosen, case, provider)
    result = _run(env, case, chosen, providers, new_record(case, chosen, implementer))
    if not dry_run:
        store(env, case, result)
    return result


def store(env: ReviewEnvironment, case: Case, record: ReviewRecord) -> None:
    """Appends without reading the pull request again, so that a failure counts even after a push."""
    entry = ReviewerRan(key=record.id, at=now(), review=record, recorder=env.recorder, base=case.facts.base)
    retrying(partial(_append, env.gate, entry))


def current(gate: Gate, implementer: str | None = None, save: bool = True) -> Case:
    """The current case, with `implementer` declared as a provider that worked on the change."""
    if save:
        return update_ledger(gate, lambda case: review_plan.declared(case, implementer))
    case = load_case(gate, gate.store.read())
    if case.facts.unavailable:
        raise Unavailable("; ".join(case.facts.unavailable))
    return case.plus(review_plan.declared(case, implementer))


def new_record(case: Case, item: BaseItem, implementer: Identity) -> ReviewRecord:
    return ReviewRecord(
        id=f"rev_{secrets.token_hex(10)}",
        item=item.id,
        item_digest=case.pinned.item_digests[item.id],
        commit=case.facts.head,
        merge_base=case.facts.merge_base,
        revision=case.revision,
        fail_on=item.fail_on if isinstance(item, ReviewItem) else "P1",
        reviewer=Identity(),
        implementer=implementer,
    )


def flaws_of(answer: ReviewAnswer, gate: Gate, case: Case) -> tuple[str, ...]:
    head, places = case.facts.head, [place(citation) for citation in brief.citations(answer)]
    lines = dict.fromkeys({path for path, _ in places}.intersection(gate.commits.list_files(head)), 0)
    counted = {path for path, line in places if line and path in lines}
    lines |= {path: len(data.splitlines()) for path, data in gate.commits.read_files(head, counted).items()}
    ids = [piece.id for piece in brief.evidence(case)]
    return brief.flaws(answer, criteria_of(case.facts.issues), ids, lines)


def _append(gate: Gate, entry: Entry) -> None:
    gate.store.append([entry], len(gate.store.read().entries))


def _run(
    env: ReviewEnvironment, case: Case, item: ReviewItem, providers: Sequence[str], blank: ReviewRecord
) -> ReviewRecord:
    if item.reviewer and case.facts.stacked:
        fault = "the policy's `reviewer` holds the model's key, so it runs only from the default branch"
        return replace(blank, reviewer=Identity(providers[0]), fault=fault)
    faults = []
    for provider in providers:
        try:
            reviewer = programs.find(env.operator, provider, item.reviewer, env.recorder.kind == "host")
        except Fault as fault:
            faults.append(str(fault))
        else:
            return _ask(
                env, case, item, reviewer, replace(blank, reviewer=Identity(provider, None, blank.id))
            )
    return replace(blank, reviewer=Identity(providers[0]), fault="; or ".join(faults[:2]))


def _ask(
    env: ReviewEnvironment, case: Case, item: ReviewItem, reviewer: programs.Reviewer, blank: ReviewRecord
) -> ReviewRecord:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="closeout-review-"))).resolve()
        files = cache(lambda commit: stack.enter_context(env.files(commit)))
        launch = Launch(env.operator, scratch, scratch / "review", env.cancelled)
        try:
            prepared = _prepare(launch.workspace, env.gate, case, item, files)
        except (Unreadable, OSError) as error:
            return replace(blank, fault=f"the reviewer's copy cannot be made: {error}")
        before = workspace.snapshot(launch.workspace)
        try:
            result = _answered(env, case, blank, reviewer.ask(prepared, launch, files(case.pin.commit)))
        except Fault as fault:
            result = replace(blank, fault=str(fault))
        return replace(result, changed=tuple(workspace.changed_since(before, launch.workspace)[:10]))


def _answered(env: ReviewEnvironment, case: Case, blank: ReviewRecord, reply: ReviewerReply) -> ReviewRecord:
    mask = env.operator.mask
    try:
        answer = read_answer(reply.answer)
    except Unreadable as error:
        return replace(blank, flaws=(mask(str(error)),))
    flaws = tuple(map(mask, flaws_of(answer, env.gate, case)))
    answer = masked(answer, mask)
    reviewer = replace(blank.reviewer, model=reply.model or answer.model)
    return replace(blank, reviewer=reviewer, answer=answer, flaws=flaws)


def _prepare(folder: Path, gate: Gate, case: Case, item: ReviewItem, files: Callable[[str], Files]) -> Brief:
    facts, is_shared = case.facts, item.id in case.pinned.item_imports
    skill = None if is_shared else case.pinned.item_files.get(item.id)
    head, base, start = files(facts.head), files(case.pin.commit), files(facts.merge_base)
    folder.mkdir()
    workspace.copy_head(folder / "head", head, base, skill)

    changed = workspace.changed_paths(start, head)
    diff = workspace.diff(start, head, (p for p in changed if not workspace.is_instruction(p, skill)))
    unseen = sorted(set(facts.changed_paths) - start.tracked.keys() - head.tracked.keys())
    diff += "".join(f"The submodule {path} was changed; its files are not shown.\n" for path in unseen)
    # Changes to agents' instruction files get their own diff, so the reviewer does not obey them.
    apart = workspace.diff(start, head, (p for p in changed if workspace.is_instruction(p, skill)))
    apart_file = workspace.write(folder / "instructions.diff", apart.encode()) if apart else None
    skill_text, skill_folder = _skill(folder / "skill", gate, case, item, base)
    return Brief(
        item=item.id,
        commit=facts.head,
        fail_on=item.fail_on,
        skill=skill_text,
        skill_folder=skill_folder,
        issues=tuple(issue.text for issue in facts.issues),
        criteria=tuple(Criterion(*pair) for pair in criteria_of(facts.issues).items()),
        evidence=tuple(workspace.exhibits(folder / "evidence", brief.evidence(case), gate.blobs)),
        head=str(folder / "head"),
        diff=diff,
        diff_file=str(workspace.write(folder / "change.diff", diff.encode())),
        instructions_diff_file=str(apart_file) if apart_file else None,
        answer_schema=ANSWER_SCHEMA,
    )


def _skill(folder: Path, gate: Gate, case: Case, item: ReviewItem, base: Files) -> tuple[str, str | None]:
    """The text of the item's skill, and where in `folder` its file is, beside those that belong to it."""
    path, pin = case.pinned.item_files.get(item.id), case.pinned.item_imports.get(item.id)
    if path is None:
        return "", None
    if pin is None:
        return decode(base.read(path), path), str(workspace.copy_skill(folder, base, path))
    shared = gate.commits.shared.open(pin.repository, pin.ref, pin.commit)
    parent, _, name = path.rpartition("/")
    for each in shared.list_folder(parent) if parent and name == "SKILL.md" else [name]:
        workspace.write(folder / each, shared.read(posixpath.join(parent, each)) or b"")
    return decode((folder / name).read_bytes(), path), str(folder)
