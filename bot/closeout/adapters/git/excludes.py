"""`.git/info/exclude`, which makes git ignore files in one clone and changes no tracked file."""

import re
from collections.abc import Iterable

from closeout.adapters.git.repository import Repository

_HEADING = b"# Left by `closeout run`"


def line_for(path: str) -> str:
    """The line of an ignore file that matches this file or folder alone."""
    return "/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path)


def exclude(repository: Repository, paths: Iterable[str]) -> None:
    file = repository.common_dir / "info" / "exclude"
    present = file.read_bytes().splitlines() if file.exists() else []
    lines = {line_for(path).encode(errors="surrogateescape") for path in paths if "\n" not in path}
    if added := sorted(lines.difference(present)):
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as stream:
            stream.write(b"\n".join([b"", *([] if _HEADING in present else [_HEADING]), *added, b""]))
