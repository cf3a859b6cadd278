"""A repository's own workflows, and which of their steps run its main tests."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from closeout.formats.github.jobs import Job, find_jobs
from closeout.formats.github.path_filters import item_scope
from closeout.formats.github.workflows import Workflow, read_workflows
from closeout.formats.project.loose import text
from closeout.formats.project.yaml_edit import Document
from closeout.workflows.setup.init.adopt.steps import Step, find_steps
from closeout.workflows.setup.init.adopt.triggers import hears_pushes
from closeout.workflows.setup.init.project import Folder

_SIDE_JOB = re.compile(r"lint|typ(e|ing)|docs?\b|bench|fuzz|miri|msrv|minim|downstream|release|sanit|compat")
_MAIN_JOB = re.compile(r"\btests?\W*(and|&|,|-)|(and|&|,|-)\W*tests?\b")  # As in `lint-and-test`.


@dataclass(frozen=True)
class TeamCi:
    """A repository's own workflows."""

    root: Folder
    base: str
    workflows: Sequence[Workflow]
    sources: Mapping[str, str]  # Their texts as they are stored, by path.

    @cached_property
    def jobs(self) -> list[Job]:
        return find_jobs(self.workflows, self.base)

    @property
    def main_step(self) -> Step | None:
        """The step that runs the tests of a pull request."""
        return next((step for step in self.test_steps() if step.job.chain[0].workflow.reports_on_pulls), None)

    def test_steps(self, named: str | None = None) -> list[Step]:
        """The likeliest to be the project's main tests comes first."""
        return sorted(find_steps(self.jobs, self.root, named), key=rank)

    def main_steps(self, found: Sequence[Step]) -> list[Step]:
        """Where the main tests cannot be adopted, a lint or documentation job must not pass for them."""
        tests = [step for step in found if not is_on_the_side(step)]
        on_pulls = [step for step in tests if is_on_pulls(step)]
        on_pushes = [step for step in tests if hears_pushes(step.job.chain[0].workflow, self.base)]
        return on_pulls or on_pushes or list(found)

    def documents(self) -> dict[str, Document]:
        return {one.path: Document(self.sources[one.path]) for one in self.workflows}

    def edited(self, documents: Mapping[str, Document]) -> "TeamCi":
        sources = {**self.sources, **{path: one.text for path, one in documents.items()}}
        stored = {path: one.encode(errors="surrogateescape") for path, one in sources.items()}
        return replace(self, workflows=read_workflows(stored)[0], sources=sources)


def is_sure(step: Step) -> bool:
    return any(one.is_sure for one in step.tests)


def is_on_the_side(step: Step) -> bool:
    names = (step.job.id, step.job.workflow.path.rpartition("/")[2], text(step.keys.get("name")))
    return any(_SIDE_JOB.search(name.lower()) and not _MAIN_JOB.search(name.lower()) for name in names)


def is_on_pulls(step: Step) -> bool:
    return "pull_request" in step.job.chain[0].workflow.on


def rank(step: Step) -> tuple[object, ...]:
    started = step.job.chain[0].workflow
    return (
        not is_on_pulls(step),
        is_on_the_side(step),
        not is_sure(step),
        bool(item_scope(started)),
        -len(step.legs),
        "test" not in step.job.id.lower(),
        not any(one.suite.reports for one in step.tests),
    )
