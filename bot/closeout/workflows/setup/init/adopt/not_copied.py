"""What a team's own job sets up for its tests, which a recording workflow written from scratch lacks."""

from collections.abc import Iterator

from closeout.core.model.wording import code
from closeout.formats.github.workflows import steps
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt.command import script_of
from closeout.workflows.setup.init.adopt.steps import Step


def note(step: Step) -> str:
    lacking = ", ".join(_set_up(step))
    twice = f"Your tests now run twice: in closeout-record.yml, and in {step.label}."
    not_copied = f" From that job, these were not copied: {lacking}." if lacking else ""
    return f"{twice}{not_copied} To record there instead, delete these files and run `closeout init --adopt`."


def _set_up(step: Step) -> Iterator[str]:
    job = step.job
    yield from (f"the service {code(name)}" for name in table(job.keys, "services"))
    if job.keys.get("container"):
        yield "its container"
    if len(job.legs) > 1 or not job.is_listed:
        yield "its matrix"
    for key in ("submodules", "lfs", "fetch-depth"):
        if step.checkout_inputs.get(key, False) is not False:
            yield f"its checkout's {code(key)}"
    names = dict.fromkeys(name for keys in (job.file, job.keys, step.keys) for name in table(keys, "env"))
    yield from (f"the variable {code(name)}" for name in names)
    for index, keys in enumerate(steps(job.keys)[: step.index]):
        name = text(keys.get("name")) or text(keys.get("uses")).partition("@")[0] or script_of(keys)
        if index != step.checkout:
            yield "the step " + code(name.partition("\n")[0])
