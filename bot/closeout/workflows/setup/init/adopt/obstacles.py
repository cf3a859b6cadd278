"""Why the action cannot safely take a step's place."""

import re
from collections.abc import Iterator
from itertools import chain

from closeout.core.model.wording import code
from closeout.formats.github.expressions import as_text, bare, resolve
from closeout.formats.github.jobs import holds_for_all
from closeout.formats.github.path_filters import unfiltered
from closeout.formats.github.workflows import steps
from closeout.workflows.setup.init.adopt.command import script_of
from closeout.workflows.setup.init.adopt.steps import Step

JOB_TOKEN = re.compile(r"secrets\.GITHUB_TOKEN|github\.token", re.IGNORECASE)
_SHRUG = re.compile(r"\|\| *(true|:|exit 0|echo [^;&\n]*)$", re.MULTILINE)
# The tools that check their workflows against a template name themselves in the first comment.
_GENERATED = re.compile(r"(?:\s*#.*\n)*?\s*#.*\b(template-oss|projen|sbt-github-actions)\b")
_HAS_OUR_TOOLS = re.compile(r"(\S+/)?(python|pypy)(:(?!.*(slim|alpine)).*)?")


class Obstacle(Exception):
    """A change that would clear the way for the action is not safe. The text says why."""


def obstacle(step: Step, base: str) -> str | None:
    return next(chain(_when_it_runs(step, base), _where_it_runs(step), _what_it_does(step)), None)


def _when_it_runs(step: Step, base: str) -> Iterator[str]:
    """A pull request that the step skips would wait for ever. A path filter becomes the item's."""
    job, started = step.job, step.job.chain[0].workflow
    if risk := unfiltered(started).skip_risk(base):
        yield f"its workflow may not record a pull request, since {risk}"
    condition = job.condition_that_skips()
    answers = [holds_for_all(step.keys.get("if", True), leg) for leg in job.legs]
    if (None in answers and job.is_listed) or all(answer is False for answer in answers):
        condition = condition or bare(step.keys["if"])
    if condition:
        yield f"a pull request that does not meet {code(condition, 200)} would never be recorded"
    if not step.legs:
        yield list(step.exceptions.values())[-1]


def _where_it_runs(step: Step) -> Iterator[str]:
    if made := _GENERATED.match(step.job.workflow.source):
        yield f"{made[1]} generates its workflow, and fails on an edit; change that tool's template"
    if step.checkout is None:
        yield "its job does not check out this repository with actions/checkout"
    if "sparse-checkout" in step.checkout_inputs:
        yield "its job checks out only some of the files"
    if "${{" not in (as_text(step.checkout_inputs.get("ref")) or "${{"):
        yield "its job checks out a fixed `ref`"
    if re.match(r"/|\.\.(/|$)", step.directory(step.keys)):
        yield "it runs outside the repository"
    for container in (resolve(step.job.keys.get("container"), leg) for leg in step.legs):
        image = container.get("image") if isinstance(container, dict) else container
        if image and not _HAS_OUR_TOOLS.fullmatch(str(image)):
            yield "its job's container may lack bash, git, or python3 with pip, which the action needs"


def _what_it_does(step: Step) -> Iterator[str]:
    script = script_of(step.keys)
    # An outcome that is only shown in a step's name decides nothing.
    job = str({**step.job.keys, "steps": [{**one, "name": ""} for one in steps(step.job.keys)]})
    if step.shell is None:
        yield "its shell is neither bash nor sh"
    if any(one.command.then == "||" for one in step.tests) and _SHRUG.search(script):
        yield "its script passes even if the tests fail"
    if id := re.escape(as_text(step.keys.get("id"))):
        if re.search(rf"steps\W+{id}\W+outputs", job):
            yield "other steps read its outputs"
        if step.exceptions and re.search(rf"steps\W+{id}\W", job):
            yield "other steps read its outcome, and some legs must keep the old step"
    if isinstance(step.keys.get("env"), str):
        yield "its `env` is an expression"
    if JOB_TOKEN.search(script):
        yield "its command uses the job's token, which recorded commands are not given"
