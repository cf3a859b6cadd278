"""A verdict's next steps, as tool calls. The steps are the core's; this only says them in other words."""

from typing import Any

import msgspec

from closeout.core.model.next_steps import Action
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.model.wording import listing

ToolResult = dict[str, Any]
WAIT_SECONDS = 30
_PREPARATIONS = {"fix": "fix it", "addTest": "add a test that fails on an assertion without this change"}


def advised(verdict: Verdict, started: list[str]) -> ToolResult:
    """The verdict, after `instruction` and `steps`. `started` are this client's running commands."""
    exhausted = [item.id for item in verdict.blockers if item.state == "exhausted"]
    steps = [] if exhausted else _steps(verdict, started)
    if exhausted:
        instruction = (
            f"Stop, and ask a maintainer for feedback: {listing(exhausted)} has no attempt left."
            " Do not send `retry` yourself, or work around the limit."
        )
    elif steps:
        instruction = "Take the first of `steps`, then call `status` again."
    elif verdict.decision == "accepted":
        instruction = "Accepted. Another commit would make this proof stale."
    else:
        instruction = (
            "Nothing is left for you to do here. Report what `items` wait for, and push if you have not."
            " Never send a maintainer's command."
        )
    document: ToolResult = msgspec.to_builtins(verdict)
    del document["history"]
    return {"instruction": instruction, "stop": bool(exhausted), "steps": steps, **document}


def waiting_for(id: str) -> ToolResult:
    return {"tool": "get_command", "arguments": {"id": id, "wait_seconds": WAIT_SECONDS}}


def _steps(verdict: Verdict, started: list[str]) -> list[ToolResult]:
    """Runs in flight come first, and files last: an untracked one would stop a run."""
    if started:  # What it leaves to do is not known yet.
        return [{"do": "wait for it", **waiting_for(id)} for id in started]
    running = {run.id for run in verdict.history if run.state == "running"}
    steps: dict[object, ToolResult] = {}
    for item in verdict.blockers:
        if going := next((id for id in item.runs if id in running), None):
            steps.setdefault(going, {"item": item.id, "do": "wait for it", **waiting_for(going)})
        elif item.who == "author":
            steps.setdefault(item.step, {"item": item.id, **_step(item)})
    order = {"get_command": -1, "share_proof": 1}
    return sorted(steps.values(), key=lambda step: order.get(step.get("tool", ""), 0))


def _step(item: ItemResult) -> ToolResult:
    """`do` is what the tool cannot do for the agent, and comes before the call."""
    action = item.step.action
    if (call := _call(action)) is None:
        return {"do": item.next}
    first = [_PREPARATIONS.get(act, act) for act in action.after]
    return {"do": ", ".join([*first, "then make this call"]) if first else "make this call", **call}


def _call(action: Action) -> ToolResult | None:
    """`replace` lists the placeholders among the arguments."""
    match action:
        case Action(type="submit"):
            return {"tool": "submit", "arguments": {"ids": list(action.ids)}}
        case Action(type="attach" | "upload", comment=False):
            name, blank = ("urls", "URL") if action.link else ("paths", "FILE")
            return {"tool": "share_proof", "arguments": {name: [blank]}, "replace": [blank]}
        case Action(type="run", comment=False, item=None):
            arguments = {"argv": list(action.argv), "cucumber": list(action.cucumber)}
            blanks = [word for word in (*action.cucumber, *action.argv) if word in ("FILE", "COMMAND")]
            return {"tool": "start_command", "arguments": arguments} | ({"replace": blanks} if blanks else {})
        case Action(type="run", comment=False):
            return {"tool": "start_command", "arguments": {"item": action.item}}
    return None
