"""GitHub Actions workflow files: when they run, and what their jobs are called."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from closeout.core.model.errors import Unreadable
from closeout.formats.project.loose import table, text, texts
from closeout.formats.text import decode
from closeout.formats.yaml_tree import YamlError, parse_yaml

EXPRESSION = re.compile(r"\$\{\{\s*+((?:\s*+(?!\}\}|\$\{\{)\S)*+)\s*+\}\}")
_PATH = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_ALWAYS = ("always()", "!cancelled()")
_SOURCES = ("ref", "repository")
_FETCHES_A_PULL = re.compile(
    r"\bgh\s+pr\s+checkout\b|^(?>.*?\bgit\s)(?>.*?\b(fetch|pull|checkout|switch)\s).*(pull/|\$\{\{)", re.M
)
_LONGEST_NAME = 100  # GitHub cuts a job's name here.


@dataclass(frozen=True)
class Workflow:
    path: str
    name: str
    on: Mapping[str, Mapping[str, Any]]
    permissions: object
    jobs: Mapping[str, Mapping[str, Any]]
    source: str

    @property
    def filter(self) -> str:
        """The workflow's name, escaped for a `workflow_run` list, whose entries are patterns."""
        return re.sub(r"[\\*?+\[\]!]", r"\\\g<0>", self.name)

    @property
    def reports_on_pulls(self) -> bool:
        push = self.on.get("push", {"tags": ""})
        on_topics = not {"branches", "tags"} & push.keys() or "*" in "".join(texts(push.get("branches")))
        return on_topics or bool({"pull_request", "pull_request_target", "merge_group"} & self.on.keys())

    def skip_risk(self, base: str) -> str | None:
        """Why the workflow might not run for every head of every pull request into `base`."""
        if (trigger := self.on.get("pull_request")) is None:
            return "it does not run on `pull_request`"
        if {"paths", "paths-ignore"} & trigger.keys():
            return "it has a path filter"
        if "types" in trigger and not {"opened", "synchronize"} <= set(texts(trigger["types"])):
            return "it does not run on every push"
        wanted = "branches" not in trigger or selects(texts(trigger["branches"]), base)
        if not wanted or selects(texts(trigger.get("branches-ignore")), base):
            return "its branch filter leaves out the base"
        return None

    def job_skip_risk(self, id: str) -> str | None:
        """Why that job might be skipped."""
        if id not in self._may_be_skipped:
            return None
        return "it has a condition" if condition(self.jobs[id]) else "it needs a job that may be skipped"

    @cached_property
    def _may_be_skipped(self) -> set[str]:
        unsure = {id for id, job in self.jobs.items() if condition(job) not in _ALWAYS}
        needs = {id: texts(self.jobs[id].get("needs")) for id in unsure if not condition(self.jobs[id])}
        while sure := {id for id in unsure & needs.keys() if unsure.isdisjoint(needs[id])}:
            unsure -= sure
        return unsure


class CiChecks(NamedTuple):
    names: Sequence[str]  # For the `checks` of a `ci` item.
    left_out: Mapping[str, str]  # Why, by name.
    allowed_to_fail: Sequence[str] = ()  # For its `ignore`.


class _Check(NamedTuple):
    workflow: str
    name: str  # With `*` for what only a run can tell.
    skip_risk: str | None

    @property
    def label(self) -> str:
        return f"{self.workflow} / {self.name}"


def is_workflow(path: str) -> bool:
    return _PATH.fullmatch(path) is not None


def read_workflows(files: Mapping[str, bytes]) -> tuple[list[Workflow], list[str]]:
    """The workflows that can be read, and what is wrong with each of the others."""
    workflows, errors = [], []
    for path, content in sorted(files.items()):
        try:
            root = parse_yaml(source := decode(content, path))
        except YamlError as error:
            errors.append(f"{path}:{error.line}: {error}")
        except Unreadable as error:
            errors.append(str(error))
        else:
            top = table(root and root.plain())
            on = {event: table(top, "on", event) for event in texts(top.get("on"))}
            jobs = {id: table(job) for id, job in table(top, "jobs").items()}
            name = text(top.get("name")) or path
            workflows.append(Workflow(path, name, on, top.get("permissions"), jobs, source))
    return workflows, errors


def steps(job: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [table(step) for step in job["steps"]] if isinstance(job.get("steps"), list) else []


def condition(job_or_step: Mapping[str, Any]) -> str:
    return EXPRESSION.sub(r"\1", text(job_or_step.get("if"))).replace(" ", "").strip()


def may_check_out_a_pull(step: Mapping[str, Any]) -> bool:
    """Whether it may check out a pull request's code. An expression might, as only a run resolves it."""
    if "checkout" in text(step.get("uses")).lower():
        sources = [text(value) for key, value in table(step.get("with")).items() if key.lower() in _SOURCES]
        return any("${{" in source or "pull/" in source for source in sources)
    return _FETCHES_A_PULL.search(text(step.get("run"))) is not None


def selects(patterns: Sequence[str], name: str) -> bool:
    """As GitHub reads a filter: the last pattern that matches decides, and `!` negates."""
    matching = [pattern for pattern in patterns if _matches(pattern.removeprefix("!"), name)]
    return bool(matching) and not matching[-1].startswith("!")


def called(job: Mapping[str, Any], workflows: Sequence[Workflow]) -> Workflow | None:
    """The reusable workflow that the job calls, if it is in this repository."""
    return next((one for one in workflows if job.get("uses") == f"./{one.path}"), None)


def check_labels(workflow: Workflow, workflows: Sequence[Workflow]) -> dict[str, str]:
    """The name of each of its checks, by the name with the workflow's before it. A matrix's has a `*`."""
    return {f"{workflow.name} / {name}": name for name, _ in _job_names([workflow], workflows)}


def ci_checks(workflows: Sequence[Workflow], base: str) -> CiChecks:
    """The checks that every pull request into `base` is sure to report."""
    checks = [
        _Check(workflow.name, name, workflow.skip_risk(base) or skip_risk)
        for workflow in workflows
        if workflow.reports_on_pulls
        for name, skip_risk in _job_names([workflow], workflows)
    ]
    names, left_out = [], {check.label: check.skip_risk for check in checks if check.skip_risk}
    for check in (check for check in checks if not check.skip_risk):
        # A name that also fits a skipped job would never pass.
        forms = [check.name, check.label] if re.match(r"[^*]", check.name) else [check.label]
        safe = [form for form in forms if not any(_fits(form, other) for other in checks if other.skip_risk)]
        if safe:
            names.append(safe[0])
        else:
            left_out[check.label] = "its name also fits a job that may be skipped"
    return CiChecks(list(dict.fromkeys(names)), left_out)


def _job_names(chain: list[Workflow], workflows: Sequence[Workflow]) -> Iterator[tuple[str, str | None]]:
    workflow = chain[-1]
    for id, job in workflow.jobs.items():
        name, skip_risk = _name(id, job), workflow.job_skip_risk(id)
        if job.get("continue-on-error", "false") != "false":
            skip_risk = skip_risk or "it is allowed to fail"
        if "uses" not in job:
            yield name, skip_risk
        elif (inner := called(job, workflows)) and inner not in chain:
            for inner_name, inner_doubt in _job_names([*chain, inner], workflows):
                yield f"{name} / {inner_name}", skip_risk or inner_doubt
        else:
            yield f"{name} / *", skip_risk or "it calls a workflow that is not in this repository"


def _name(id: str, job: Mapping[str, Any]) -> str:
    """The name of a job's check. Matrix values become a glob, so the policy survives a change to them."""
    given = text(job.get("name")).strip() or id
    name, matrix = EXPRESSION.sub("*", given), table(job, "strategy").get("matrix")
    # An empty value at either end leaves a space there, which the check's name may not have.
    expressions = EXPRESSION.findall(given)
    if given.endswith("}}") and expressions and _may_always_be_empty(expressions[-1], matrix):
        name = f"{name[:-1].rstrip()}*"
    if given.startswith("${{") and expressions and _may_always_be_empty(expressions[0], matrix):
        name = f"*{name[1:].lstrip()}"
    if not matrix or any("matrix" in expression for expression in expressions):
        return name
    if name != given:
        return f"{name.rstrip('*')}*"
    lists = [values for key, values in table(matrix).items() if key != "exclude"]
    plain = all(isinstance(values, list) and all(map(text, values)) for values in lists)
    whole = (
        lists
        and plain
        and len(name) + sum(len(max(v, key=len, default="")) + 3 for v in lists) < _LONGEST_NAME
    )
    return f"{name} (*)" if whole else f"{name} (*"


def _may_always_be_empty(expression: str, matrix: object) -> bool:
    """Whether it can choose the empty text, or names a key that no leg of the matrix has."""
    if key := re.fullmatch(r"matrix\.([\w-]+)", expression):
        return "${{" not in str(matrix) and f"'{key[1]}':".lower() not in str(matrix).lower()
    return expression.endswith("''")


def _fits(pattern: str, check: _Check) -> bool:
    return any(fnmatchcase(name, pattern.replace("[", "[[]")) for name in (check.name, check.label))


def _matches(pattern: str, name: str) -> bool:
    """Follows every place that each piece can end at. One expression would take exponential time."""
    ends = {0}
    for piece, repeat in re.findall(r"(\\.|\*\*|\[[\w-]+\]|.)([?+]?)", pattern):
        one = piece if len(piece) > 2 else re.escape(piece[-1])
        try:
            expression = re.compile({"**": ".*", "*": "[^/]*"}.get(piece, one + repeat))
        except re.error:
            return False
        shortest = 0 if expression.fullmatch("") else 1
        longest = filter(None, (expression.match(name, start) for start in ends))
        ends = {end for found in longest for end in range(found.start() + shortest, found.end() + 1)}
    return len(name) in ends
