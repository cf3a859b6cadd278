"""Which paths a commit's .gitignore files cover. The host's git decides, as it does for a checkout."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from closeout.adapters.containers.engine import RunnerFault
from closeout.adapters.containers.files import Files
from closeout.adapters.os_text import exact, native
from closeout.core.model.errors import Unreadable

_SECONDS = 60


def ignored(paths: Collection[str], files: Files) -> set[str]:
    rules = [
        path
        for path, (kind, _) in files.tracked.items()
        if path.rpartition("/")[2] == ".gitignore" and kind != "symlink"
    ]
    if not paths or not rules:
        return set()
    with TemporaryDirectory(prefix="closeout-") as scratch:
        for path in rules:
            file = Path(scratch, native(path))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(files.read(path))
        _git(scratch, "init", "--quiet", "--template=")
        # The `./` keeps a leading colon from being read as pathspec magic.
        question = "".join(f"./{path}\0" for path in paths).encode(errors="surrogateescape")
        answer = _git(scratch, "check-ignore", "--no-index", "--stdin", "-z", stdin=question)
    return {path.removeprefix("./") for path in exact(answer).split("\0")[:-1]}


def _git(folder: str, *arguments: str, stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            ["git", "-c", "core.ignoreCase=false", *arguments],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1", "GIT_FLUSH": "0"},
            input=stdin,
            capture_output=True,
            timeout=_SECONDS,
            start_new_session=True,
            check=False,
        )
    except FileNotFoundError:
        raise RunnerFault("git, which reads the .gitignore files, is not installed") from None
    except subprocess.TimeoutExpired:
        raise Unreadable(f"the .gitignore files took longer than {_SECONDS} s to apply") from None
    if done.returncode not in (0, 1):  # 1: none is ignored.
        raise Unreadable(
            f"git cannot apply the .gitignore files: {done.stderr.decode(errors='replace')[:300]}"
        )
    return done.stdout
