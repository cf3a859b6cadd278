"""Moving the action's pin, in whichever workflow or composite action it stands."""

import re
from collections.abc import Collection, Sequence

from closeout.adapters.github.checks import RECORD_WORKFLOW
from closeout.formats.github.workflows import Workflow, steps
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.workflow_text import OUR_WORKFLOWS

_RECORDING_INPUTS = {
    "mode",
    "server",
    "items",
    "profile",
    "part",
    "working-directory",
    "token",
    "policy-token",
}
_USES = re.compile(r"""(\buses["']?:\s+["']?)([\w-]+/[\w.-]+)@[^\s"',}]+""")


def our_repositories(workflows: Sequence[Workflow]) -> set[str]:
    """The team's copies of Closeout, in lower case. A copy can have any name, so its inputs tell too."""
    found = set()
    for workflow in workflows:
        for step in (step for job in workflow.jobs.values() for step in steps(job)):
            repository, inputs = text(step.get("uses")).partition("@")[0].lower(), table(step.get("with"))
            judges = workflow.path in OUR_WORKFLOWS and inputs.get("mode") in ("gate", "review")
            may_report = workflow.path == RECORD_WORKFLOW or "closeout" in repository.partition("/")[2]
            reports = may_report and "server" in inputs and inputs.keys() <= _RECORDING_INPUTS
            records = reports or {"items", "allow-untracked"} <= inputs.keys()
            if judges or records or repository.endswith("/closeout"):
                found.add(repository)
    return found


def repin(source: str, repositories: Collection[str], action: str) -> str:
    return _USES.sub(lambda use: use[1] + action if use[2].lower() in repositories else use[0], source)
