"""Bringing the workflows that `init` wrote up to today's templates.

Each template has a version in a comment. To change one, copy it to `templates/earlier/VERSION/`, and raise
its version. The first version had no such comment.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from closeout.adapters.github.checks import GATE_WORKFLOW, SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.core.model.errors import Refused
from closeout.formats.github.workflows import Workflow, read_workflows, selects
from closeout.formats.project.loose import texts
from closeout.workflows.setup.init import workflow_text
from closeout.workflows.setup.init.workflow_text import OUR_WORKFLOWS, shipped
from closeout.workflows.setup.init.yaml_text import template
from closeout.workflows.setup.schedule import DAILY, HOURLY, crons
from closeout.workflows.setup.upgrade.merge import merge

_SCHEDULE_NAME = "Closeout schedule"


@dataclass
class Renewal:
    sources: dict[str, str]  # By path.
    conflicts: dict[str, tuple[str, str]] = field(default_factory=dict)  # The old and new template, by path.
    notes: list[str] = field(default_factory=list)


def renew(sources: Mapping[str, str], cron: str) -> Renewal:
    """`sources` are the readable workflows. `cron` is the schedule that the policy needs."""
    renewal, before = Renewal(dict(sources)), _read(sources)
    for path in (path for path in OUR_WORKFLOWS if path in sources):
        new = shipped(path)
        if (old := _earlier_template(path, sources[path], new)) is None:
            continue
        if path == GATE_WORKFLOW and not _wakes_on_pushes(renewal.sources):
            # The new gate leaves pushes to the wake workflow, and no longer runs hourly.
            why = f"first {WAKE_WORKFLOW} must run on `push`. If that file is absent, run `closeout init`"
            renewal.notes.append(f"{GATE_WORKFLOW} keeps its triggers: {why}.")
        elif merged := merge(old, new, sources[path]):
            renewal.sources[path] = merged
        else:
            renewal.conflicts[path] = old, new
    if GATE_WORKFLOW in before:
        _move_schedule(renewal, before[GATE_WORKFLOW], cron)
    return renewal


def _earlier_template(path: str, source: str, new: str) -> str | None:
    """The template that the file came from, or None if that is today's."""
    if (version := _version(source)) > _version(new):
        raise Refused(f"a later Closeout wrote {path}, so nothing was changed; install that version")
    if version == _version(new) or path == SCHEDULE_WORKFLOW:
        return None
    old = template(f"earlier/{version}/{path.rpartition('/')[2]}")
    # The list of workflows is the user's, and so is the gate's own `cron`, which `_move_schedule` moves.
    for pattern, giver in ((r"    workflows: .*", new), (r"    - cron: .*", source)):
        if line := re.search(pattern, giver):
            old = re.sub(pattern, line[0].replace("\\", r"\\"), old)
    return old


def _version(source: str) -> int:
    found = re.search(r"^# closeout-template: ([1-9]\d{0,5})\b", source, re.M)
    return int(found[1]) if found else 1


def _wakes_on_pushes(sources: Mapping[str, str]) -> bool:
    wake = _read(sources).get(WAKE_WORKFLOW)
    return wake is not None and "push" in wake.on


def _move_schedule(renewal: Renewal, old_gate: Workflow, cron: str) -> None:
    """Gives the schedule its own file. A `cron` that the user chose stays, and so does a lack of one."""
    sources = renewal.sources
    gate = _read(sources)[GATE_WORKFLOW]
    if "schedule" in old_gate.on and ("schedule" not in gate.on or GATE_WORKFLOW in renewal.conflicts):
        cron = next((chosen for chosen in crons(old_gate) if chosen != HOURLY), cron)
        sources.setdefault(SCHEDULE_WORKFLOW, workflow_text.schedule(cron))
    if schedule := _read(sources).get(SCHEDULE_WORKFLOW):
        sources[SCHEDULE_WORKFLOW] = sources[SCHEDULE_WORKFLOW].replace(DAILY, cron)
        heard = texts(gate.on.get("workflow_run", {}).get("workflows"))
        if (
            "schedule" not in gate.on
            and schedule.name == _SCHEDULE_NAME
            and not selects(heard, schedule.name)
        ):
            sources[GATE_WORKFLOW] = _also_started_by(sources[GATE_WORKFLOW], schedule.name)


def _also_started_by(gate: str, name: str) -> str:
    """Adds the name to `workflow_run.workflows`, in that list's own style, after our first two."""
    node = yaml.compose(gate, yaml.BaseLoader)
    for key in ("on", "workflow_run", "workflows"):
        entries = node.value if isinstance(node, yaml.MappingNode) else ()
        node = next((value for found, value in entries if found.value == key), None)
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        return gate  # `doctor` says what is missing.
    at = node.value[:3][-1].start_mark
    separator = ", " if node.flow_style else f"\n{gate[at.index - at.column : at.index]}"
    return gate[: at.index] + name + separator + gate[at.index :]


def _read(sources: Mapping[str, str]) -> dict[str, Workflow]:
    found, _ = read_workflows({path: source.encode() for path, source in sources.items()})
    return {one.path: one for one in found}
