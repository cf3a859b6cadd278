"""A verdict's next steps, as tool calls. The steps are the core's; this only says them in other words."""

import re
import shlex
from typing import Any

import msgspec

from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.model.wording import listing

ToolResult = dict[str, Any]
WAIT_SECONDS = 30
_COMMAND = re.compile(r"(?:^|`)(?:/?closeout (submit)|closeout (run|proof add)) ([^`]*)")
_WHICH_LEDGER = re.compile(r"^--server \S+ --pr \S+ ")
_BLANKS = {"FILE", "URL", "COMMAND"}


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
    steps: dict[str | None, ToolResult] = {}
    for item in verdict.blockers:
        if going := next((id for id in item.runs if id in running), None):
            steps.setdefault(going, {"item": item.id, "do": "wait for it", **waiting_for(going)})
        elif item.who == "author":
            steps.setdefault(item.next, {"item": item.id, **_step(item)})
    order = {"get_command": -1, "share_proof": 1}
    return sorted(steps.values(), key=lambda step: order.get(step.get("tool", ""), 0))


def _step(item: ItemResult) -> ToolResult:
    """`do` is what the tool cannot do for the agent, and comes before the call."""
    text = item.next or ""
    match = _COMMAND.search(text)
    call = match and _call(match[1] or match[2], _WHICH_LEDGER.sub("", match[3]))
    if not match or not call:
        return {"do": text}
    if before := text[: match.start()]:
        return {"do": f"{before}make this call", **call}
    return {"do": "make this call", **call}


def _call(name: str, rest: str) -> ToolResult | None:
    try:
        words = shlex.split(rest)
    except ValueError:
        return None
    if not words or rest.endswith("…"):  # A long command was cut short.
        return None
    arguments: ToolResult
    if name == "submit":
        tool, arguments = "submit", {"ids": words}
    elif name == "proof add":
        tool, arguments = "share_proof", {"urls" if words == ["URL"] else "paths": words}
    elif "--" in words:
        cut = words.index("--")
        tool, arguments = "start_command", {"argv": words[cut + 1 :], "cucumber": words[1:cut:2]}
    else:
        tool, arguments = "start_command", {"item": words[0]}
    blanks = [word for word in words if word in _BLANKS]
    return {"tool": tool, "arguments": arguments, **({"replace": blanks} if blanks else {})}
