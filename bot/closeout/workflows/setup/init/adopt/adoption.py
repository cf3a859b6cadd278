"""Chooses the steps to adopt, and gives their items and the changed workflows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from functools import cached_property

from closeout.core.model.wording import code
from closeout.formats.github.expressions import as_text, resolve
from closeout.formats.github.jobs import Job, find_jobs
from closeout.formats.github.path_filters import item_scope
from closeout.formats.github.workflows import Workflow
from closeout.formats.project.loose import text
from closeout.formats.project.yaml_edit import Document, UnsafeEdit, YamlValue
from closeout.workflows.setup.init.adopt import file_checks
from closeout.workflows.setup.init.adopt.command import item_command, script_of
from closeout.workflows.setup.init.adopt.edits import HEAD, Replacement, edit
from closeout.workflows.setup.init.adopt.fresh_checkout import lacking
from closeout.workflows.setup.init.adopt.obstacles import JOB_TOKEN, obstacle
from closeout.workflows.setup.init.adopt.steps import Step, find_steps, part_expression, part_name
from closeout.workflows.setup.init.adopt.wrappers import inside
from closeout.workflows.setup.init.policy_text import new_id
from closeout.workflows.setup.init.project import Folder, Suite

_JOB_MINUTES = 360  # GitHub's limit for a job that sets none.
_CANCELLING = (
    'concurrency: {group: "${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}",'
    " cancel-in-progress: true}"
)
_SIDE_JOB = re.compile(r"lint|typ(e|ing)|docs?\b|bench|fuzz|miri|msrv|minim|downstream|release|sanit|compat")
_MAIN_JOB = re.compile(r"\btests?\W*(and|&|,|-)|(and|&|,|-)\W*tests?\b")  # As in `lint-and-test`.


@dataclass(frozen=True, kw_only=True)
class Adoption:
    suites: Sequence[Suite] = ()
    steps: Sequence[Step] = ()
    before: Mapping[str, str] = field(default_factory=dict)  # The files' texts, by path.
    edited: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    refusal: str | None = None  # Why no workflow is changed.
    paste: str = ""  # With a refusal, the lines to add by hand.

    @property
    def diff(self) -> str:
        lines = (
            line
            for path, after in self.edited.items()
            for line in unified_diff(
                self.before[path].splitlines(), after.splitlines(), f"a/{path}", f"b/{path}", lineterm=""
            )
        )
        return "\n".join(lines)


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
        return sorted(find_steps(self.jobs, self.root, named), key=_rank)


def adopt(ci: TeamCi, action: str, server: str | None, named: str | None) -> Adoption:
    """Takes the main step of each runner and folder. `named` is the user's own word on which step that is."""
    found, jobs = ci.test_steps(named), ci.jobs
    # Where the main tests cannot be adopted, a lint or documentation job must not pass for them.
    main = [step for step in found if not _is_on_the_side(step) and _is_on_pulls(step)] or found
    possible = [step for step in main if not obstacle(step, ci.base)]
    # A task that is only called `test` counts where no runner was seen.
    chosen: dict[tuple[str, str], Step] = {}
    for step in possible:
        if not chosen or (_is_sure(step) and named is None):
            chosen.setdefault((step.tests[0].suite.runner, step.tests[0].suite.folder), step)
    sources, ids, suites, adopted = dict(ci.sources), {"ci"}, {}, []
    # From the last step up, since an edit can add a step and move those below it.
    for step in sorted(chosen.values(), key=lambda step: -step.index):
        routes = [job for job in jobs if (job.workflow, job.id) == (step.job.workflow, step.job.id)]
        suite, new = _item(step, routes, ci.base, ids, action, server)
        try:
            sources |= edit(sources, step, new, routes)
        except UnsafeEdit:
            continue
        suites[id(step)] = suite
        adopted.append(step)
    if not adopted:
        return _refusal(ci, next(iter(possible or found), None), jobs, action, server, named)
    adopted.sort(key=_rank)
    before = dict(ci.sources)
    for path, old, excepting in file_checks.exceptions(ci.root):
        before[path], sources[path] = old, excepting
    return Adoption(
        suites=[suites[id(step)] for step in adopted],
        steps=adopted,
        before=before,
        edited={path: one for path, one in sources.items() if one != before[path]},
        notes=[*dict.fromkeys(_notes(adopted, found)), *file_checks.notes(ci.root)],
    )


def _is_sure(step: Step) -> bool:
    return any(one.is_sure for one in step.tests)


def _is_on_the_side(step: Step) -> bool:
    names = (step.job.id, step.job.workflow.path.rpartition("/")[2], text(step.keys.get("name")))
    return any(_SIDE_JOB.search(name.lower()) and not _MAIN_JOB.search(name.lower()) for name in names)


def _is_on_pulls(step: Step) -> bool:
    return "pull_request" in step.job.chain[0].workflow.on


def _rank(step: Step) -> tuple[object, ...]:
    started = step.job.chain[0].workflow
    return (
        not _is_on_pulls(step),
        _is_on_the_side(step),
        not _is_sure(step),
        bool(item_scope(started)),
        -len(step.legs),
        "test" not in step.job.id.lower(),
        not any(one.suite.reports for one in step.tests),
    )


def _item(
    step: Step, routes: Sequence[Job], base: str, ids: set[str], action: str, server: str | None
) -> tuple[Suite, Replacement]:
    legs = step.legs or list(step.job.legs)
    script, directory = script_of(step.keys), step.directory(step.keys)
    folder = inside(step.root, directory)
    if folder is None:
        script = f'cd "{directory}"\n{script}'
    suite, variables = item_command(
        folder or step.root, script, step.shell or ["sh", "-ec"], legs, step.tests
    )

    if suite.reports and suite.tests and (missed := lacking(step)):
        advice = (
            f"No `keptTests` item was written: its runs are in a fresh checkout, without the job's"
            f" {code(missed)}. To add one, move that to the policy's `setup`."
        )
        suite = replace(suite, tests=(), advice=f"{suite.advice} {advice}".strip())

    on_pulls = [replace(step, job=job) for job in routes if "pull_request" in job.chain[0].workflow.on]
    scope = item_scope(step.job.chain[0].workflow)
    # Parts must all be recorded for every pull request to which the item applies.
    is_fixed = all(
        one.job.is_listed and not obstacle(one, base) and item_scope(one.job.chain[0].workflow) == scope
        for one in on_pulls
    )
    every_leg = [leg for one in on_pulls for leg in one.legs]
    part = part_expression(every_leg) if is_fixed else None
    suite = replace(
        suite,
        id=new_id(suite.runner, suite.folder, ids),
        parts=[part_name(part, leg) for leg in every_leg] if part else (),
        scope=scope,
        timeout_seconds=_minutes(step) * 60,
    )
    inputs: dict[str, YamlValue | None] = {
        "items": suite.id,
        "part": part,
        "allow-untracked": True,
        "server": server,
    }
    inputs["working-directory"] = None if step.checkout_path == "." else step.checkout_path
    return suite, Replacement(action, {key: value for key, value in inputs.items() if value}, variables)


def _minutes(step: Step) -> int:
    given = step.keys.get("timeout-minutes", step.job.keys.get("timeout-minutes"))
    values = [as_text(resolve(given, leg)) for leg in step.job.legs]
    return (
        min(max(int(one) if one.isdecimal() else _JOB_MINUTES for one in values), _JOB_MINUTES)
        or _JOB_MINUTES
    )


def _notes(adopted: Sequence[Step], found: Sequence[Step]) -> Iterator[str]:
    for step in adopted:
        for condition, why in step.exceptions.items():
            yield f"The old step stays where {code(condition, 200)}, since {why}."
        has_permissions = any(
            "permissions" in keys for job in step.job.chain for keys in (job.keys, job.file)
        )
        if not has_permissions:
            job = code(step.job.chain[0].id)
            yield f"The job {job} now names its permissions. If a step needs another, add it."
        started = step.job.chain[0]
        if not any("concurrency" in keys for keys in (started.file, started.keys)):
            yield f"To cancel superseded runs and save minutes, add to {started.workflow.path}: {_CANCELLING}"
        if JOB_TOKEN.search(f"{step.keys} {step.job.keys.get('env')}"):
            yield "Recorded commands are not given the job's token. If the tests need one, give them another."
    for step in found:
        if _is_on_pulls(step) and all(step.label != one.label for one in adopted):
            yield f"Left {step.label} as it is. The `ci` item blocks if it fails."


def _refusal(
    ci: TeamCi, step: Step | None, jobs: Sequence[Job], action: str, server: str | None, named: str | None
) -> Adoption:
    if step is None:
        what = f"holds {code(named)}" if named else "is known to run tests"
        elsewhere = [text(job.keys.get("uses")) for job in jobs if "@" in text(job.keys.get("uses"))]
        cause = f"; {code(elsewhere[0], 200)} is in another repository" if elsewhere else ""
        return Adoption(refusal=f"no step of this repository's workflows {what}{cause}")
    suite, new = _item(step, [step.job], ci.base, {"ci"}, action, server)
    why = (
        obstacle(step, ci.base)
        or "an edit there would change more than that, as it does through a YAML anchor"
    )
    return Adoption(suites=[suite], refusal=f"{step.label} was not adopted: {why}", paste=_paste(new))


def lines_to_paste(action: str, server: str | None) -> list[str]:
    """For a job that is to record all of a policy's commands."""
    inputs: dict[str, YamlValue] = {"allow-untracked": True, **({"server": server} if server else {})}
    return [
        "Or give the job that runs your tests these lines:",
        *_paste(Replacement(action, inputs, {})).split("\n"),
    ]


def _paste(new: Replacement) -> str:
    document = Document(
        "permissions: {}\n"
        "steps:\n"
        "  - uses: actions/checkout@... # yours, with this added\n"
        f"    with:\n      ref: ${{{{ {HEAD} }}}}\n"
        "  # Your set-up steps, then this in place of the step that runs the tests:\n"
        f"  - uses: {new.action}\n"
    )
    document.put([], "permissions", new.permissions)
    if new.variables:
        document.put(["steps", 1], "env", new.variables)
    document.put(["steps", 1], "with", new.inputs)
    return document.text.rstrip()
