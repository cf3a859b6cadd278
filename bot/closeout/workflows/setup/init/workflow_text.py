"""The text of our workflows, from the shipped templates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from closeout.adapters.github.checks import (
    GATE_WORKFLOW,
    RECORD_WORKFLOW,
    REVIEW_WORKFLOW,
    SCHEDULE_WORKFLOW,
    WAKE_WORKFLOW,
)
from closeout.formats.github.workflows import Workflow
from closeout.workflows.setup.init.options import REVIEWER_CLIS
from closeout.workflows.setup.init.project import Suite, WorkflowStep
from closeout.workflows.setup.init.yaml_text import block, listed, scalar, template
from closeout.workflows.setup.schedule import DAILY

OUR_WORKFLOWS = (RECORD_WORKFLOW, WAKE_WORKFLOW, GATE_WORKFLOW, SCHEDULE_WORKFLOW, REVIEW_WORKFLOW)


@dataclass(frozen=True, kw_only=True)
class Wiring:
    """How our workflows fit into a repository."""

    action: str
    others: Sequence[Workflow]  # The team's own workflows.
    recorders: Sequence[Workflow] | None  # Those of them that record. With None, closeout-record.yml does.
    server: str | None  # The App, which takes the place of the gate's workflow.
    cron: str
    review: str | None  # The reviewer's provider.


def workflows(suites: Sequence[Suite], wiring: Wiring) -> dict[str, str]:
    """The workflows' texts, by path."""
    found = {RECORD_WORKFLOW: _record(suites, wiring.server)} if wiring.recorders is None else {}
    if wiring.review or not wiring.server:
        found[WAKE_WORKFLOW] = shipped(WAKE_WORKFLOW)
    if not wiring.server:
        found |= {GATE_WORKFLOW: _gate(wiring.others), SCHEDULE_WORKFLOW: schedule(wiring.cron)}
    if wiring.review:
        found[REVIEW_WORKFLOW] = _review(wiring.review, wiring.recorders or ())
    return {path: _replace(text, r"YOUR-ORG/closeout@.*", wiring.action) for path, text in found.items()}


def shipped(path: str) -> str:
    return template(f"workflows/{path.rpartition('/')[2]}")


def schedule(cron: str) -> str:
    return shipped(SCHEDULE_WORKFLOW).replace(DAILY, cron)


def _record(suites: Sequence[Suite], server: str | None) -> str:
    record = shipped(RECORD_WORKFLOW)
    # The runner has one version of each tool on its PATH, so the first project's decides.
    tools = {tool.uses or tool.run: tool for suite in reversed(suites) for tool in suite.tools}
    order = dict.fromkeys(tool.uses or tool.run for suite in suites for tool in suite.tools)
    if steps := [line for key in order for line in _step(tools[key])]:
        record = _replace(record, r" *# Set up your language.*", "\n".join(steps))
    if server:
        record = _replace(record, r"(?=    steps:)", "      id-token: write # to report to the App\n")
        record += f"        with:\n          server: {scalar(server)}\n"
    return record


def _gate(others: Sequence[Workflow]) -> str:
    names = ["Closeout record", "Closeout wake", "Closeout schedule", "Closeout review"]
    names += [one.filter for one in others if one.reports_on_pulls or _may_push_unheard(one)]
    return _started_by(shipped(GATE_WORKFLOW), names)


def _may_push_unheard(workflow: Workflow) -> bool:
    """A push with a workflow's token starts no workflow, so the gate must hear that run end instead.

    A review starts the gate anyway, and a called workflow has no run of its own.
    """
    is_for_reviews = any(event.startswith("pull_request_review") for event in workflow.on)
    return not is_for_reviews and set(workflow.on) != {"workflow_call"}


def _review(provider: str, recorders: Sequence[Workflow]) -> str:
    cli, names = REVIEWER_CLIS[provider], ["Closeout record", "Closeout wake"]
    review = _started_by(shipped(REVIEW_WORKFLOW), [*names, *(one.filter for one in recorders)])
    step = f"      - name: Allow the reviewer's sandbox\n        run: {cli.preparation}\n"
    review = _replace(review, r"(?<=    steps:\n)(?: *#.*\n)*", step if cli.preparation else "")
    review = _replace(review, r"(?<=--global )\S+", cli.package)
    return _replace(review, r"CLOSEOUT_\w+: .*", f"CLOSEOUT_{cli.secret}: ${{{{ secrets.{cli.secret} }}}}")


def _started_by(workflow: str, names: Sequence[str]) -> str:
    return _replace(workflow, r"(?<=workflows:) \[.*", block(listed(names, 6)))


def _step(tool: WorkflowStep) -> Iterator[str]:
    yield f"      - uses: {tool.uses}" if tool.uses else f"      - run: {scalar(tool.run)}"
    if tool.inputs:
        yield "        with:"
        yield from (f"          {name}: {scalar(value)}" for name, value in tool.inputs.items())


def _replace(workflow: str, pattern: str, text: str) -> str:
    return re.sub(pattern, lambda _: text, workflow, count=1)
