"""Signs that a command in a separate checkout would load the work tree's Python code all the same."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from closeout.adapters.git.head_paths import editable_installs, renamed_packages
from closeout.adapters.git.linked_code import Checkouts
from closeout.adapters.os_text import exact, native, readable
from closeout.core.model.wording import code

_ABSOLUTE_PATH = re.compile(r"""(?<![^\s'"=:])/[^\s'":;&|]+""")
_OWN_PYTHONPATH = re.compile(r"\bPYTHONPATH=(\S*)")
_IGNORES_PYTHONPATH = re.compile(r"\bpython[\d.]* +-[A-Za-z]*[IE]|\benv +-i\b|\bunset +PYTHONPATH\b")


class Install(NamedTuple):
    """A package that was installed from a folder or file of this machine."""

    name: str
    origin: Path
    editable: bool


def local_installs(environments: Sequence[Path]) -> Iterator[Install]:
    for packages in environments:
        for file in packages.glob("*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                about = json.loads(file.read_bytes())
                if about["url"].startswith("file://"):
                    origin = Path(os.path.realpath(native(unquote(about["url"].removeprefix("file://")))))
                    editable = bool(about.get("dir_info", {}).get("editable"))
                    yield Install(file.parent.name.partition("-")[0], origin, editable)


def why_foreign(checkouts: Checkouts, argv: Sequence[str], environments: Sequence[Path]) -> str | None:
    """Why the command may not load the separate checkout's code, given the package folders that it uses."""
    root, script = checkouts.root, " ".join(argv)
    for path in _ABSOLUTE_PATH.findall(script):
        if checkouts.twin(Path(native(path))):
            return f"the command names {code(readable(path))}, in the work tree; use a relative path"
    in_setup = "install it in a `setup` step, which runs in each checkout"
    roots = {path: twin for path in editable_installs(environments) if (twin := checkouts.twin(path))}
    for name, origin, editable in local_installs(environments):
        if not editable and checkouts.is_in_an_earlier_one(origin):
            return f"{code(name)} is still installed from another checkout; `setup` must install it each time"
        if not origin.is_relative_to(root) or (origin.is_file() and checkouts.twin(origin)):
            continue  # A committed wheel is a dependency.
        if not editable:
            return f"{code(name)} is installed as a copy of the work tree's code; {in_setup}"
        if checkouts.twin(origin) and not any(path.is_relative_to(origin) for path in roots):
            return f"the editable install of {code(name)} cannot be led away from the work tree; {in_setup}"
    for name, path in renamed_packages(environments).items():
        if checkouts.twin(path):
            return f"the editable install of {code(name)} cannot be led away from the work tree; {in_setup}"
    for path, twin in roots.items():
        folder = exact(bytes(path.relative_to(root)))
        overridden = any(
            "PYTHONPATH" not in value and folder not in map(os.path.normpath, value.strip("'\"").split(":"))
            for value in _OWN_PYTHONPATH.findall(script)
        )
        if overridden or _IGNORES_PYTHONPATH.search(script) or not twin.exists():
            return f"an editable install would load {code(readable(folder))} from the work tree; {in_setup}"
    return None
