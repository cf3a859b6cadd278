"""Copies the steps of a local composite action that runs tests into the job that uses it.

The action itself stays as it is, since other jobs may use it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from closeout.core.model.wording import code
from closeout.formats.github.expressions import as_text, bare
from closeout.formats.github.jobs import Job
from closeout.formats.github.workflows import EXPRESSION, steps
from closeout.formats.project import yaml_edit
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt.command import script_of
from closeout.workflows.setup.init.adopt.edits import both
from closeout.workflows.setup.init.adopt.obstacles import Obstacle
from closeout.workflows.setup.init.adopt.scripts import find_tests
from closeout.workflows.setup.init.adopt.wrappers import inside
from closeout.workflows.setup.init.project import Folder

_INPUT = re.compile(r"(?<![\w.])inputs\.([\w-]+)")
_ONLY_IN_AN_ACTION = re.compile(r"(?i)github[._]action_(path|ref)|inputs\[|\(inputs\)")


def testing_actions(root: Folder, jobs: Sequence[Job], named: str | None) -> Iterator[tuple[Job, int]]:
    """Each job, with the index of a step that uses such an action."""
    for job in jobs:
        for index, call in enumerate(steps(job.keys)):
            scripts = [script_of(one) for one in _steps(root, job, call)]
            if any(named.strip() in one if named else any(find_tests(root, one)) for one in scripts):
                yield job, index


def copy_in(documents: Mapping[str, yaml_edit.Document], root: Folder, job: Job, index: int) -> str:
    """Edits the job's document, and returns what the user must know of that."""
    call = steps(job.keys)[index]
    inner, name = _steps(root, job, call), code(call["uses"], 200)
    is_read = re.search(rf"steps\W+{re.escape(as_text(call.get('id')))}\W", str(job.keys)) and "id" in call
    ids = [one["id"] for one in (*steps(job.keys), *inner) if "id" in one]
    if (
        is_read
        or len(ids) != len(set(map(str, ids)))
        or {"continue-on-error", "timeout-minutes"} & call.keys()
        or isinstance(call.get("env"), str)
        or _ONLY_IN_AN_ACTION.search(str(inner))
    ):
        raise Obstacle(f"the tests run inside {name}, whose steps would not work the same in the job")
    documents[job.workflow.path].replace_item(["jobs", job.id, "steps"], index, inner)
    return f"The job {code(job.id)} now has the steps of {name} itself. If nothing else uses that, delete it."


def _steps(root: Folder, job: Job, call: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The action's steps as the job would write them. Empty for any other step."""
    uses = text(call.get("uses"))
    folder = inside(root, uses) if uses.startswith("./") else None
    source = folder.text(folder.first("action.yml", "action.yaml") or "") if folder else ""
    action = table(yaml_edit.load(source)) if source else {}
    given = {name: table(one).get("default") for name, one in table(action, "inputs").items()}
    inputs = {name.lower(): as_text(one) for name, one in (given | table(call, "with")).items()}
    found = []
    for step in steps(table(action, "runs")):
        keys = _with_inputs(step, inputs)
        conditions = [bare(call.get("if")), _in_expression(bare(step.get("if")), inputs)]
        if conditions := list(filter(None, conditions)):
            keys["if"] = both(*conditions)
        if call.get("env"):
            keys["env"] = table(call, "env") | table(keys, "env")
        if "run" in keys and job.default("working-directory"):  # A job's default does not reach an action.
            keys.setdefault("working-directory", ".")
        found.append(keys)
    return found


def _with_inputs(value: Any, inputs: Mapping[str, str]) -> Any:
    def filled(found: re.Match[str]) -> str:
        whole = _INPUT.fullmatch(found[1])
        return inputs.get(whole[1].lower(), "") if whole else f"${{{{ {_in_expression(found[1], inputs)} }}}}"

    if isinstance(value, dict):
        return {key: _with_inputs(one, inputs) for key, one in value.items()}
    return EXPRESSION.sub(filled, value) if isinstance(value, str) else value


def _in_expression(expression: str, inputs: Mapping[str, str]) -> str:
    """An action's input is always text, so `format` stands for one that the caller computes."""

    def operand(found: re.Match[str]) -> str:
        pieces = EXPRESSION.split(inputs.get(found[1].lower(), ""))
        literals = [piece.replace("'", "''") for piece in pieces[::2]]
        if len(pieces) == 1:
            return f"'{literals[0]}'"
        first, *rest = (re.sub(r"[{}]", r"\g<0>\g<0>", piece) for piece in literals)
        form = first + "".join(f"{{{number}}}{piece}" for number, piece in enumerate(rest))
        return f"format('{form}', {', '.join(pieces[1::2])})"

    return _INPUT.sub(operand, expression)
