"""One contract for both blob stores."""

import io
import random
import time
import zipfile

import pytest

from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.values import digest
from tests.support import s3


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.slow)])
def of(request, tmp_path):
    return (
        s3.bucket(s3.settings()).blobs
        if request.param == "bucket"
        else lambda id: BlobFolder(tmp_path / str(id))
    )


@pytest.mark.parametrize("size", [0, 10, 11 * 2**20])
def test_content_comes_back_and_a_reader_seeks(of, size):
    blobs, data = of(1), random.Random(size).randbytes(size)
    assert blobs.put(io.BytesIO(data)) == digest(data)
    with blobs.open(digest(data)) as content:
        assert content.read(4) == data[:4]
        assert content.seek(0, io.SEEK_END) == size
        assert content.read() == b""
        content.seek(size // 2)
        assert (content.read(3), content.tell()) == (data[size // 2 :][:3], min(size // 2 + 3, size))
        content.seek(0)
        assert content.read() == data


def test_a_reader_is_a_file(of):
    blobs, archive = of(1), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writing:
        writing.writestr("a", "inside")
    with blobs.open(blobs.put(io.BytesIO(archive.getvalue()))) as content:
        assert zipfile.ZipFile(content).read("a") == b"inside"
    with blobs.open(blobs.put(io.BytesIO(b"a\nb"))) as content:
        assert list(content) == [b"a\n", b"b"]


def test_what_is_refused_is_not_stored(of):
    blobs = of(1)
    with pytest.raises(Refused, match="digest is"):
        blobs.put(io.BytesIO(b"a"), digest(b"b"))
    with pytest.raises(Refused, match="over the limit"):
        blobs.put(io.BytesIO(b"ab"), limit=1)
    with pytest.raises(Refused, match="no file with the digest"):
        blobs.open(digest(b"a"))
    with pytest.raises(Refused, match="not a SHA-256"):
        blobs.has("sha256:../2")
    assert list(blobs.listed()) == []


def test_repositories_are_apart_and_files_can_be_removed(of):
    blobs, before = of(1), time.time()
    ours, theirs = blobs.put(io.BytesIO(b"ours")), of(12).put(io.BytesIO(b"theirs"))
    [(listed, stored_at)] = blobs.listed()
    assert (listed, blobs.has(ours), blobs.has(theirs)) == (ours, True, False)
    assert before - 2 < stored_at < time.time() + 2
    assert [blobs.remove(ours, stored_at + later) for later in (0, 1, 1)] == [False, True, False]
    assert (blobs.has(ours), of(12).has(theirs)) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [{"s3_secret_access_key": "hunter2"}, {"s3_url": "s3://absent"}])
def test_a_bucket_that_cannot_be_used_says_so(wrong):
    s3.bucket(s3.settings()).check()
    with pytest.raises(Unavailable, match="storage for logs and reports failed") as error:
        s3.bucket(s3.settings() | wrong).check()
    assert "hunter2" not in str(error.value)
