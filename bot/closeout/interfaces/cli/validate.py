"""`closeout validate`."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import click

from closeout.adapters.git.commits import MAX_POLICY_FILE
from closeout.adapters.git.repository import find_repository
from closeout.adapters.os_text import native, readable
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.policy import POLICY_PATHS, LoadedPolicy, Problem
from closeout.core.model.wording import count
from closeout.formats.policy import load_policy
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, plain


def _failure(reasons: Sequence[str]) -> Mapping[str, object]:
    errors = [{"file": None, "line": None, "message": reason} for reason in reasons]
    return {"valid": False, "items": [], "errors": errors, "warnings": []}


@click.command(cls=Command, on_error=_failure)
@click.argument("file", type=FILE, required=False, help="default: the repository's policy")
def validate(file: str | None) -> Reply:
    """Check a policy in the work tree, with its imports."""
    loaded = read_policy(_root(), file)
    path = loaded.path or POLICY_PATHS[0]
    errors = loaded.errors if loaded.path else (Problem(path, 1, "there is no policy; write one here"),)
    items = loaded.policy.items if loaded.policy else ()

    width = max((len(item.id) for item in items), default=0)
    lines = [str(error) for error in errors] or [f"{path} is valid: {count(len(items), 'item')}"]
    lines += [f"  {item.id:{width}}  {item.kind}" for item in items]
    lines += [f"Warning: {warning}" for warning in loaded.warnings]
    document = {
        "valid": not errors,
        "items": [{"id": item.id, "kind": item.kind} for item in items],
        "errors": errors,
        "warnings": loaded.warnings,
    }
    return Reply(document, "\n".join(map(plain, lines)), BLOCKED if errors else OK)


def read_policy(root: Path, file: str | None) -> LoadedPolicy:
    """`file` is relative to the current folder, and its imports are relative to `root`."""
    if file is None:
        return load_policy(partial(_read, root))
    path = Path(file).absolute()
    name = readable(os.path.relpath(path, root) if path.is_relative_to(root) else file)
    return load_policy(lambda wanted: _read(root, str(path) if wanted == name else wanted), name)


def _root() -> Path:
    try:
        return find_repository(Path.cwd()).root
    except (Unreadable, Unavailable):
        return Path.cwd()  # A policy can be checked before there is a repository.


def _read(root: Path, name: str) -> bytes | None:
    path = root / native(name)
    if path.is_symlink() and path.is_relative_to(root):
        raise Unreadable("it is a link, and in a commit a link has no content; put the file itself here")
    try:
        with path.open("rb") as file:
            return file.read(MAX_POLICY_FILE)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None
