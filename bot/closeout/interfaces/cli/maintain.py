"""`closeout retry` and `closeout repin`."""

from closeout.adapters.os_text import readable
from closeout.core.model.wording import short
from closeout.interfaces.cli.command import Reply, command, option
from closeout.interfaces.cli.console import plain
from closeout.interfaces.cli.options import LOCAL_LEDGER, here
from closeout.workflows.gate import maintain
from closeout.workflows.gate.branch import open_branch


@command(
    option("item", "ITEM", "a command item, a review item or a setup step"),
    option("--feedback", "TEXT", "what to do differently", required=True),
    *LOCAL_LEDGER,
)
def retry(item: str, feedback: str, base: str | None, issue: str | None, repo: str | None) -> Reply:
    """Give an item a fresh allowance of attempts."""
    branch = open_branch(here(), base, issue, repo)
    maintain.retry(branch.gate, item, readable(feedback))
    branch.remember()
    return Reply({"item": item, "feedback": readable(feedback)}, f"{item} has a fresh allowance of attempts.")


@command(*LOCAL_LEDGER)
def repin(base: str | None, issue: str | None, repo: str | None) -> Reply:
    """Take the base's current policy and the issue's text."""
    branch = open_branch(here(), base, issue, repo)
    case = maintain.repin(branch.gate)
    branch.remember()
    pin = case.pin
    policy = {"path": case.pinned.path, "commit": pin.commit, "digest": pin.digest}
    revision = f", issue revision {pin.revision}" if case.facts.issues else ""
    return Reply(
        {"policy": policy, "base": pin.base, "revision": pin.revision},
        plain(f"Pinned at {pin.base}@{short(pin.commit)}{revision}."),
    )
