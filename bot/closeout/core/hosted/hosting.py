"""Hosted runs: which are due, and whose code may run on the App's own machine."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.core.model import changes, next_steps
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.facts import Account, Facts
from closeout.core.model.items import BaseItem, CommandItem, ReviewItem
from closeout.core.model.ledger import Ledger, RunAllowed, RunFinished, RunRequest
from closeout.core.model.next_steps import Action, NextStep, wait
from closeout.core.model.runs import Run
from closeout.core.model.values import Value
from closeout.core.model.verdict import ItemResult
from closeout.core.model.wording import code, listing
from closeout.core.people import acts, roles
from closeout.core.reviews import eligibility
from closeout.core.runs import retries

MOST_CUT_OFF = 3  # The run may itself be what brings the App down.
QUEUED = wait("wait for the hosted run")


class Work(Value, frozen=True):
    """What one hosted run is to prove."""

    head: str
    item: str
    digest: str
    part: str | None = None
    review: bool = False


def due(case: Case, ready: Sequence[ReviewItem] = ()) -> list[Work]:
    """`ready` are the reviews to start unasked."""
    if why_off(case) or why_not_allowed(case):
        return []
    reviews = [
        Work(case.facts.head, item.id, case.pinned.item_digests[item.id], review=True)
        for item in eligibility.items(case)
        if eligibility.provider(case, item) and (item in ready or is_review_wanted_again(case, item))
    ]
    items = [item for item in _items(case) if _has_free_attempt(case, item)]
    return [*(work for item in items for work in _wanted(case, item)), *reviews]


def waiting(case: Case) -> list[str]:
    """The items that will be due once another run has ended."""
    return [item.id for item in _items(case) if _wanted(case, item) and not _has_free_attempt(case, item)]


def is_current(case: Case, work: Work) -> bool:
    """Whether a run that has begun is still of use."""
    is_open = case.facts.pull is not None and case.facts.pull.open
    return is_open and (work.head, work.digest) == (case.facts.head, case.pinned.item_digests.get(work.item))


def request(case: Case, key: str, by: Account, names: Sequence[str], reviews: bool = True) -> RunRequest:
    """With no names, it asks for each container item that applies and has not passed here."""
    if reason := why_off(case):
        raise Refused(reason)
    names = [item_to_run(case, name) for name in names]
    reviewable = eligibility.items(case) if reviews else []
    valid = [item.id for item in (*_items(case), *reviewable)]
    valid += [
        item.id for item in case.policy.items if reviews and item.is_walked_by(case.facts.hosted_reviewers)
    ]
    if unknown := [name for name in names if name not in valid]:
        choice = listing(valid, 20) or "none"
        raise WrongUsage(f"{code(unknown[0])} is not an item that the App can run; valid here: {choice}")
    if reason := why_not_allowed(case):
        raise Refused(f"{reason}, so a maintainer must first send {code(_allow(case).next)}")
    asked = [item for item in reviewable if item.id in names]
    if reasons := [reason for item in asked if (reason := eligibility.why_not(case, item))]:
        raise Refused(*reasons)
    if spent := _exhausted(case, names):
        raise Refused(f"{code(spent)} has no attempts left; stop, and ask a maintainer for feedback")
    return RunRequest(key=key, at=case.now, by=by, head=case.facts.head, items=tuple(names))


def why_off(case: Case) -> str | None:
    facts = case.facts
    if not facts.hosting or facts.pull is None:
        return "hosted runs are off here; push, or use `gh run rerun`, to run a workflow again"
    if "host" not in case.policy.trust:
        return "a hosted run would not count: the policy's `trust` does not list `host`"
    if not facts.pull.open:
        return "the pull request is closed"
    return "; ".join(facts.unavailable) or None


def why_not_allowed(case: Case) -> str | None:
    pull = case.facts.pull
    allowed = (each for each in case.ledger.all(RunAllowed) if acts.covers(case, each))
    if pull is None or any(roles.is_maintainer(case, each.by) for each in allowed):
        return None
    if pull.fork:
        return "the code is from a fork"
    if pull.author is None or not roles.can_write(case, pull.author):
        return "the author has no write access"
    return None


def to_look_up(facts: Facts, ledger: Ledger) -> list[Account]:
    """Those whose permission decides whether the head may run."""
    author = facts.pull.author if facts.pull and not facts.pull.fork else None
    is_asked = facts.hosting or facts.review_workflow
    return [*filter(None, [author]), *_allowers(facts, ledger)] if is_asked else []


def next_step(case: Case, id: str) -> NextStep | None:
    """How the item gets a hosted run. None if it cannot."""
    item = next((item for item in _items(case) if item.id == id), None)
    if item is None or why_off(case):
        return None
    if why_not_allowed(case):
        return _allow(case)
    if spent := _exhausted(case, []):
        return next_steps.command("maintainer", Action("retry", item=spent, comment=True))
    return QUEUED if _wanted(case, item) else _request_step(id)


def review_step(case: Case, item: ReviewItem) -> NextStep | None:
    """How the item gets a hosted review. None if it cannot."""
    if why_off(case) or eligibility.provider(case, item) is None:
        return None
    if why_not_allowed(case):
        return _allow(case)
    if eligibility.was_tried(case, item):
        return _request_step(item.id)
    return wait("wait for the hosted review, which starts once the commands pass")


def explained(case: Case, id: str, result: ItemResult) -> ItemResult:
    """The item's result, or else what its hosted run is waiting for."""
    if result.satisfied or result.state in ("pending", "exhausted") or why_off(case):
        return result
    if any(item.id == id for item in eligibility.items(case)):
        asked = any(work.item == id for work in due(case))
        return _queued(result, "a hosted review is queued or running") if asked else result
    step = next_step(case, id)
    if step == QUEUED:
        return _queued(result, f"a hosted run is queued{' or being set up' if case.policy.setup else ''}")
    if step is None or result.state == "failed" or result.action != step.action:
        return result
    if reason := why_not_allowed(case):
        return replace(result, message=f"its hosted run needs permission: {reason}")
    latest = _runs(case, id)[-1:]
    if any(run.state == "fault" for run in latest):
        then = f"have the App's operator put that right, then `{step.next}`"
        return result.with_step(step.preceded("repair", by="maintainer", text=then))
    if any(_setup_failed(case, run) for run in latest):
        return replace(result, message="it did not run: a setup step failed")
    return result


def _queued(result: ItemResult, message: str) -> ItemResult:
    return replace(result, state="pending", message=message, details=()).with_step(QUEUED)


def _items(case: Case) -> list[CommandItem]:
    return [item for item in case.commands if item.container]


def item_to_run(case: Case, name: str) -> str:
    """The item to run for that name: its own, or the one command whose runs it is judged from."""
    named = [item for item in case.policy.items if item.id == name]
    commands = [command.id for command in _items(case) if any(item.relies_on(command) for item in named)]
    return commands[0] if len(commands) == 1 else name


def _allow(case: Case) -> NextStep:
    return next_steps.command("maintainer", Action("allowRun", commit=case.facts.head, comment=True))


def _request_step(item: str) -> NextStep:
    return next_steps.command("author", Action("run", item=item, comment=True))


def _allowers(facts: Facts, ledger: Ledger) -> list[Account]:
    return [allowed.by for allowed in ledger.all(RunAllowed) if allowed.head == facts.head]


def _exhausted(case: Case, names: Sequence[str]) -> str | None:
    ids = [*(step.id for step in changes.setup_steps(case)), *names]
    return next((id for id in ids if retries.allowance(case, id).exhausted), None)


def _has_free_attempt(case: Case, item: CommandItem) -> bool:
    """If not, it waits for the runs that have reserved the last ones, such as an older head's."""
    ids = [*(step.id for step in changes.setup_steps(case)), item.id]
    return all(
        each.limit is None or each.failed + sum(run.state == "running" for run in each.runs) < each.limit
        for each in (retries.allowance(case, id) for id in ids)
    )


def _wanted(case: Case, item: CommandItem) -> list[Work]:
    if _exhausted(case, [item.id]):
        return []
    runs, digest = _runs(case, item.id), case.pinned.item_digests[item.id]
    parts: Sequence[str | None] = item.parts or [None]
    return [
        Work(case.facts.head, item.id, digest, part)
        for part in parts
        if _is_wanted(case, item, [run for run in runs if run.record.part == part])
    ]


def _is_wanted(case: Case, item: CommandItem, runs: list[Run]) -> bool:
    """A run answers each request that came before it ended."""
    if any(run.state == "running" for run in runs):
        return False
    cut_off = [run for run in runs if _was_cut_off(run)]
    answers = [run for run in runs if _is_answer(case, run)] + cut_off[MOST_CUT_OFF - 1 :]
    applies = changes.why_skipped(case, item) is None
    if applies and not answers:
        return True
    ids, ledger = {run.id for run in answers}, case.ledger
    answered = max((ledger.position(end) for end in ledger.all(RunFinished) if end.id in ids), default=-1)
    unproven = applies and runs[-1].state != "passed"
    return any(item.id in asked.items if asked.items else unproven for asked in _requests(case, answered))


def is_review_wanted_again(case: Case, item: BaseItem) -> bool:
    records = eligibility.records(case, item)
    last, cut_off = records[-1] if records else None, [ran for ran in records if ran.review.cut_off]
    if last in cut_off and len(cut_off) < MOST_CUT_OFF:
        return True
    return any(item.id in asked.items for asked in _requests(case, case.ledger.position(last)))


def _requests(case: Case, after: int) -> list[RunRequest]:
    on_head = [asked for asked in case.ledger.all(RunRequest) if asked.head == case.facts.head]
    return [asked for asked in on_head if case.ledger.position(asked) > after]


def _is_answer(case: Case, run: Run) -> bool:
    """A run that was interrupted, or compared with an older merge base, is started again.

    Any other end stands until someone asks.
    """
    if run.record.merge_base not in (None, case.facts.merge_base):
        return False
    return _setup_failed(case, run) if run.state == "cancelled" else not _was_cut_off(run)


def _runs(case: Case, id: str) -> list[Run]:
    """The item's hosted runs that are not stale. Each ends as its last part does, such as a kept run."""
    here = (id, case.facts.head, case.pinned.item_digests[id])
    by_job = {
        run.record.job: run
        for run in case.all_runs
        if run.recorder.kind == "host" and case.carries(run.record.revision)
        if (run.record.item, run.record.commit, run.record.item_digest) == here
    }
    return list(by_job.values())


def _was_cut_off(run: Run) -> bool:
    return run.record.outcome is not None and run.record.outcome.cut_off


def _setup_failed(case: Case, run: Run) -> bool:
    """The setup steps of a hosted run have its ID as their job."""
    steps = (step for step in case.all_runs if step.record.job == run.id and step.recorder == run.recorder)
    return run.state == "cancelled" and any(step.state == "failed" for step in steps)
