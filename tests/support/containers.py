"""Commits, and runs of shell scripts on them."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple

from closeout.adapters.containers import SandboxCommand, SandboxResult, files_from_git, open_sandbox
from closeout.adapters.containers.engine import OWNER_LABEL
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import commit_tree
from closeout.core.model.items import Container
from tests.support import engine as engines


class Link(NamedTuple):
    target: str


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    argv = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(argv, env=environment, capture_output=True, check=True).stdout


def commit(folder, files):
    """A file that starts with `#!` is executable."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "--quiet")
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            file.symlink_to(content.target)
        else:
            file.write_text(content)
            file.chmod(0o755 if content.startswith("#!") else 0o644)
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Files")
    return Git(folder)


class Ran(NamedTuple):
    result: SandboxResult
    log: str
    folder: Path


@contextmanager
def shell(engine, repository, dockerfile=None, excused=(), **container):
    """Gives a function that runs a script in one sandbox."""
    container = ({"dockerfile": "Dockerfile"} if dockerfile else {"image": engines.IMAGE}) | container
    with (
        files_from_git(commit_tree(repository, "HEAD"), repository) as files,
        open_sandbox(engine, Container(**container), dockerfile, files, excused) as sandbox,
    ):

        def run(script, timeout_seconds=60, cancel_on=None, **command):
            log, cancelled = bytearray(), Event()

            def output(piece):
                log.extend(piece)
                if cancel_on and cancel_on.encode() in log:
                    cancelled.set()

            argv = ["sh", "-c", script] if isinstance(script, str) else script
            folder = Path(tempfile.mkdtemp(dir=repository.folder.parent))
            result = sandbox.run(SandboxCommand(argv, timeout_seconds, **command), output, cancelled, folder)
            return Ran(result, log.decode(), folder)

        yield run


def owner_filter(engine):
    return {"label": f"{OWNER_LABEL}={(engine.owner / 'id').read_text().strip()}"}


def owned(engine):
    """How many of each kind the engine holds for this owner."""
    if not (engine.owner / "id").exists():
        return {}
    filters = owner_filter(engine)
    with engines.client(engine.address) as api:
        listed = {
            "containers": api.containers(all=True, filters=filters),
            "volumes": api.volumes(filters=filters)["Volumes"],
            "networks": api.networks(filters=filters),
            "images": api.images(all=True, filters=filters),
        }
    return {kind: len(found) for kind, found in listed.items() if found}
