"""The changes to a team's workflows that put the action in a step's place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from closeout.formats.github.expressions import as_text, bare
from closeout.formats.github.jobs import Job
from closeout.formats.github.workflows import EXPRESSION
from closeout.formats.github.workflows import steps as steps_of
from closeout.formats.project.loose import table, text
from closeout.formats.project.yaml_edit import Document, YamlValue
from closeout.workflows.setup.init.adopt.command import script_of
from closeout.workflows.setup.init.adopt.side_effects import may_rewrite_npm_lock
from closeout.workflows.setup.init.adopt.steps import Step

HEAD = "github.event.pull_request.head.sha"
_READS = {"contents": "read", "issues": "read", "pull-requests": "read"}
# Common actions that rely on the default token, and what each needs of it. Files and artifacts have such
# names too, so these count only in `uses`.
_ACTIONS_THAT_WRITE = {
    r"test-reporter|junit-report|unit-test-result|clippy-check": ("checks", "write"),
    r"comment[\w-]*@|unit-test-result|(coverage|jacoco)-report": ("pull-requests", "write"),
}
# The same, anywhere in a job.
_SIGNS_OF_USE = {
    r"ghcr\.io|pkg\.github\.com": ("packages", "read"),
    r"reviewdog/": ("checks", "write"),
    r"\bgh pr (comment|edit|review)\b|\.(create|update)comment\(": ("pull-requests", "write"),
    r"gh-pages|pages-deploy|auto-commit|semantic-release|gh-release|git push": ("contents", "write"),
    r"upload-sarif": ("security-events", "write"),
}


@dataclass(frozen=True)
class Replacement:
    """The step that takes the old one's place."""

    action: str
    inputs: Mapping[str, YamlValue]
    variables: Mapping[str, str]

    @property
    def permissions(self) -> dict[str, str]:
        return _READS | ({"id-token": "write"} if "server" in self.inputs else {})


def edit(sources: Mapping[str, str], step: Step, new: Replacement, routes: Sequence[Job]) -> dict[str, str]:
    """The changed texts, by path. `routes` holds the step's job once for each way of reaching it."""
    paths = {job.workflow.path for route in routes for job in route.chain}
    documents = {path: Document(sources[path]) for path in paths}
    own = documents[step.job.workflow.path]
    _keep_the_lock_file(own, step)
    _replace_step(own, step, new)
    _check_out_the_head(own, step, routes)
    for route in routes:
        _grant(documents, route, new.permissions)
    return {path: one.text for path, one in documents.items() if one.text != sources[path]}


def _keep_the_lock_file(document: Document, step: Step) -> None:
    """A changed tracked file would refuse the run. npm installs the same packages without saving."""
    for index, keys in enumerate(steps_of(step.job.keys)[: step.index + 1]):
        folder = step.folder(keys, step.job.legs[0])
        if may_rewrite_npm_lock(folder, script_of(keys)) and not isinstance(keys.get("env"), str):
            _merge(document, ["jobs", step.job.id, "steps", index], "env", {"npm_config_save": "false"})


def _replace_step(document: Document, step: Step, new: Replacement) -> None:
    steps: list[str | int] = ["jobs", step.job.id, "steps"]
    place = [*steps, step.index]
    if step.exceptions:
        document.repeat(steps, step.index)
        kept = " || ".join(step.exceptions)
        others = "runner.os != 'Windows'" if kept == "runner.os == 'Windows'" else f"!({kept})"
        add_condition(document, [*steps, step.index + 1], kept)
        add_condition(document, place, others)
        document.remove(place, "id")
    document.put(place, "uses", new.action, instead_of="run" if "run" in step.keys else "uses")
    # The item has these now. A step's own time limit would cut off the upload of its record.
    for key in ("with", "shell", "working-directory", "timeout-minutes"):
        document.remove(place, key)
    _merge(document, place, "env", new.variables)
    document.put(place, "with", new.inputs)


def add_condition(document: Document, place: Sequence[str | int], condition: str) -> None:
    keys = document.get(place)
    condition = both(*([bare(keys["if"])] if "if" in keys else []), condition)
    if "if" not in keys and "runs-on" in keys:
        document.put_before(place, "if", condition, "runs-on")
    else:
        document.put(place, "if", condition)


def both(*conditions: str) -> str:
    """The value of an `if` that needs them all."""
    pieces = [" ".join(one.split()) for one in conditions]
    joined = " && ".join(f"({one})" if "||" in one and len(pieces) > 1 else one for one in pieces)
    return f"${{{{ {joined} }}}}" if joined.startswith(("!", "'")) else joined  # YAML's tag and quote.


def _check_out_the_head(document: Document, step: Step, routes: Sequence[Job]) -> None:
    """So that the job's build steps see the commit that is proven. On other events the value is empty."""
    place: list[str | int] = ["jobs", step.job.id, "steps", step.checkout or 0]
    keys = document.get(place)
    ref = as_text(table(keys.get("with")).get("ref"))
    if not text(keys.get("uses")).startswith("actions/") or "head" in ref:
        return
    other = EXPRESSION.fullmatch(ref)
    # `pull_request_target` has a head too, and must not get it: its token can write, and it has secrets.
    if any(event.startswith("pull_request_") for route in routes for event in route.chain[0].workflow.on):
        head = f"github.event_name == 'pull_request' && {HEAD} || {other[1] if other else repr('')}"
    else:
        head = f"{HEAD} || {other[1]}" if other else HEAD
    if other or not ref:
        _merge(document, place, "with", {"ref": f"${{{{ {head} }}}}"})


def _grant(documents: Mapping[str, Document], job: Job, needs: Mapping[str, str]) -> None:
    """Adds what the action needs to a job's permissions. A called job gets no more than its callers have."""
    document, place = documents[job.workflow.path], ["jobs", job.id]
    own = document.get(place).get("permissions")
    granted = own if own is not None else job.file.get("permissions")
    if granted is None and job.caller:
        _grant(documents, job.caller, needs)
        return
    if granted is None:
        granted = _used_by_default(job, documents)
    if granted == "read-all" and "write" in needs.values():
        granted = {"actions": "read", "packages": "read"}
    if isinstance(granted, dict):
        lacking = {name: level for name, level in needs.items() if granted.get(name) not in (level, "write")}
        if isinstance(own, dict):
            _merge(document, place, "permissions", lacking)
        elif own is not None:
            document.put(place, "permissions", granted | lacking)
        elif lacking or "permissions" not in job.file:
            before = "steps" if "steps" in job.keys else "uses"
            document.put_before(place, "permissions", granted | lacking, before)
    if job.caller:
        _grant(documents, job.caller, needs)


def _used_by_default(job: Job, documents: Mapping[str, Document]) -> dict[str, Any]:
    """What a job that names no permissions must keep once it names some."""
    actions = " ".join(text(keys.get("uses")) for keys in (job.keys, *steps_of(job.keys)))
    kept = dict(
        permission
        for signs, source in ((_ACTIONS_THAT_WRITE, actions), (_SIGNS_OF_USE, str(job.keys)))
        for sign, permission in signs.items()
        if re.search(sign, source.lower())
    )
    if inner := documents.get(text(job.keys.get("uses")).removeprefix("./")):
        for one in (inner.get([]), *table(inner.get([]), "jobs").values()):
            kept |= {
                name: level for name, level in table(one, "permissions").items() if kept.get(name) != "write"
            }
    return kept


def _merge(document: Document, place: Sequence[str | int], key: str, values: Mapping[str, str]) -> None:
    if document.get(place).get(key):
        for name, value in values.items():
            document.put([*place, key], name, value)
    elif values:
        document.put(place, key, values)
