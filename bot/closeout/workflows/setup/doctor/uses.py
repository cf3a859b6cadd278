"""Where a repository's workflows use the Closeout action."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from closeout.core.model.policy import CommandItem
from closeout.formats.github import workflows as actions
from closeout.formats.github.workflows import EXPRESSION, Workflow
from closeout.formats.loose import table, text, texts

_MOST_LEGS = 256  # GitHub's limit for a matrix.


@dataclass(frozen=True)
class Use:
    """A step that uses the action. For a reusable workflow, `workflow` is its caller, which is what runs."""

    workflow: Workflow
    job: Mapping[str, Any]
    step: Mapping[str, Any]
    permissions: object
    skip_risk: str | None  # Why it might be skipped.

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
        for leg in _legs(table(self.job, "strategy").get("matrix")):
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
    return [
        use
        for workflow in workflows
        if set(workflow.on) != {"workflow_call"}
        for use in _uses([workflow], workflows, None, None)
    ]


def _uses(
    chain: list[Workflow], workflows: Sequence[Workflow], inherited: object, skip_risk: str | None
) -> Iterator[Use]:
    workflow = chain[-1]
    for id, job in workflow.jobs.items():
        permissions = job.get(
            "permissions", inherited if workflow.permissions is None else workflow.permissions
        )
        skipped = skip_risk or workflow.job_skip_risk(id)
        if (inner := actions.called(job, workflows)) and inner not in chain:
            yield from _uses([*chain, inner], workflows, permissions, skipped)
        for step in actions.steps(job):
            if _is_closeout(text(step.get("uses")), workflow):
                condition = "it has a condition" if "if" in step else None
                yield Use(chain[0], job, step, permissions, skipped or condition)


def _is_closeout(action: str, workflow: Workflow) -> bool:
    """Whether the action is a team's copy of Closeout: by its name, or as the last step of a shipped file."""
    name = action.partition("@")[0].lower()
    if "closeout" in name.partition("/")[2]:
        return True
    last = [text(step.get("uses")) for job in workflow.jobs.values() for step in actions.steps(job)[-1:]]
    shipped = re.search(r"/closeout-(record|gate)\.yml$", workflow.path)
    return bool(shipped and action and action in last and not name.startswith("actions/"))


def _legs(matrix: object) -> list[dict[str, str]]:
    """The matrix's combinations, roughly: `include` adds new ones here, and never extends one."""
    lists = {key: values for key, values in table(matrix).items() if isinstance(values, list)}
    included, excluded = ([table(one) for one in lists.pop(key, [])] for key in ("include", "exclude"))
    combinations = itertools.product(*map(texts, lists.values())) if lists else iter(())
    legs = [dict(zip(lists, values, strict=True)) for values in itertools.islice(combinations, _MOST_LEGS)]
    legs = [leg for leg in legs if not any(one.items() <= leg.items() for one in excluded)]
    return legs + included or [{}]


def _filled(value: str, leg: Mapping[str, str]) -> str:
    return EXPRESSION.sub(lambda found: text(leg.get(found[1].removeprefix("matrix."))) or found[0], value)
