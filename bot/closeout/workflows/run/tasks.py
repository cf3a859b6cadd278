"""Which commands to run for a plan, and which may not run."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from closeout.core.kinds.registry import TasksByItem, kind_of, tasks_by_item
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.items import BaseItem, Runnable, SetupStep
from closeout.core.model.policy import Policy
from closeout.core.model.reports import ReportFormat
from closeout.core.model.tasks import PROFILES, Task
from closeout.core.model.wording import code, listing
from closeout.workflows.run.sinks import Plan


@dataclass(frozen=True)
class Selection:
    tasks: Sequence[Task] = ()
    refusals: Sequence[str] = ()
    staged: bool = False  # Whether to stop after the first profile that does not pass.

    @property
    def setup(self) -> list[Task]:
        """The setup steps, which run once on the host, and once in each item's container."""
        return [task for task in self.tasks if task.kind == "setup"]

    @property
    def items(self) -> list[Task]:
        return [task for task in self.tasks if task.kind != "setup"]


def select(
    plan: Plan, names: Sequence[str] = (), part: str | None = None, profile: str | None = None
) -> Selection:
    """Setup, then the named items, or else each of the profile that applies and is not yet proven.

    One refusal stops all the named items. With no names, the other items still run.
    """
    if plan.pinned.errors:
        raise Refused(*(f"the policy is invalid: {error}" for error in plan.pinned.errors))
    policy = plan.pinned.policy or Policy.model_construct()
    steps, commands = policy.setup, tasks_by_item(policy)
    manual = {item.id: item for item in policy.items if kind_of(item).by_hand and item.id in names}
    _check_names(plan, [name for name in names if name not in manual], [*commands, *(s.id for s in steps)])
    if manual:
        return Selection(refusals=list(map(_by_hand, manual.values())))
    proven = {result.id for result in plan.results if result.satisfied}
    items = {id: own for id, own in commands.items() if (id in names if names else id not in proven)}
    if part is not None:
        items = _with_part(items, part, commands, named=bool(names))
    if profile is not None:
        items = _of_profile(items, profile, named=bool(names))
    items = _with_keeps(plan, items, commands, names)

    refusals = {id: reason for id, own in items.items() if (reason := _refusal(plan, id, own[0].part))}
    tasks = [task for id, own in items.items() if id not in refusals for task in own]
    if profile == "all" and refusals:
        last = min(PROFILES.index(items[id][0].profile) for id in refusals)
        tasks = [task for task in tasks if PROFILES.index(task.profile) <= last]
    if (names and refusals) or not (names or tasks):
        return Selection(refusals=list(refusals.values()))
    skipped = {result.id for result in plan.results if result.state == "skipped"}
    if skipped.isdisjoint(names):  # What is asked for in spite of its `paths` may need any step.
        steps = tuple(step for step in steps if step.id not in skipped)
    if stopped := [reason for step in steps if (reason := _refusal(plan, step.id, None))]:
        return Selection(refusals=[*stopped, *refusals.values()])
    return Selection([*map(_of_step, steps), *tasks], list(refusals.values()), staged=profile == "all")


def ordinary(argv: Sequence[str], cwd: str = ".", cucumber: Sequence[str] = ()) -> Selection:
    """The selection for an ordinary command: one that the policy does not list, and that has no setup."""
    if not argv or not argv[0]:
        raise WrongUsage("there is no command after `--`")
    timeout = Runnable.model_fields["timeout_seconds"].default
    reports: dict[str, ReportFormat] = dict.fromkeys(cucumber, "cucumber")
    return Selection(
        [Task(kind="ordinary", argv=tuple(argv), cwd=cwd, timeout_seconds=timeout, reports=reports)]
    )


def _check_names(plan: Plan, names: Sequence[str], valid: list[str]) -> None:
    for name in (name for name in names if name not in valid):
        if plan.pinned.policy and any(
            item.id == name and item.executors for item in plan.pinned.policy.items
        ):
            raise WrongUsage(
                f"{code(name)} is a browser item, and a recording job cannot keep the model's key apart"
                " from the pull request's code. Run it in a checkout, with no `--pr` or `--policy`; on the"
                " App, with a `container`; or on a deployed `url`, from the action's `mode: review`"
            )
        what = "is not a command" if name in plan.pinned.item_digests else "is not an item of the policy"
        if valid:
            raise WrongUsage(f"{code(name)} {what}; these can be run: {listing(valid, 30)}")
        why = "the policy has no commands" if plan.pinned.path else "the base branch has no policy"
        hint = code(f"closeout run -- {shlex.join(names)}")
        raise WrongUsage(f"{code(name)} cannot be run: {why}. To record an ordinary command: {hint}")


def _with_keeps(plan: Plan, items: TasksByItem, commands: TasksByItem, names: Sequence[str]) -> TasksByItem:
    """Folds each `keptTests` item that applies into its command, around whose run its own are made."""
    results = {result.id: result for result in plan.results}
    skipped = {id for id, result in results.items() if result.state == "skipped" and id not in names}
    folded = {own[0].item or id: own for id, own in items.items()}

    def with_keeps(id: str, task: Task) -> Task:
        keeps = [keep for own in commands.values() if own[0].item == id for keep in own[0].keeps]
        keeps = [keep for keep in keeps if keep.item not in skipped]
        known = dict.fromkeys(
            run for keep in keeps if keep.item in results for run in results[keep.item].reusable
        )
        # A command that is wanted itself runs on the head again, whatever it has proven.
        reusable = [run for run in known if run.part == task.part and (run.role != "head" or id not in items)]
        return replace(task, keeps=keeps, reusable=reusable)

    return {id: [with_keeps(id, task) for task in own] for id, own in folded.items()}


def _with_part(items: TasksByItem, part: str, commands: TasksByItem, named: bool) -> TasksByItem:
    parts = {id: [task.part for task in own if task.part] for id, own in commands.items()}
    if named and (other := next((id for id in items if part not in parts[id]), None)):
        raise WrongUsage(
            f"{code(other)} has no part {code(part)}; it has {listing(parts[other], 30) or 'none'}"
        )
    if not any(part in own for own in parts.values()):
        raise WrongUsage(f"no item has the part {code(part)}")
    return {id: [task for task in own if task.part == part] for id, own in items.items() if part in parts[id]}


def _of_profile(items: TasksByItem, profile: str, named: bool) -> TasksByItem:
    profiles = {id: own[0].profile for id, own in items.items()}
    if profile == "all":
        return {id: items[id] for id in sorted(items, key=lambda id: PROFILES.index(profiles[id]))}
    if profile not in PROFILES:
        raise WrongUsage(f"there is no profile {code(profile)}; there are {listing([*PROFILES, 'all'], 4)}")
    if named and (other := next((id for id in items if profiles[id] != profile), None)):
        raise WrongUsage(f"{code(other)} is in the profile {code(profiles[other])}, not {code(profile)}")
    return {id: own for id, own in items.items() if profiles[id] == profile}


def _by_hand(item: BaseItem) -> str:
    hint = f": {' '.join(item.hint.split())}" if item.hint else ""
    return f"{code(item.id)} is checked by hand and signed off by a maintainer, so nothing was run{hint}"


def _refusal(plan: Plan, id: str, part: str | None) -> str | None:
    """Why the item has no attempt left, checked before a slow setup. Admission checks it again."""
    name = code(id)
    result = next((result for result in plan.results if result.id == id), None)
    if result is None or result.attempts is None or result.attempts.limit is None:
        return None
    if result.state == "exhausted":
        return (
            f"{name} {result.message}; stop, and ask a maintainer for {code(result.next or 'feedback', 300)}"
        )
    # On a pull request, the jobs of one workflow attempt share a reservation, which only the App can tell.
    running = result.runs if result.state == "pending" and plan.pull is None and not part else ()
    if running and result.attempts.failed + len(running) >= result.attempts.limit:
        return f"{name} has no attempt free until {code(running[0])} ends"
    return None


def _of_step(step: SetupStep) -> Task:
    return Task(
        kind="setup", item=step.id, argv=step.argv, cwd=step.cwd, timeout_seconds=step.timeout_seconds
    )
