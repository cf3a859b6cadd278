"""What moves a blocked item on: an action for programs, and a sentence for people."""

import shlex
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec.structs import replace

from closeout.core.model.values import Value
from closeout.core.model.wording import short

Who = Literal["author", "reviewer", "maintainer", "ci"]  # `ci`: a machine is at work, and nobody need act.
ActionType = Literal[
    # One command each, which `command_line` spells.
    "run", "submit", "review", "attach", "retry", "repin", "approve", "allowRun", "rerun",
    # The author's.
    "fix", "push", "upload", "editIssue", "resolveConflicts", "leaveDraft", "requestReview",
    "declareProvider", "requeue", "closeOther", "linkIssue", "recheck", "askGitHub",
    # A reviewer's or a maintainer's.
    "approveHead", "resolveThreads", "fileReceipt", "approveWorkflow", "allowReview", "editPolicy", "repair",
    # Nobody's.
    "wait",
]  # fmt: skip


class Action(Value, frozen=True, omit_defaults=True):
    """A next step as data. `type` is any text, so that a client can read a newer server's verdict."""

    type: str
    item: str | None = None
    commit: str | None = None
    revision: str | None = None
    ids: tuple[str, ...] = ()  # Command IDs.
    argv: tuple[str, ...] = ()  # An ordinary command, in place of an item.
    cucumber: tuple[str, ...] = ()  # The reports that the ordinary command writes.
    workflow_run: int | None = None
    link: bool = False  # The proof to attach is an address, not a file.
    declare: tuple[str, ...] = ()  # The implementer's `session` or `model`, which a review must be told.
    server: str | None = None  # With `pull`, the App's ledger that the command writes to.
    pull: int | None = None
    comment: bool = False  # The command is a comment on the pull request, not a line for a shell.
    after: tuple[str, ...] = ()  # What comes first, in order: `fix`, `addTest`, `commit`, `push` and so on.


class NextStep(NamedTuple):
    """Who must act, and what they can do from where they read it."""

    who: Who
    action: Action
    next: str
    until: datetime | None = None  # When time alone may change the answer.

    def preceded(self, *acts: str, by: Who, text: str) -> "NextStep":
        """The same action, once `acts` are done."""
        return NextStep(by, replace(self.action, after=(*acts, *self.action.after)), text)


def ask(who: Who, type: ActionType, text: str) -> NextStep:
    """A step that has no arguments."""
    return NextStep(who, Action(type), text)


def wait(text: str, until: datetime | None = None) -> NextStep:
    return NextStep("ci", Action("wait"), text, until)


def command(who: Who, action: Action) -> NextStep:
    """A step that is one command."""
    return NextStep(who, action, command_line(action))


def rerun(workflow_run: int) -> NextStep:
    return command("author", Action("rerun", workflow_run=workflow_run))


def command_line(action: Action) -> str:
    """The command for a shell or a comment. Empty if the action is not one command."""
    if action.type == "rerun":
        return f"gh run rerun {action.workflow_run}"
    item, commit = action.item or "", short(action.commit or "")
    ledger = ["--server", action.server, "--pr", str(action.pull or "N")] if action.server else []
    reports = [word for path in action.cucumber for word in ("--cucumber", path)]
    proof, advice = "URL" if action.link else "FILE", "<what to do differently>"
    words = {
        "run": ["run", *ledger, item or shlex.join([*reports, "--", *action.argv])],
        "submit": ["submit", *action.ids],
        "review": ["review", item, *(f"--{what} YOUR_{what.upper()}" for what in action.declare)],
        "attach": ["proof", proof] if action.comment else ["proof", "add", *ledger, proof],
        "retry": ["retry", item, advice if action.comment else f'--feedback "{advice}"'],
        "repin": ["repin", action.revision or ""],
        "approve": ["approve", commit, item],
        "allowRun": ["allow-run", commit],
    }.get(action.type)
    return " ".join(filter(None, ["/closeout" if action.comment else "closeout", *words])) if words else ""
