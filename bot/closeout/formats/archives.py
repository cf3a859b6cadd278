"""Tar archives as streams. Nothing is extracted, so no link is ever followed."""

import io
import math
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import code

MemberKind = Literal["file", "executable", "folder", "symlink", "hardlink", "special"]

_CHUNK = 1 << 16
_MAX_HEADER = 1 << 20
_LONG_HEADERS = (b"x", b"X", b"g", b"L", b"K")  # `tarfile` reads these into memory whole.


@dataclass(frozen=True, slots=True)
class ArchiveMember:
    path: str
    kind: MemberKind
    size: int = 0
    modified: int = 0
    target: str = ""  # Of a link.
    content: Iterable[bytes] = ()  # When read from an archive, it is gone once the next member is taken.


def is_inside(path: str) -> bool:
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def read_tar(pieces: Iterable[bytes], max_bytes: int, max_members: int) -> Iterator[ArchiveMember]:
    """The members of a plain or compressed archive of one folder, with paths from that folder."""
    total = 0
    stream = io.BufferedReader(_Stream(iter(pieces)), _CHUNK)
    try:
        with tarfile.open(fileobj=stream, mode="r|*", tarinfo=_StrictHeader, encoding="utf-8") as archive:
            for number, header in enumerate(iter(archive.next, None)):
                archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
                total += header.size
                if total > max_bytes:
                    raise Unreadable(f"the files are larger than the limit of {max_bytes:,} bytes")
                if number > max_members:
                    raise Unreadable(f"there are more files than the limit of {max_members:,}")
                if path := _below_top(header.name):
                    yield _member(archive, header, path)
    # `tarfile` raises TypeError for a gzip header that is cut short.
    except (tarfile.TarError, zlib.error, EOFError, TypeError) as error:
        raise _damaged(error) from None


def write_tar(members: Iterable[ArchiveMember], owner: int = 0) -> Iterator[bytes]:
    """Writes a tar archive of files, folders and symbolic links."""
    types = {"folder": tarfile.DIRTYPE, "symlink": tarfile.SYMTYPE}
    waiting = bytearray()
    for member in members:
        header = tarfile.TarInfo(member.path)
        header.type = types.get(member.kind, tarfile.REGTYPE)
        header.mode = 0o644 if member.kind == "file" else 0o755
        header.size, header.mtime, header.linkname = member.size, member.modified, member.target
        header.uid = header.gid = owner
        waiting += header.tobuf(tarfile.GNU_FORMAT, "utf-8")
        for piece in member.content:
            waiting += piece
            if len(waiting) >= _CHUNK:
                yield bytes(waiting)
                waiting.clear()
        waiting += bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(waiting) + bytes(2 * tarfile.BLOCKSIZE)


def _below_top(name: str) -> str:
    if not is_inside(name):
        raise Unreadable(f"the archive has a path that leaves its folder: {code(ascii(name)[1:-1], 300)}")
    return name.partition("/")[2]


def _member(archive: tarfile.TarFile, header: tarfile.TarInfo, path: str) -> ArchiveMember:
    modified = int(header.mtime)
    if header.isreg() and not header.issparse():
        kind: MemberKind = "executable" if header.mode & 0o100 else "file"
        return ArchiveMember(path, kind, header.size, modified, content=_content(archive, header))
    if header.issym():
        return ArchiveMember(path, "symlink", 0, modified, header.linkname)
    if header.islnk():
        return ArchiveMember(path, "hardlink", 0, modified, _below_top(header.linkname))
    return ArchiveMember(path, "folder" if header.isdir() else "special", 0, modified)


def _content(archive: tarfile.TarFile, header: tarfile.TarInfo) -> Iterator[bytes]:
    """Reads a member's bytes straight from the stream, because `extractfile` is slow for small files."""
    try:
        for start in range(0, header.size, _CHUNK):
            size = min(_CHUNK, header.size - start)
            if len(piece := archive.fileobj.read(size)) < size:
                raise _damaged("it ends within a file")
            yield piece
    except tarfile.TarError as error:
        raise _damaged(error) from None


def _damaged(cause: object) -> Unreadable:
    return Unreadable(f"the archive is damaged or cut short ({cause})")


class _StrictHeader(tarfile.TarInfo):
    """Refuses a missing or damaged header, which `tarfile` would take for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            header = super().fromtarfile(archive)
        except (tarfile.HeaderError, ValueError, RecursionError) as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise _damaged(error) from None
        if header.size < 0 or not math.isfinite(header.mtime):  # A PAX header can replace both.
            raise _damaged("a header has an impossible size or time")
        return header

    def _proc_member(self, archive: tarfile.TarFile) -> object:
        if self.size < 0 or (self.type in _LONG_HEADERS and self.size > _MAX_HEADER):
            raise _damaged("a header has an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc]


class _Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
