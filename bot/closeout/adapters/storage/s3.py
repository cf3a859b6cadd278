"""Blobs in S3-compatible storage."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

from obstore.exceptions import BaseError
from obstore.store import S3Store

from closeout.adapters.storage.blobs import MAX_BYTES, NAME, BlobLock, absent, name_of, receive
from closeout.core.model.errors import Unavailable

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_READ_AHEAD = 1 << 20


class Bucket:
    def __init__(self, url: str, endpoint: str | None, region: str, key_id: str, secret: str) -> None:
        """`url` is s3://BUCKET or s3://BUCKET/PREFIX. With no endpoint, it is on AWS."""
        name, _, prefix = url.removeprefix("s3://").partition("/")
        with _failures():
            self._store = S3Store(
                name,
                prefix=prefix.strip("/") or None,
                endpoint=endpoint or f"https://s3.{region}.amazonaws.com",
                region=region,
                access_key_id=key_id,
                secret_access_key=secret,
                client_options={"allow_http": True, "timeout": timedelta(minutes=2)},
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=15)},
            )

    def check(self) -> None:
        """Raises Unavailable unless the bucket exists and the keys open it."""
        with _failures():
            self._store.list_with_delimiter("check")

    def blobs(self, repository: int, lock: BlobLock = nullcontext) -> "BucketBlobs":
        return BucketBlobs(self._store, str(repository), lock)


@dataclass(frozen=True)
class BucketBlobs:
    store: S3Store
    folder: str
    lock: BlobLock

    def put(self, content: BinaryIO, expected: str | None = None, limit: int = MAX_BYTES) -> str:
        with tempfile.TemporaryFile() as file:  # Its name is not known until all of it has been read.
            digest = receive(content, file, expected, limit)
            file.seek(0)
            with self.lock(digest), _failures():
                self.store.put(self._key(digest), file)
        return digest

    def has(self, digest: str) -> bool:
        return self._size(digest) is not None

    def open(self, digest: str) -> BinaryIO:
        if (size := self._size(digest)) is None:
            raise absent(digest)
        return io.BufferedReader(_Ranges(self.store, self._key(digest), size), _READ_AHEAD)

    def listed(self) -> Iterator[tuple[str, float]]:
        with _failures():
            for each in chain.from_iterable(self.store.list(self.folder)):
                if NAME.fullmatch(name := each["path"].removeprefix(f"{self.folder}/")):
                    yield f"sha256:{name}", each["last_modified"].timestamp()

    def remove(self, digest: str, put_before: float) -> bool:
        with self.lock(digest), _failures(), suppress(FileNotFoundError):
            if self.store.head(self._key(digest))["last_modified"].timestamp() < put_before:
                self.store.delete(self._key(digest))
                return True
        return False

    def remove_partial(self, written_before: float) -> None:
        """A partial file has no name here. Only a bucket's lifecycle rule can list unfinished uploads."""

    def _size(self, digest: str) -> int | None:
        with _failures(), suppress(FileNotFoundError):
            return self.store.head(self._key(digest))["size"]
        return None

    def _key(self, digest: str) -> str:
        return f"{self.folder}/{name_of(digest)}"


class _Ranges(io.RawIOBase):
    """obstore's own reader is not a Python file, which is what zipfile and the report readers need."""

    def __init__(self, store: S3Store, key: str, size: int) -> None:
        self._store, self._key, self._size, self._position = store, key, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if (position := (0, self._position, self._size)[whence] + offset) < 0:
            raise OSError("cannot seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer)
        data = self._next(len(view))
        view[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(self._size)

    def _next(self, most: int) -> bytes:
        if (length := min(most, self._size - self._position)) <= 0:
            return b""
        with _failures():
            data = bytes(self._store.get_range(self._key, start=self._position, length=length))
        self._position += len(data)
        return data


@contextmanager
def _failures() -> Iterator[None]:
    """Turns storage errors into Unavailable. A report reader would blame an OSError on the file."""
    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        cause = str(error).partition("\n\nDebug source")[0]
        raise Unavailable(f"the storage for logs and reports failed: {' '.join(cause.split())}") from error
