"""Makes tests that a filter or a check for duplicate runs can skip run for every pull request.

A pull request that is never recorded would wait for ever.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from closeout.core.model.wording import code
from closeout.formats.github.expressions import bare, holds
from closeout.formats.github.jobs import ON_PULLS, Job, as_a_fork, holds_for_all
from closeout.formats.github.workflows import steps
from closeout.formats.project.yaml_edit import Document
from closeout.workflows.setup.init.adopt import publishing
from closeout.workflows.setup.init.adopt.obstacles import Obstacle
from closeout.workflows.setup.init.adopt.steps import Step
from closeout.workflows.setup.init.adopt.triggers import hears_topics

_OUTPUT = re.compile(r"(?:needs|steps)\.[\w-]+\.outputs\.[\w-]+")
_FILTERS_PATHS = re.compile(r"paths-filter|changed-files|git diff")
_NO_TOPIC_PUSH = (
    "github.event_name != 'push' || github.ref_type == 'tag'"
    " || github.ref_name == github.event.repository.default_branch"
)


def run_for_every_pull(documents: Mapping[str, Document], step: Step, jobs: Sequence[Job]) -> Iterator[str]:
    """Edits the documents, and yields what the user must know of that."""
    needed = step.job.prerequisites(jobs)
    skipping = {bare(job.keys["if"]) for job in needed if _is_a_saving(job, job.keys.get("if", True))}
    # A check for duplicates leaves a branch's tests to its push, which would now repeat them.
    repeats = hears_topics(step.job.chain[0].workflow) and not any(
        _FILTERS_PATHS.search(str(job.keys)) for job in needed if job is not step.job
    )
    # Jobs that follow the tests would otherwise be skipped on both events.
    later = [job for job in jobs if repeats and any(one is step.job for one in job.prerequisites(jobs)[1:])]
    for job in (*needed, *later):
        if (condition := bare(job.keys.get("if", True))) not in skipping:
            continue
        if publishing.job_publishes(step.root, job, jobs) or "environment" in job.keys:
            raise Obstacle(f"without {code(condition, 200)}, the job {code(job.id)} might publish")
        if any(output in str(job.keys.get("strategy")) for output in _OUTPUT.findall(condition)):
            raise Obstacle(f"without {code(condition, 200)}, the matrix of {code(job.id)} might be empty")
        moved = repeats and job is step.job
        _widen(documents[job.workflow.path], ["jobs", job.id], _NO_TOPIC_PUSH if moved else "")
        instead = ", and no longer for pushes to other branches than the default" if moved else ""
        yield f"The job {code(job.id)} now runs for every pull request{instead}."

    if _is_a_saving(step.job, own := step.keys.get("if", True)):
        outputs = set(_OUTPUT.findall(bare(own)))
        for index, keys in enumerate(steps(step.job.keys)[: step.index + 1]):
            condition = bare(keys.get("if", True))
            if condition == bare(own) and not publishing.step_publishes(step.root, step.job, keys):
                _widen(documents[step.job.workflow.path], ["jobs", step.job.id, "steps", index])
            elif not outputs.isdisjoint(_OUTPUT.findall(condition)):
                raise Obstacle(f"an earlier step of its job also depends on {code(min(outputs), 200)}")
        yield f"The tests now run for every pull request, whatever {code(bare(own), 200)} is."


def _is_a_saving(job: Job, condition: object) -> bool:
    """Whether it only saves runs: an output decides, or a branch's pull request is left to its push."""
    if all(holds_for_all(condition, leg) is not None for leg in job.legs):
        return False
    if re.search(r"\b(matrix|inputs|runner)\.", bare(condition)):  # It also chooses legs.
        return False
    is_for_forks = all(holds(condition, as_a_fork(leg)) for leg in job.legs)
    return bool(_OUTPUT.search(bare(condition))) or (is_for_forks and hears_topics(job.chain[0].workflow))


def _widen(document: Document, place: Sequence[str | int], otherwise_also: str = "") -> None:
    old = " ".join(bare(document.get(place)["if"]).split())
    document.put(
        place, "if", f"{ON_PULLS} || ({old})" + (f" && ({otherwise_also})" if otherwise_also else "")
    )
