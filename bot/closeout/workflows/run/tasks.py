"""Which commands to run for a plan, and which may not run."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.policy import CommandItem, Container, ManualItem, Runnable, SetupStep
from closeout.core.model.records import ReportFormat
from closeout.core.model.wording import code, listing
from closeout.workflows.run.sinks import Plan

PROFILES = ("unit", "integration", "e2e")


@dataclass(frozen=True, kw_only=True)
class Task:
    """One command to record. Its folder and patterns start at the repository's root."""

    kind: Literal["setup", "item", "ordinary"]
    argv: tuple[str, ...]
    cwd: str
    timeout_seconds: int
    item: str | None = None
    part: str | None = None
    reports: Mapping[str, ReportFormat] = field(default_factory=dict)
    captures: Sequence[str] = ()
    profile: str = PROFILES[0]
    requires: Sequence[str] = ()
    container: Container | None = None
    red_tests: Sequence[str] = ()
    partial: str | None = None
    id: str | None = None  # For a caller who must name the run before it starts.

    @property
    def variables(self) -> Mapping[str, str]:
        return {"CLOSEOUT_PART": self.part} if self.part else {}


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
    policy = plan.pinned.policy
    steps, everything = (policy.setup, policy.items) if policy else ((), ())
    commands = [item for item in everything if isinstance(item, CommandItem)]
    manual = {item.id: item for item in everything if isinstance(item, ManualItem) and item.id in names}
    _check_names(
        plan,
        [name for name in names if name not in manual],
        [*(i.id for i in commands), *(s.id for s in steps)],
    )
    if manual:
        return Selection(refusals=list(map(_by_hand, manual.values())))
    proven = {result.id for result in plan.results if result.satisfied}
    items = [item for item in commands if (item.id in names if names else item.id not in proven)]
    if part is not None:
        items = _with_part(items, part, commands, named=bool(names))
    if profile is not None:
        items = _of_profile(items, profile, named=bool(names))

    refusals = {item.id: reason for item in items if (reason := _refusal(plan, item))}
    if profile == "all" and (refused := next((item for item in items if item.id in refusals), None)):
        items = [item for item in items if PROFILES.index(item.profile) <= PROFILES.index(refused.profile)]
    tasks = [task for item in items if item.id not in refusals for task in _of_item(item, part)]
    if (names and refusals) or not (names or tasks):
        return Selection(refusals=list(refusals.values()))
    if stopped := [reason for step in steps if (reason := _refusal(plan, step))]:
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
        what = "is not a command" if name in plan.pinned.item_digests else "is not an item of the policy"
        if valid:
            raise WrongUsage(f"{code(name)} {what}; these can be run: {listing(valid, 30)}")
        why = "the policy has no commands" if plan.pinned.path else "the base branch has no policy"
        hint = code(f"closeout run -- {shlex.join(names)}")
        raise WrongUsage(f"{code(name)} cannot be run: {why}. To record an ordinary command: {hint}")


def _with_part(
    items: list[CommandItem], part: str, commands: list[CommandItem], named: bool
) -> list[CommandItem]:
    if named and (other := next((item for item in items if part not in item.parts), None)):
        raise WrongUsage(
            f"{code(other.id)} has no part {code(part)}; it has {listing(other.parts, 30) or 'none'}"
        )
    if not any(part in item.parts for item in commands):
        raise WrongUsage(f"no item has the part {code(part)}")
    return [item for item in items if part in item.parts]


def _of_profile(items: list[CommandItem], profile: str, named: bool) -> list[CommandItem]:
    if profile == "all":
        return sorted(items, key=lambda item: PROFILES.index(item.profile))
    if profile not in PROFILES:
        raise WrongUsage(f"there is no profile {code(profile)}; there are {listing([*PROFILES, 'all'], 4)}")
    if named and (other := next((item for item in items if item.profile != profile), None)):
        raise WrongUsage(f"{code(other.id)} is in the profile {code(other.profile)}, not {code(profile)}")
    return [item for item in items if item.profile == profile]


def _by_hand(item: ManualItem) -> str:
    hint = f": {' '.join(item.hint.split())}" if item.hint else ""
    return f"{code(item.id)} is checked by hand and signed off by a maintainer, so nothing was run{hint}"


def _refusal(plan: Plan, runnable: CommandItem | SetupStep) -> str | None:
    """Why the item has no attempt left, checked before a slow setup. Admission checks it again."""
    name = code(runnable.id)
    result = next((result for result in plan.results if result.id == runnable.id), None)
    if result is None or result.attempts is None or result.attempts.limit is None:
        return None
    if result.state == "exhausted":
        return (
            f"{name} {result.message}; stop, and ask a maintainer for {code(result.next or 'feedback', 300)}"
        )
    # On a pull request, the jobs of one workflow attempt share a reservation, which only the App can tell.
    running = result.runs if result.state == "pending" and plan.pull is None and not _parts(runnable) else ()
    if running and result.attempts.failed + len(running) >= result.attempts.limit:
        return f"{name} has no attempt free until {code(running[0])} ends"
    return None


def _parts(runnable: CommandItem | SetupStep) -> tuple[str, ...]:
    return runnable.parts if isinstance(runnable, CommandItem) else ()


def _of_step(step: SetupStep) -> Task:
    return Task(
        kind="setup", item=step.id, argv=step.argv, cwd=step.cwd, timeout_seconds=step.timeout_seconds
    )


def _of_item(item: CommandItem, only: str | None) -> Iterator[Task]:
    parts: Sequence[str | None] = [only] if only else item.parts or [None]
    reports: dict[str, ReportFormat] = dict.fromkeys(item.reports.cucumber, "cucumber")
    reports.update(dict.fromkeys(item.reports.junit, "junit"))
    for part in parts:
        yield Task(
            kind="item",
            item=item.id,
            part=part,
            argv=item.argv,
            cwd=item.cwd,
            timeout_seconds=item.timeout_seconds,
            reports=reports,
            captures=item.captures,
            profile=item.profile,
            requires=item.requires,
            container=item.container,
            red_tests=item.red_green.tests if item.red_green else (),
        )
