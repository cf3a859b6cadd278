"""Chooses the steps to adopt, and gives their items and the changed workflows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff

from closeout.core.model.wording import code
from closeout.formats.github.expressions import as_text, resolve
from closeout.formats.github.jobs import Job
from closeout.formats.github.path_filters import item_scope
from closeout.formats.project.loose import text
from closeout.formats.project.yaml_edit import Document, UnsafeEdit, YamlValue
from closeout.workflows.setup.init.adopt import clearing, superseded
from closeout.workflows.setup.init.adopt.command import item_command, script_of
from closeout.workflows.setup.init.adopt.edits import HEAD, Replacement, edit
from closeout.workflows.setup.init.adopt.fresh_checkout import lacking
from closeout.workflows.setup.init.adopt.obstacles import JOB_TOKEN, obstacle
from closeout.workflows.setup.init.adopt.steps import Step, part_expression, part_name
from closeout.workflows.setup.init.adopt.team_ci import TeamCi, is_on_pulls, is_on_the_side, is_sure, rank
from closeout.workflows.setup.init.adopt.wrappers import inside
from closeout.workflows.setup.init.policy_text import new_id
from closeout.workflows.setup.init.project import Suite

_JOB_MINUTES = 360  # GitHub's limit for a job that sets none.


@dataclass(frozen=True, kw_only=True)
class Adoption:
    suites: Sequence[Suite] = ()
    steps: Sequence[Step] = ()
    ci: TeamCi | None = None  # The workflows with any trigger or condition that was changed.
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


def adopt(ci: TeamCi, action: str, server: str | None, named: str | None) -> Adoption:
    """Takes the main step of each runner and folder. `named` is the user's own word on which step that is."""
    cleared, causes = clearing.attempts(ci, named), []
    as_it_is = _adopt_steps(ci, action, server, named)
    adoption = as_it_is
    while not any(map(_is_main, adoption.steps)) and (attempt := next(cleared, None)):
        if isinstance(attempt, str):
            causes.append(attempt)
            continue
        tried = _adopt_steps(attempt.ci, action, server, named)
        causes += filter(None, [tried.refusal])
        if any(map(_is_main, tried.steps)) or (tried.steps and not adoption.steps):
            adoption = replace(tried, notes=[*attempt.notes, *tried.notes])
    if not adoption.steps:
        return replace(as_it_is, refusal=next(iter(causes), as_it_is.refusal))
    edited = {path: one for path, one in adoption.edited.items() if one != ci.sources[path]}
    return replace(adoption, before=ci.sources, edited=edited)


def _is_main(step: Step) -> bool:
    return (is_sure(step) or step.named is not None) and not is_on_the_side(step)


def _adopt_steps(ci: TeamCi, action: str, server: str | None, named: str | None) -> Adoption:
    found, jobs = ci.test_steps(named), ci.jobs
    main = ci.main_steps(found)
    possible = [step for step in main if not obstacle(step, ci.base)]
    # A task that is only called `test` counts where no runner was seen.
    chosen: dict[tuple[str, str], Step] = {}
    for step in possible:
        if not chosen or (is_sure(step) and named is None):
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
        return _refusal(ci, next(iter(possible or main), None), jobs, action, server, named)
    adopted.sort(key=rank)
    notes = list(dict.fromkeys(_notes(adopted, found)))
    for started in {step.job.chain[0].workflow.path: step.job.chain[0].workflow for step in adopted}.values():
        if superseded.has_concurrency(started, jobs):
            continue
        if why := superseded.why_not_cancelled(ci.root, started, jobs):
            notes.append(f"Superseded runs of {started.path} are not cancelled, since {why}.")
        else:
            with suppress(UnsafeEdit):
                sources[started.path] = superseded.cancelling(started, sources[started.path])
    return Adoption(
        suites=[suites[id(step)] for step in adopted], steps=adopted, ci=ci, edited=sources, notes=notes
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
    longest = max(float(one) if one.isdecimal() else _JOB_MINUTES for one in values)
    return int(min(longest, _JOB_MINUTES)) or _JOB_MINUTES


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
        if JOB_TOKEN.search(f"{step.keys} {step.job.keys.get('env')}"):
            yield "Recorded commands are not given the job's token. If the tests need one, give them another."
    for step in found:
        if is_on_pulls(step) and all(step.label != one.label for one in adopted):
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
