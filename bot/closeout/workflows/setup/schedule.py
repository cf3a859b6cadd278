"""How often the schedule starts the gate."""

from closeout.core.kinds.threads import KIND as THREADS
from closeout.core.model.policy import Policy
from closeout.formats.github.workflows import Workflow
from closeout.formats.project.loose import table, text
from closeout.formats.yaml_tree import parse_yaml

DAILY, HOURLY = "23 4 * * *", "23 * * * *"


def cron_for(policy: Policy | None) -> str:
    """Hourly if the policy has `reviewThreads`, or cannot be read: a reopened thread starts no workflow."""
    return HOURLY if policy is None or any(item.kind == THREADS.name for item in policy.items) else DAILY


def crons(workflow: Workflow) -> list[str]:
    root = parse_yaml(workflow.source)
    entries = table(root and root.plain(), "on").get("schedule")
    return [text(table(entry).get("cron")) for entry in entries] if isinstance(entries, list) else []


def runs_hourly(workflow: Workflow) -> bool:
    return any(cron.split()[1:] == HOURLY.split()[1:] for cron in crons(workflow))
