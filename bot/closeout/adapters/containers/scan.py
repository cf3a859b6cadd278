"""What is in the work folder after a command, from the engine's archive of it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from closeout.adapters.containers.files import Files, Fingerprint
from closeout.adapters.containers.ignored import ignored
from closeout.adapters.os_text import native, readable
from closeout.core.model import globs
from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import code
from closeout.formats.archives import ArchiveMember, read_tar

MAX_BYTES = 20 * 10**9
MAX_FILES = 1_000_000
MAX_WANTED_BYTES = 2 * 10**9
MAX_WANTED_FILES = 10_000


@dataclass
class FolderScan:
    found: dict[str, Fingerprint] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    modified: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def changed(self, files: Files) -> tuple[str, ...]:
        return tuple(sorted(path for path, was in files.tracked.items() if self.found.get(path) != was))

    def untracked(self, files: Files) -> set[str]:
        """The untracked paths. A nested `.git` folder counts as one path."""
        return {_up_to_git(path) for path in self.found if path not in files.tracked}


def unexcused(paths: set[str], files: Files, excused: Sequence[str]) -> tuple[str, ...]:
    paths = paths - ignored(paths, files)
    return tuple(sorted(paths.difference(globs.matching(paths, excused))))


def scan(
    archive: Iterable[bytes], files: Files, before: FolderScan, wanted: Sequence[str], into: Path
) -> FolderScan:
    """Fingerprints the archive's files, and copies wanted plain files changed since `before` to `into`."""
    result = FolderScan()
    room, brought, own = MAX_WANTED_BYTES, 0, globs.own_folders(files.tracked)
    for member in read_tar(archive, MAX_BYTES, MAX_FILES):
        path = member.path
        if member.kind == "folder":
            result.folders.add(path)
            continue
        result.modified[path] = member.modified
        is_wanted = path not in files.tracked and globs.finds(path, wanted, own) and _up_to_git(path) == path
        if not is_wanted:
            result.found[path] = _fingerprint(member, member.content, result.found)
        elif member.kind not in ("file", "executable"):
            result.found[path] = _fingerprint(member, (), result.found)
            result.problems.append(
                f"{code(readable(path), 300)} is a link or a special file, so it is not kept"
            )
        else:
            room -= member.size
            if room < 0 or brought == MAX_WANTED_FILES:
                raise Unreadable(
                    f"the reports and captures are past the limit of {MAX_WANTED_BYTES:,} bytes"
                    f" or {MAX_WANTED_FILES:,} files"
                )
            copy = into / native(path)
            result.found[path] = _fingerprint(member, _copied(member.content, copy), result.found)
            if (result.found[path], member.modified) == (before.found.get(path), before.modified.get(path)):
                copy.unlink()
            else:
                brought += 1
    return result


def _fingerprint(
    member: ArchiveMember, content: Iterable[bytes], found: Mapping[str, Fingerprint]
) -> Fingerprint:
    if member.kind == "hardlink":  # A second name of a file that came earlier.
        return found.get(member.target, Fingerprint("special", b""))
    digest = hashlib.sha256(member.target.encode(errors="surrogateescape"))
    for piece in content:
        digest.update(piece)
    return Fingerprint(member.kind, digest.digest())


def _copied(content: Iterable[bytes], copy: Path) -> Iterable[bytes]:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("wb") as file:
        for piece in content:
            file.write(piece)
            yield piece


def _up_to_git(path: str) -> str:
    outside, git, _ = f"/{path}".partition("/.git/")
    return f"{outside}/.git"[1:] if git else path
