"""Which program reviews for a provider, and any command as a reviewer."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec

from closeout.adapters.containers.files import Files
from closeout.adapters.process.environment import command_environment
from closeout.adapters.reviewers import claude, codex, workspace
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.core.model.wording import code
from closeout.formats.review import Brief

BuiltIn = codex.Codex | claude.Claude


class Reviewer(Protocol):
    def ask(self, brief: Brief, launch: Launch, base: Files) -> ReviewerReply:
        """`base` is the pinned commit. Raises Fault or Cancelled."""


@dataclass(frozen=True)
class CommandReviewer:
    """Reads the brief on stdin, and prints the answer."""

    argv: Sequence[str]

    def ask(self, brief: Brief, launch: Launch, base: Files) -> ReviewerReply:
        # Run in a copy of the base: the command holds the model's key, so it must not load the head's code.
        folder = launch.scratch / "base"
        workspace.copy(folder, base, base.tracked, runnable=True)
        operator = launch.operator
        extra = (operator.setting("REVIEW_ENV") or "").replace(",", " ").split()
        variables = operator.passed_on([*codex.VARIABLES, *claude.VARIABLES, *extra])
        output = launch.run(self.argv, msgspec.json.encode(brief), variables, folder)
        if output.failure:
            raise launch.fault(self.argv[0], output.failure, output.stderr)
        return ReviewerReply(output.stdout)


def find(operator: Operator, provider: str, named: Sequence[str] | None, shared: bool) -> Reviewer:
    """`named` is the policy's own command. A `shared` machine serves repositories that it does not trust."""
    if named:
        if shared and operator.setting("POLICY_REVIEWERS") != "true":
            raise Fault(
                "this server runs no `reviewer` of a policy until CLOSEOUT_POLICY_REVIEWERS is `true`"
            )
        return _command(operator, named)
    name = f"REVIEWER_{provider.upper().replace('-', '_')}"
    try:
        argv = shlex.split(operator.setting(name) or "")
    except ValueError as error:
        raise Fault(f"CLOSEOUT_{name} is not a command: {error}") from None
    if argv:
        return _command(operator, argv)
    if provider in ("codex", "claude"):
        return built_in(operator, provider)
    raise Fault(f"{code(provider)} is not built in; set CLOSEOUT_{name} to a command that asks it")


def built_in(operator: Operator, provider: str) -> BuiltIn:
    return codex.Codex.find(operator) if provider == "codex" else claude.Claude.find(operator)


def without_keys(operator: Operator) -> dict[str, str]:
    """The variables for a site under test: a command's, less any that holds a model's key."""
    names = [prefix + name for name in (*codex.KEYS, *claude.KEYS) for prefix in ("", "CLOSEOUT_")]
    keys = [key for name in names if (key := operator.variables.get(name, "").strip())]
    variables = command_environment(operator.variables).variables
    # A short key is a placeholder for a local model, and may be part of another value by chance.
    return {
        name: value
        for name, value in variables.items()
        if not any(key == value.strip() or (len(key) >= 16 and key in value) for key in keys)
    }


def _command(operator: Operator, argv: Sequence[str]) -> CommandReviewer:
    for word in argv:
        if Path(word).is_absolute() and operator.in_checkout(word):
            advice = "give its path from the repository's root, to use the base's"
            raise Fault(f"the reviewer's {code(word, 300)} is a file of the checkout; {advice}")
    return CommandReviewer(argv if "/" in argv[0] else [operator.program(argv[0], "install it"), *argv[1:]])
