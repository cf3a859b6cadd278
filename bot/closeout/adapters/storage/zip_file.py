"""A zip file from somebody else. Entries are read by name, and never unpacked to paths of their choosing."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, BinaryIO, cast

from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import code

MAX_BYTES = 2 * 1024**3
MAX_ENTRIES = 20_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


@dataclass(frozen=True)
class Archive:
    zip: zipfile.ZipFile

    def names(self) -> list[str]:
        return self.zip.namelist()

    def open(self, name: str, limit: int = MAX_BYTES) -> BinaryIO:
        """zipfile stops at the size that an entry declares, so that size can be believed."""
        try:
            entry = self.zip.getinfo(name)
        except KeyError:
            raise Unreadable(f"it has no {code(name)}") from None
        if entry.file_size > limit:
            raise Unreadable(f"its {code(name)} is over the limit of {limit // 2**20:,} MB")
        if not 0 <= entry.header_offset < self.zip.start_dir:
            raise Unreadable("it is damaged")
        return cast("BinaryIO", self.zip.open(entry))

    def read(self, name: str, limit: int) -> bytes:
        with self.open(name, limit) as content:
            return content.read(limit)


@contextmanager
def open_archive(file: IO[bytes], limit: int = MAX_BYTES) -> Iterator[Archive]:
    """Damage raises Unreadable, also when it only shows while an entry is read."""
    try:
        with zipfile.ZipFile(file) as opened:
            _check(opened.infolist(), limit)
            yield Archive(opened)
    except _DAMAGE as error:
        raise Unreadable(f"it is not a sound zip file ({code(str(error))})") from None


def _check(entries: list[zipfile.ZipInfo], limit: int) -> None:
    if len(entries) > MAX_ENTRIES:
        raise Unreadable(f"it has more than {MAX_ENTRIES:,} files")
    if sum(entry.file_size for entry in entries) > limit:
        raise Unreadable(f"it is over the limit of {limit // 2**30} GB unpacked")
    if len({entry.filename for entry in entries}) < len(entries):
        raise Unreadable("it has two files with one name")
    for entry in entries:
        path, name = PurePosixPath(entry.filename), code(entry.filename)
        if path.is_absolute() or ".." in path.parts or "\\" in entry.filename:
            raise Unreadable(f"the path {name} leads out of it")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise Unreadable(f"{name} is a link")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"{name} is encrypted, or packed in a way that GitHub does not use")
