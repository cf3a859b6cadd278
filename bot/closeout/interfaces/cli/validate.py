"""`closeout validate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from closeout.adapters.git.repository import find_repository
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.loaded_policy import Problem
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import count
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, plain
from closeout.workflows.gate.policies import draft_policy


def _failure(reasons: Sequence[str]) -> Mapping[str, object]:
    errors = [{"file": None, "line": None, "message": reason} for reason in reasons]
    return {"valid": False, "items": [], "errors": errors, "warnings": []}


@click.command(cls=Command, on_error=_failure)
@click.argument("file", type=FILE, required=False, help="default: the repository's policy")
@click.option("--strict", is_flag=True, help="treat each warning as an error")
def validate(file: str | None, strict: bool) -> Reply:
    """Check a policy in the work tree, with its imports."""
    loaded = draft_policy(_root(), file)
    path = loaded.path or POLICY_PATHS[0]
    errors = loaded.errors if loaded.path else (Problem(path, 1, "there is no policy; write one here"),)
    errors, warnings = ((*errors, *loaded.warnings), ()) if strict else (errors, loaded.warnings)
    items = loaded.policy.items if loaded.policy else ()

    width = max((len(item.id) for item in items), default=0)
    lines = [str(error) for error in errors] or [f"{path} is valid: {count(len(items), 'item')}"]
    lines += [f"  {item.id:{width}}  {item.kind}" for item in items]
    lines += [f"Warning: {warning}" for warning in warnings]
    document = {
        "valid": not errors,
        "items": [{"id": item.id, "kind": item.kind} for item in items],
        "errors": errors,
        "warnings": warnings,
    }
    return Reply(document, "\n".join(map(plain, lines)), BLOCKED if errors else OK)


def _root() -> Path:
    try:
        return find_repository(Path.cwd()).root
    except (Unreadable, Unavailable):
        return Path.cwd()  # A policy can be checked before there is a repository.
