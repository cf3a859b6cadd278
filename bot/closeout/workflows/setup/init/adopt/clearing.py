"""Changes to a team's workflows that clear the way for a step that cannot be adopted as it stands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from closeout.formats.project.yaml_edit import UnsafeEdit
from closeout.workflows.setup.init.adopt import composite, conditions, triggers
from closeout.workflows.setup.init.adopt.obstacles import Obstacle
from closeout.workflows.setup.init.adopt.team_ci import TeamCi

_MOST_TRIES = 8


class Cleared(NamedTuple):
    ci: TeamCi
    notes: Sequence[str]


def attempts(ci: TeamCi, named: str | None) -> Iterator[Cleared | str]:
    """The workflows with the way cleared for one step after another, or else why that is not safe."""
    yield from _with_every_pull(Cleared(ci, []), named)
    for job, index in composite.testing_actions(ci.root, ci.jobs, named):
        documents = ci.documents()
        try:
            note = composite.copy_in(documents, ci.root, job, index)
        except Obstacle as why:
            yield str(why)
        except UnsafeEdit:
            continue
        else:
            yield (copied := Cleared(ci.edited(documents), [note]))
            yield from _with_every_pull(copied, named)


def _with_every_pull(so_far: Cleared, named: str | None) -> Iterator[Cleared | str]:
    ci = so_far.ci
    for step in ci.main_steps(ci.test_steps(named))[:_MOST_TRIES]:
        documents = ci.documents()
        try:
            notes = [
                *triggers.start_on_pulls(documents, step, ci.jobs, ci.base),
                *conditions.run_for_every_pull(documents, step, ci.jobs),
            ]
        except Obstacle as why:
            yield f"{step.label} was not adopted: {why}"
        except UnsafeEdit:
            continue
        else:
            if notes:
                yield Cleared(ci.edited(documents), [*so_far.notes, *notes])
