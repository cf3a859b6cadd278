"""The verdict on a merge group: its members at their own heads, and CI on the group's commit."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from closeout.core import decide
from closeout.core.kinds.command import ordinary
from closeout.core.kinds.command import results as command
from closeout.core.kinds.command.results import failed_setup, skipped_setup
from closeout.core.kinds.registry import kind_of
from closeout.core.model import changes
from closeout.core.model.case import SETTLING, Case
from closeout.core.model.next_steps import ask, wait
from closeout.core.model.values import Value
from closeout.core.model.verdict import Detail, ItemResult, Verdict, blocker, passed, waived
from closeout.core.model.wording import code, listing, short
from closeout.core.people import approvals


class Member(Value, frozen=True):
    number: int
    url: str
    verdict: Verdict
    case: Case | None = None  # None if its facts could not be read.
    # The paths that its entry changes on top of the one ahead, if known.
    brings: tuple[str, ...] | None = None


def decide_group(case: Case, members: Sequence[Member]) -> Verdict:
    """The case is the group commit's own, with its own ledger, so its runs spend no member's attempts."""
    if case.facts.unavailable:
        return decide.decide(case)
    if not members:
        reason = "GitHub does not list this group in the merge queue"
        return decide.undecided(
            case.facts.head, case.facts.base, reason, ask("author", "requeue", "queue it again")
        )
    results = [
        replace(
            _undoing(case, member, members[:at]) or _member(member), id=f"#{member.number}", kind="member"
        )
        for at, member in enumerate(members)
    ]
    # What an admin waived on every member, such as a broken policy on its fix, cannot block them here.
    for result in _of_commit(case):
        is_excused = not result.satisfied and all(_excuses(member, result.id) for member in members)
        results.append(waived(result, "waived on every member") if is_excused else result)
    return replace(decide.conclude(case, results), notices=())


def _excuses(member: Member, item: str) -> bool:
    """An override counts though the item passed on the member: a check may fail only in the queue."""
    is_waived = any((each.id, each.state) == (item, "waived") for each in member.verdict.items)
    return is_waived or bool(member.case and member.verdict.policy and approvals.overrides(member.case, item))


def shares_commits(member: Member, other: Member) -> bool:
    if member.case is None or other.case is None:
        return False
    own = {commit.sha for commit in member.case.facts.commits}
    return any(commit.sha in own for commit in other.case.facts.commits)


def _undoing(case: Case, member: Member, ahead: Sequence[Member]) -> ItemResult | None:
    """A member that holds another's commits can revert a file of theirs, which its own diff does not show."""
    for other in ahead:
        if undone := _undone(case, member, other):
            name = code(f"#{other.number}")
            message = f"it undoes what {name} does to {listing(undone)}, and was not judged for that"
            step = ask("author", "requeue", f"queue it again once {name} has merged")
            return blocker("failed", message, step, [Detail("the pull request", member.url)])
    return None


def _undone(case: Case, member: Member, other: Member) -> list[str]:
    if not (member.case and other.case and shares_commits(member, other)):
        return []
    shown, merged = set(member.case.facts.changed_paths), set(case.facts.changed_paths)
    # An edit of a file that the other renames lands under the new name.
    shown |= merged & {change.path for change in other.case.facts.changes if change.previous in shown}
    unseen = [path for path in other.case.facts.changed_paths if path not in shown]
    if member.brings is None:  # Then only a file that is undone whole can be told.
        return [path for path in unseen if path not in merged]
    return [path for path in unseen if path in member.brings]


def _member(member: Member) -> ItemResult:
    verdict = member.verdict
    if verdict.decision == "accepted":
        return passed(f"accepted at {short(verdict.head)}")
    main = verdict.blockers[0]
    message = f"{code(main.id)} is {main.state}: {main.message}"

    # The queue waits for a pending group, so one that needs a person fails and makes way.
    waiting = all(item.who == "ci" for item in verdict.blockers)
    return blocker(
        "pending" if waiting else "failed", message, main.step, [Detail("the pull request", member.url)]
    )


def _of_commit(case: Case) -> Iterator[ItemResult]:
    if case.pinned.errors:
        yield decide.invalid_policy(case)
        return
    yield from (decide.judge(item, case) for item in case.policy.items if kind_of(item).in_merge_queue)
    # A fault that names no job was written for every item, and is written again if the next attempt has it.
    recorded = {
        run.record.item
        for run in case.runs
        if run.state != "fault" or run.record.job or command.is_gap(case, run)
    }
    for item in case.commands:
        if item.id in recorded:
            yield replace(command.judge(item, case), id=item.id, kind=item.kind)
    # A job that has a server learns from these rows what to leave out.
    for each in case.policy.items:
        if kind_of(each).tasks and each.id not in recorded and changes.why_skipped(case, each):
            yield decide.judge(each, case)
    yield from skipped_setup(case)
    yield from failed_setup(case)
    if not case.commands and (submitted := ordinary.judge(case)):
        yield replace(submitted, id=case.built_in("commands"), kind="commands")

    going = case.facts.ci and any(run.state == "pending" for run in case.facts.ci.runs)
    if case.commands and (going or case.until(SETTLING)):
        step = wait("wait for the group's workflows", case.until(SETTLING))
        result = blocker("pending", "a workflow may yet record a command on this commit", step)
        yield replace(result, id="closeout/workflows", kind="ci")
