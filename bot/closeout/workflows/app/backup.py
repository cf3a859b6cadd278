"""Moving an installation: to a backup and back, or from SQLite to PostgreSQL."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from closeout.adapters.database import copying
from closeout.adapters.database.connection import Database
from closeout.adapters.database.sqlite import alone_at, open_sqlite, snapshot
from closeout.adapters.storage import credentials
from closeout.adapters.storage.blobs import BlobFolder, Blobs
from closeout.core.model.errors import Refused, Unreadable

DATABASE = "closeout.db"


class Copied(NamedTuple):
    ledgers: int
    files: int


def back_up(database: Path, data: Path, folder: Path) -> Copied:
    """The App may be running. A blob is stored before a ledger names it, so the blobs are copied last."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not empty")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".incomplete-") as scratch:
        draft = Path(scratch, "backup")
        draft.mkdir(0o700)
        snapshot(database, draft / DATABASE)
        with _copy_of(draft / DATABASE) as copy:
            copied = Copied(len(copying.subjects(copy)), _copy_files(data, draft))
        os.sync()
        draft.replace(folder)
    return copied


def restore(folder: Path, database: Path, data: Path) -> Copied:
    """The database is put in place last, so a restore that was cut off can be run again."""
    with alone_at(database), _copy_of(folder / DATABASE) as copy:
        for path in (database, Path(f"{database}-wal")):
            if path.exists():
                raise Refused(f"{path} exists; move it away, or restore into a new data folder")
        data.mkdir(0o700, parents=True, exist_ok=True)
        copied = Copied(len(copying.subjects(copy)), _copy_files(folder, data))
        with tempfile.TemporaryDirectory(dir=database.parent, prefix=".incomplete-") as scratch:
            snapshot(folder / DATABASE, Path(scratch, DATABASE))
            os.sync()
            Path(scratch, DATABASE).replace(database)
    return copied


def copy(source: Path, data: Path, target: Database, blobs: Callable[[int], Blobs] | None) -> Copied:
    """The App must be stopped. With no other store for them, the blobs stay where they are."""
    if not source.is_file():
        raise Refused(f"there is no database at {source}")
    with alone_at(source), _copy_of(source) as old:
        ledgers = copying.verify(old)
        copying.prepare(target)
        files = _copy_blobs(data, blobs) if blobs else 0
        copying.copy(old, target)
    return Copied(ledgers, files)


@contextmanager
def _copy_of(path: Path) -> Iterator[Database]:
    """Opens a temporary copy, because opening a database migrates it and the original must not change."""
    with tempfile.TemporaryDirectory(prefix="closeout-") as scratch:
        snapshot(path, copy := Path(scratch, DATABASE))
        try:
            with open_sqlite(copy) as database:
                yield database
        except Unreadable as error:
            raise Unreadable(str(error).replace(str(copy), str(path))) from None


def _stored(data: Path) -> Iterator[tuple[int, BlobFolder, str]]:
    for folder in data.glob("blobs/*"):
        if folder.name.isdecimal():
            blobs = BlobFolder(folder)
            yield from ((int(folder.name), blobs, digest) for digest, _ in blobs.listed())


def _copy_blobs(data: Path, target: Callable[[int], Blobs]) -> int:
    count = 0
    for repository, blobs, digest in _stored(data):
        with blobs.open(digest) as content:
            try:
                target(repository).put(content, digest)
            except Refused as refusal:
                raise Unreadable(f"{blobs.path(digest)} is damaged: {refusal}") from None
        count += 1
    return count


def _copy_files(source: Path, target: Path) -> int:
    """Copies blobs and credentials with their modification times, which retention relies on."""
    count = 0
    for _, blobs, digest in _stored(source):
        path = target / blobs.path(digest).relative_to(source)
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # Retention removed it meanwhile.
            shutil.copy2(blobs.path(digest), path)
            count += 1
    if (source / credentials.NAME).exists() and not (target / credentials.NAME).exists():
        shutil.copy2(source / credentials.NAME, target)
    return count
