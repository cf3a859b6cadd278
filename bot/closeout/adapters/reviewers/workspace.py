"""The folder that a reviewer reads."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from closeout.adapters.containers.files import Files
from closeout.adapters.os_text import native, readable
from closeout.adapters.reviewers.line_diff import hunks
from closeout.adapters.storage.blobs import Blobs
from closeout.core.reviews.brief import CitableEvidence
from closeout.formats.review import BriefEvidence

MAX_EXHIBIT_BYTES = 5 * 2**20
MAX_EVIDENCE_BYTES = 200 * 2**20
_MAX_COMPARED_BYTES = 2**20
_MAX_COMPARED_LINES = 20_000

# A file or a folder, at any depth and in any case, that agents take instructions or settings from.
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:agents?|claude|gemini)(?:\.override|\.local)?\.md"
    r"|\.(?:agents|codex|claude|claude-plugin|cursor|gemini|windsurf|devin|acpdash/skills)"
    r"|\.(?:mcp\.json|claude\.json|cursorrules|windsurfrules|clinerules|ignore|rgignore)"
    r"|\.github/(?:copilot-instructions\.md|instructions|prompts|agents|skills|hooks))(?:/|\Z)",
    re.I,
)

FolderState = dict[str, tuple[int, ...]]


def is_instruction(path: str, skill: str | None) -> bool:
    return bool(_INSTRUCTIONS.search(path)) or _of_skill(path, skill)


def copy_head(folder: Path, head: Files, base: Files, skill: str | None) -> None:
    own = {path for path in head.tracked if not is_instruction(path, skill)}
    # The head may have put a file where the base has a folder with instructions.
    pinned = [
        path
        for path in base.tracked
        if is_instruction(path, skill) and own.isdisjoint(map(str, PurePosixPath(path).parents))
    ]
    copy(folder, head, own)
    copy(folder, base, pinned)


def copy_skill(folder: Path, base: Files, skill: str) -> Path:
    """Returns the folder of the skill's file."""
    copy(folder, base, [path for path in base.tracked if _of_skill(path, skill)])
    return (folder / native(skill)).parent


def copy(folder: Path, files: Files, paths: Iterable[str], runnable: bool = False) -> None:
    """A link becomes a file that holds its target's name, so nothing leads out of the folder."""
    folder.mkdir(exist_ok=True)
    for path in paths:
        executable = runnable and files.tracked[path].kind == "executable"
        write(folder / native(path), files.read(path), 0o500 if executable else 0o400)


def write(path: Path, content: bytes, mode: int = 0o400) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:  # Two names that differ only in case must not become one file.
        file.write(content)
    path.chmod(mode)
    return path


def exhibits(folder: Path, evidence: Iterable[CitableEvidence], blobs: Blobs) -> Iterator[BriefEvidence]:
    room = MAX_EVIDENCE_BYTES
    for piece in evidence:
        if piece.blob is None:
            yield BriefEvidence(piece.id, piece.description)
        elif room <= 0 or not blobs.has(piece.blob):
            yield BriefEvidence(piece.id, f"{piece.description} (its content is not available here)")
        else:
            with blobs.open(piece.blob) as blob:
                content, more = blob.read(MAX_EXHIBIT_BYTES), blob.read(1)
            room -= len(content)
            ending = re.search(r"\.[A-Za-z0-9]{1,8}\Z", piece.name)
            file = write(folder / f"{piece.id}{ending[0] if ending else ''}", content)
            yield BriefEvidence(piece.id, piece.description + (" (cut short)" if more else ""), str(file))


def changed_paths(old: Files, new: Files) -> list[str]:
    paths = old.tracked.keys() | new.tracked.keys()
    return sorted(path for path in paths if old.tracked.get(path) != new.tracked.get(path))


def diff(old: Files, new: Files, paths: Iterable[str]) -> str:
    """A diff of the files' bytes. Git's and GitHub's diffs obey `.gitattributes`, which the head can edit."""
    return "".join(f"{line}\n" for path in paths for line in _file_diff(old, new, path))


def snapshot(folder: Path) -> FolderState:
    """Each file's metadata. Its change time reveals even an edit that was undone."""
    found: FolderState = {}
    for parent, folders, files in os.walk(folder):
        found |= {os.path.relpath(Path(parent, name), folder): () for name in folders}
        for path in (Path(parent, name) for name in files):
            stat = path.lstat()
            stamp = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            found[os.path.relpath(path, folder)] = stamp
    return found


def changed_since(before: FolderState, folder: Path) -> list[str]:
    after = snapshot(folder)
    return sorted(
        readable(path) for path in before.keys() | after.keys() if before.get(path) != after.get(path)
    )


def _of_skill(path: str, skill: str | None) -> bool:
    if skill is None:
        return False
    own = skill.removesuffix("SKILL.md") if skill.endswith("/SKILL.md") else f"{skill}/"
    return f"{path}/".startswith(own)


def _file_diff(old: Files, new: Files, path: str) -> Iterator[str]:
    name = readable(path) if path.isprintable() else ascii(path)
    kinds = [files.tracked[path].kind if path in files.tracked else "absent" for files in (old, new)]
    contents = [files.read(path) if path in files.tracked else b"" for files in (old, new)]
    yield f"diff a/{name} b/{name}"
    if kinds[0] != kinds[1]:
        yield f"was {kinds[0]}, is {kinds[1]}"
    if any(len(data) > _MAX_COMPARED_BYTES or data.count(b"\n") > _MAX_COMPARED_LINES for data in contents):
        yield "too large to compare; read the file"
    elif all(b"\0" in data or not data for data in contents) and any(contents):
        yield "binary content differs"
    else:
        before, after = (data.decode(errors="replace").split("\n") if data else [] for data in contents)
        if not any(lines and lines[-1] for lines in (before, after)):
            before, after = before[:-1], after[:-1]
        if lines := list(hunks(before, after)):
            yield from (f"--- a/{name}", f"+++ b/{name}", *lines)
