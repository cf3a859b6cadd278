"""Files that nothing needs are not kept, and those that something needs are."""

import io
import os
import threading
import time
from collections import defaultdict
from pathlib import Path

import pytest
import requests

from closeout.adapters.database import overview
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.values import digest
from tests.support.app import App, wait_for
from tests.support.shop import TESTS, opened


def upload(app, number, content):
    url = f"{app.url}/api/v1/repos/acme/shop/pulls/{number}/proof/files/{digest(content)}"
    return requests.put(url, content, headers={"Authorization": f"Bearer {app.token('ann')}"}).status_code


def test_only_a_pull_request_that_exists_takes_files(app):
    repo = opened(app, TESTS).repository
    before = app.stored()
    assert upload(app, 99, b"proof") == 404
    assert app.stored() == before
    with app.github.webhooks.dropped():
        unannounced = repo.open_pull("bob")
    assert upload(app, unannounced.number, b"proof") == 204


def test_a_partial_upload_is_removed_after_an_hour_without_a_write(github, tmp_path):
    with App(github, tmp_path, retention_days=0) as app:
        folder = app.data / "blobs" / str(opened(app, TESTS).repository.id)
        for name, minutes in (("abandoned", 61), ("slow", 59)):
            partial = folder / f".incoming-{name}" / "blob"
            partial.parent.mkdir(parents=True)
            partial.write_bytes(b"half")
            os.utime(partial, (0, time.time() - minutes * 60))
            os.utime(partial.parent, (0, 0))
        app.restart()
        wait_for(lambda: not (folder / ".incoming-abandoned").exists())
    assert (folder / ".incoming-slow/blob").exists()


def test_a_file_that_is_uploaded_again_while_retention_runs_stays(app, monkeypatch):
    blobs = BlobFolder(app.data / "blobs" / str(opened(app, TESTS).repository.id))
    again, unwanted = (blobs.put(io.BytesIO(content)) for content in (b"again", b"unwanted"))
    for each in (again, unwanted):
        os.utime(blobs.path(each), (0, 0))
    uploaded, listed = threading.Event(), threading.Event()

    def nothing_in_use(*_):
        listed.set()
        uploaded.wait(60)
        return set()

    monkeypatch.setattr(overview, "digests_in_use", nothing_in_use)
    app.restart()
    wait_for(listed.is_set)
    assert upload(app, 1, b"again") == 204
    uploaded.set()
    wait_for(lambda: not blobs.has(unwanted))
    app.stop()
    assert blobs.has(again)


@pytest.mark.parametrize("step", ["replace", "unlink"])
def test_storing_and_removing_hold_the_files_lock(tmp_path, monkeypatch, step):
    locks, locked, original = defaultdict(threading.Lock), [], getattr(Path, step)
    blobs = BlobFolder(tmp_path, locks.__getitem__)
    monkeypatch.setattr(Path, step, lambda *a: (locked.append(locks[digest(b"x")].locked()), original(*a)))
    assert blobs.remove(blobs.put(io.BytesIO(b"x")), time.time() + 1)
    assert locked == [True]
