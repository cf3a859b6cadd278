"""The jobs that a pull request starts, and what their expressions see in each leg."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from closeout.formats.github import matrix
from closeout.formats.github.expressions import (
    UNKNOWN,
    ExpressionContext,
    Partial,
    as_text,
    bare,
    holds,
    resolve,
)
from closeout.formats.github.workflows import Workflow, called, steps
from closeout.formats.project import yaml_edit
from closeout.formats.project.loose import table, texts

ON_PULLS = "github.event_name == 'pull_request'"
_OWN_NAME = re.compile(r"github\.(repository(?:_owner)?)\s*==\s*'([^']+)'")
_RUNS_ANYWAY = re.compile(r"\b(always|cancelled|failure)\(")


@dataclass(frozen=True)
class Job:
    """A job, as one chain of callers reaches it. Its values have YAML's types."""

    workflow: Workflow
    file: Mapping[str, Any]
    id: str
    caller: "Job | None"
    legs: Sequence[ExpressionContext]
    is_listed: bool  # Whether `legs` are all of them. Otherwise there is one, with an unknown matrix.

    @property
    def keys(self) -> dict[str, Any]:
        return table(self.file, "jobs", self.id)

    @property
    def chain(self) -> list["Job"]:
        """From the job of the workflow that the event starts, down to this one."""
        return [*self.caller.chain, self] if self.caller else [self]

    def default(self, key: str) -> Any:
        """Its steps' `shell` or `working-directory`."""
        return (table(self.file, "defaults", "run") | table(self.keys, "defaults", "run")).get(key)

    @property
    def concurrency(self) -> list[Any]:
        """Its workflow's group and its own. Either can be None."""
        return [keys.get("concurrency") for keys in (self.file, self.keys)]

    @property
    def needed_ids(self) -> list[str]:
        """Its own id, then those of the jobs that must succeed before it runs."""
        ids = [self.id]
        for id in ids:  # The list grows by what each job needs.
            keys = table(self.file, "jobs", id)
            if not _RUNS_ANYWAY.search(bare(keys.get("if"))):
                ids += [one for one in texts(keys.get("needs")) if one not in ids]
        return ids

    def prerequisites(self, jobs: Sequence["Job"]) -> list["Job"]:
        """This job first, then those of `jobs` that call it, or that it or a caller needs."""
        found = [
            job
            for link in reversed(self.chain)
            for id in link.needed_ids
            for job in jobs
            if (job.workflow.path, job.id) == (link.workflow.path, id) and job.caller is link.caller
        ]
        for job in found:  # A needed job that calls a workflow needs all of that.
            if all(job is not link for link in self.chain):
                found += [inner for inner in jobs if inner.caller is job]
        return found

    def condition_that_skips(self) -> str | None:
        """A condition, here or in a needed or calling job, that an ordinary pull request may not meet."""
        if self.caller and (found := self.caller.condition_that_skips()):
            return found
        conditions = (table(self.file, "jobs", id).get("if", True) for id in self.needed_ids)
        unmet = (one for one in conditions if not all(holds_for_all(one, leg) for leg in self.legs))
        return next(map(bare, unmet), None)


def find_jobs(workflows: Sequence[Workflow], base: str) -> list[Job]:
    """Every job, once for each way in which it is reached, as a pull request into `base` would run it."""
    files = {one.path: table(yaml_edit.load(one.source)) for one in workflows}

    def of(workflow: Workflow, caller: Job | None) -> Iterator[Job]:
        file = files[workflow.path]
        for id in workflow.jobs:
            outer = [_inputs(file, caller, leg) for leg in caller.legs] if caller else [{}]
            found = [_legs(file, id, _context(file, inputs, base)) for inputs in outer]
            is_listed = all(listed for _, listed in found) and (caller is None or caller.is_listed)
            job = Job(workflow, file, id, caller, [leg for legs, _ in found for leg in legs], is_listed)
            yield job
            inner = called(job.keys, workflows)
            if inner and all(inner != above.workflow for above in job.chain):
                yield from of(inner, job)

    return [job for one in workflows if set(one.on) != {"workflow_call"} for job in of(one, None)]


def allowed_to_fail(jobs: Sequence[Job]) -> list[str]:
    """The checks of the legs that have `continue-on-error`. GitHub reports their failure as any other."""
    labels = (
        [job.chain[0].workflow.name, *(_check_name(above, leg) for above in job.chain)]
        for job in jobs
        if job.chain[0].workflow.reports_on_pulls
        for leg in job.legs
        if holds(job.keys.get("continue-on-error", False), leg)
        if all(len(caller.legs) == 1 and caller.is_listed for caller in job.chain[:-1])
    )
    return list(dict.fromkeys(" / ".join(names) for names in labels if all(names)))


def _check_name(job: Job, leg: ExpressionContext) -> str:
    """Empty if only a run can tell."""
    leg = leg if leg in job.legs else job.legs[0]
    given = job.keys.get("name") or job.id
    name = resolve(given, leg)
    if name is UNKNOWN:
        return ""
    if not job.is_listed and "matrix" not in str(given):
        return f"{name} (*"
    values = [] if "matrix" in str(given) else _scalars([leg["matrix"][key] for key in leg["own_keys"]])
    return as_text(name).strip() + (f" ({', '.join(values)})" if values else "")


def _scalars(value: object) -> list[str]:
    if isinstance(value, list | dict):
        return [
            text for one in (value.values() if isinstance(value, dict) else value) for text in _scalars(one)
        ]
    return [as_text(value)] if as_text(value) else []


def holds_for_all(condition: object, leg: ExpressionContext) -> bool | None:
    """Whether it holds for a branch's pull request and for a fork's. None if unknown, or if they differ."""
    answers = {holds(condition, leg), holds(condition, as_a_fork(leg))}
    return answers.pop() if len(answers) == 1 else None


def as_a_fork(leg: ExpressionContext) -> ExpressionContext:
    return {**leg, "github": leg["github"]["as_a_fork"]}


def with_env(leg: ExpressionContext, keys: Mapping[str, Any]) -> ExpressionContext:
    """The leg with the `env` of a workflow, job or step added."""
    return {**leg, "env": Partial(leg["env"] | table(resolve(table(keys.get("env")), leg)))}


def _context(file: Mapping[str, Any], inputs: Mapping[str, Any], base: str) -> ExpressionContext:
    # A workflow names its own repository in order to stay off in copies.
    own = dict(
        _OWN_NAME.findall(" ".join(bare(table(job).get("if")) for job in table(file, "jobs").values()))
    )
    name = own.get("repository", f"{own.get('repository_owner', 'owner')}/repository")
    github = _pull_request(name, name, base)
    github["as_a_fork"] = _pull_request(name, "someone/fork", base)
    needs = {id: Partial(result="success") for id in table(file, "jobs")}
    return with_env({"github": github, "inputs": inputs, "needs": needs, "matrix": {}, "env": {}}, file)


def _pull_request(name: str, head_name: str, base: str) -> Partial:
    """The `github` context of a push to a pull request that is no draft, and has no labels."""

    def side(full_name: str, ref: str) -> dict[str, Any]:
        owner = {"login": full_name.partition("/")[0]}
        return {
            "ref": ref,
            "sha": UNKNOWN,
            "repo": {"full_name": full_name, "fork": full_name != name, "owner": owner},
        }

    pull = {"draft": False, "labels": [], "title": "", "body": "", "state": "open", "number": UNKNOWN}
    pull |= {"user": {"login": "someone"}, "head": side(head_name, "topic"), "base": side(name, base)}
    return Partial(
        event_name="pull_request",
        event={"action": "synchronize", "pull_request": pull, "repository": side(name, base)["repo"]},
        repository=name,
        repository_owner=name.partition("/")[0],
        actor="someone",
        ref="refs/pull/1/merge",
        ref_name="1/merge",
        ref_type="branch",
        head_ref="topic",
        base_ref=base,
    )


def _inputs(file: Mapping[str, Any], caller: Job, leg: ExpressionContext) -> dict[str, Any]:
    empty = {"boolean": False, "number": 0}
    declared = {name: table(one) for name, one in table(file, "on", "workflow_call", "inputs").items()}
    defaults = {
        name: one.get("default", empty.get(as_text(one.get("type")), "")) for name, one in declared.items()
    }
    return table(resolve(defaults | table(caller.keys.get("with")), leg))


def _legs(
    file: Mapping[str, Any], id: str, context: ExpressionContext
) -> tuple[list[ExpressionContext], bool]:
    keys = table(file, "jobs", id)
    listed = matrix.legs(resolve(table(keys, "strategy").get("matrix"), context))
    ended = {
        as_text(step.get("id")): Partial(outcome="success", conclusion="success") for step in steps(keys)
    }
    found = []
    for values, own_keys in listed or [matrix.Leg(UNKNOWN, ())]:
        leg = {**context, "matrix": values, "steps": ended, "own_keys": own_keys}
        found.append(with_env({**leg, "runner": _runner(resolve(keys.get("runs-on"), leg))}, keys))
    return found, bool(listed)


def _runner(runs_on: Any) -> Partial:
    labels = runs_on.get("labels") if isinstance(runs_on, dict) else runs_on
    labels = labels if isinstance(labels, list) else [labels]
    if UNKNOWN in labels:
        return Partial()
    named = " ".join(map(as_text, labels)).lower()
    return Partial(os="Windows" if re.search(r"\bwin", named) else "macOS" if "mac" in named else "Linux")
