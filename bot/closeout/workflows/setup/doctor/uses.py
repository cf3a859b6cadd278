"""Where a repository's workflows use the Closeout action."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from closeout.core.model.items import CommandItem
from closeout.formats.github import workflows as actions
from closeout.formats.github.expressions import UNKNOWN, ExpressionContext, as_text, bare, holds, resolve
from closeout.formats.github.jobs import ON_PULLS, Job, find_jobs
from closeout.formats.github.workflows import Workflow
from closeout.formats.project.loose import table, text

_OF_A_LEG = ("matrix", "runner")


@dataclass(frozen=True)
class Use:
    """A step that uses the action. For a reusable workflow, `workflow` is its caller, which is what runs."""

    workflow: Workflow
    job: Mapping[str, Any]
    step: Mapping[str, Any]
    permissions: object
    skip_risk: str | None  # Why it might be skipped.
    legs: Sequence[ExpressionContext]

    @property
    def action(self) -> str:
        return text(self.step.get("uses"))

    @property
    def is_off(self) -> bool:
        return "false" in (actions.condition(self.job), actions.condition(self.step))

    @property
    def mode(self) -> str:
        return self.input("mode") or "record"

    def input(self, name: str) -> str:
        return text(table(self.step.get("with")).get(name)).strip()

    def may(self, permission: str, level: str) -> bool:
        """With no `permissions`, the token has the repository's default, which may be almost nothing."""
        granted = {"write-all": "write", "read-all": "read"}.get(text(self.permissions))
        return (granted or table(self.permissions).get(permission)) in (level, "write")

    def records(self, item: CommandItem, part: str, aliases: Sequence[str] = ()) -> bool | None:
        """Whether the step records that item and part (empty for none). None if an expression decides.

        `aliases` are the other items whose name runs it.
        """
        answer: bool | None = False
        for leg in self.legs:
            items, profile, given = (_filled(self.input(name), leg) for name in ("items", "profile", "part"))
            tests = [
                (items, not {item.id, *aliases}.isdisjoint(items.replace(",", " ").split())),
                (profile, profile in (item.profile, "all")),
                (given, given == part),
            ]
            if all(fits for value, fits in tests if value):
                return True
            if all(fits or "${{" in value for value, fits in tests if value):
                answer = None
        return answer


def find_uses(workflows: Sequence[Workflow]) -> list[Use]:
    return [use for job in find_jobs(workflows, "main") for use in _uses(job)]


def _uses(job: Job) -> Iterator[Use]:
    keys = job.workflow.jobs[job.id]
    given = (
        one.workflow.jobs[one.id].get("permissions", one.workflow.permissions) for one in job.chain[::-1]
    )
    permissions = next((one for one in given if one is not None), None)
    skipped = next(filter(None, (one.workflow.job_skip_risk(one.id) for one in job.chain)), None)
    if skipped and not job.condition_that_skips() and _conditions_admit_pulls(job):
        skipped = None
    for step in actions.steps(keys):
        if _is_closeout(text(step.get("uses")), job.workflow):
            # A condition on the leg alone leaves legs out, and never a pull request.
            answers = [holds(step.get("if", True), {key: leg[key] for key in _OF_A_LEG}) for leg in job.legs]
            answers = [_admits_pulls(step) or answer for answer in answers]
            legs = [leg for leg, answer in zip(job.legs, answers, strict=True) if answer is not False]
            condition = "it has a condition" if None in answers or not legs else None
            yield Use(job.chain[0].workflow, keys, step, permissions, skipped or condition, legs or job.legs)


def _conditions_admit_pulls(job: Job) -> bool:
    needed = (one.workflow.jobs.get(id, {}) for one in job.chain for id in one.needed_ids)
    return all(_admits_pulls(keys) for keys in needed if "if" in keys)


def _admits_pulls(keys: Mapping[str, Any]) -> bool:
    return bare(keys.get("if")).startswith(f"{ON_PULLS} ||")


def _is_closeout(action: str, workflow: Workflow) -> bool:
    """Whether the action is a team's copy of Closeout: by its name, or as the last step of a shipped file."""
    name = action.partition("@")[0].lower()
    if "closeout" in name.partition("/")[2]:
        return True
    last = [text(step.get("uses")) for job in workflow.jobs.values() for step in actions.steps(job)[-1:]]
    shipped = re.search(r"/closeout-(record|gate)\.yml$", workflow.path)
    return bool(shipped and action and action in last and not name.startswith("actions/"))


def _filled(value: str, leg: ExpressionContext) -> str:
    """The input as that leg gives it. If only a run can tell, it keeps its expression."""
    filled = resolve(value, leg)
    return value if filled is UNKNOWN else as_text(filled).strip()
