"""The work tree that `init` and `upgrade` write to."""

from collections.abc import Mapping
from pathlib import Path

from closeout.adapters.git.checkout import current_branch, find_base
from closeout.adapters.git.local_state import replace_file
from closeout.adapters.git.repository import Git
from closeout.adapters.os_text import native, readable
from closeout.core.model.errors import Refused, Unreadable


def base_name(git: Git) -> str:
    try:
        return readable(find_base(git, None)[0])
    except Unreadable:
        return readable(current_branch(git)) or "main"


def write_files(root: Path, contents: Mapping[str, str], edited: Mapping[str, str]) -> None:
    """Writes all the files or none, since a later `init` would keep a half-written one."""
    for name in (*contents, *edited):
        if (root / name).resolve() != root / name:
            raise Refused(
                f"{name} or a folder of it is a link, and in a commit a link has no files; replace it"
            )
    made, before = [], {root / native(name): (root / native(name)).read_bytes() for name in edited}
    try:
        for name, text in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("xb") as file:
                made.append(root / name)
                file.write(text.encode())
        for path, text in zip(before, edited.values(), strict=True):
            replace_file(path, text.encode(errors="surrogateescape"))
    except BaseException:
        for path, content in before.items():
            if path.read_bytes() != content:
                replace_file(path, content)
        for path in made:
            path.unlink()
        raise
