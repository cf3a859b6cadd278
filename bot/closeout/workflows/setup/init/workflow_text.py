"""The text of our workflows, from the shipped templates."""

import re
from collections.abc import Iterator, Sequence

from closeout.adapters.github.checks import GATE_WORKFLOW, RECORD_WORKFLOW, SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.formats.github.workflows import Workflow
from closeout.workflows.setup.init.project import Suite, Tool
from closeout.workflows.setup.init.yaml_text import block, listed, scalar, template


def workflows(
    suites: Sequence[Suite], others: Sequence[Workflow], action: str, server: str | None
) -> dict[str, str]:
    """The workflows' texts, by path. With a `server`, the App is the gate, so only recording is needed."""

    def shipped(path: str) -> str:
        text = template(f"workflows/{path.rpartition('/')[2]}")
        return re.sub(r"YOUR-ORG/closeout@.*", lambda _: action, text)

    record = shipped(RECORD_WORKFLOW)
    # The runner has one version of each tool on its PATH, so the first project's decides.
    tools = {tool.uses or tool.run: tool for suite in reversed(suites) for tool in suite.tools}
    order = dict.fromkeys(tool.uses or tool.run for suite in suites for tool in suite.tools)
    if steps := [line for key in order for line in _step(tools[key])]:
        record = _replace(record, r" *# Set up your language.*", "\n".join(steps))
    if server:
        record = _replace(record, r"(?=    steps:)", "      id-token: write # to report to the App\n")
        return {RECORD_WORKFLOW: f"{record}        with:\n          server: {scalar(server)}\n"}
    names = ["Closeout record", "Closeout wake", "Closeout schedule", "Closeout review"]
    names += [one.filter for one in others if one.reports_on_pulls]
    gate = _replace(shipped(GATE_WORKFLOW), r"(?<=workflows:) \[.*", block(listed(names, 6)))
    return {
        RECORD_WORKFLOW: record,
        WAKE_WORKFLOW: shipped(WAKE_WORKFLOW),
        GATE_WORKFLOW: gate,
        SCHEDULE_WORKFLOW: shipped(SCHEDULE_WORKFLOW),
    }


def _step(tool: Tool) -> Iterator[str]:
    yield f"      - uses: {tool.uses}" if tool.uses else f"      - run: {scalar(tool.run)}"
    if tool.inputs:
        yield "        with:"
        yield from (f"          {name}: {scalar(value)}" for name, value in tool.inputs.items())


def _replace(workflow: str, pattern: str, text: str) -> str:
    return re.sub(pattern, lambda _: text, workflow, count=1)
