"""`closeout db`, and what `closeout worker` refuses."""

import json
import os
import sys
from unittest import mock

import pytest

from closeout.interfaces.cli.group import invoke
from tests.support import postgres, s3
from tests.support.app import App
from tests.support.shop import TESTS, opened


@pytest.fixture
def closeout(capsys):
    def run(app, *words):
        with mock.patch.dict(os.environ, app.environment, clear=True):
            status = invoke([*map(str, words), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def proved(github, tmp_path):
    with App(github, tmp_path) as app:
        pr = opened(app, TESTS)
        record = app.record(pr, "ann", "tests")
        app.settle()
        yield app, pr, record


def test_a_backup_of_a_running_app_is_restored(proved, closeout, github, tmp_path):
    app, pr, _ = proved
    backup, new = tmp_path / "backup", App(github, tmp_path / "new")
    counts = {"ledgers": 1, "files": len(app.stored()["files"])}
    assert closeout(app, "db", "backup", backup) == (0, counts)
    assert "is not empty" in closeout(app, "db", "backup", backup)[1]["error"]
    assert "stop it first" in closeout(app, "db", "restore", backup)[1]["error"]
    assert "no database at" in closeout(new, "db", "restore", tmp_path / "absent")[1]["error"]
    app.stop()
    assert closeout(new, "db", "restore", backup) == (0, counts)
    assert "exists; move it away" in closeout(new, "db", "restore", backup)[1]["error"]
    with new:
        assert new.client(pr, "ann").verdict().decision == "accepted"
        assert [path.name for path in new.stored()["files"]] == [path.name for path in app.stored()["files"]]


@pytest.mark.slow
def test_an_installation_moves_to_postgresql_and_s3(proved, closeout, github, tmp_path):
    app, pr, record = proved
    storage = s3.settings()
    new = App(github, tmp_path, database="postgres", **storage)
    assert "stop it first" in closeout(new, "db", "copy")[1]["error"]
    app.stop()
    before, file = app.stored(), (app.data / "closeout.db").read_bytes()

    used = App(github, tmp_path, database="postgres")
    used.sql("create table theirs (a int)")
    assert "is not empty" in closeout(used, "db", "copy")[1]["error"]
    assert used.sql("select tablename from pg_tables where schemaname = 'public'") == [("theirs",)]

    assert closeout(new, "db", "copy") == (0, {"ledgers": 1, "files": len(before["files"])})
    assert new.stored() == before
    assert (app.data / "closeout.db").read_bytes() == file
    assert s3.bucket(storage).blobs(pr.repository.id).open(record.outcome.log).read() == b"output\n"
    assert "is not empty" in closeout(new, "db", "copy")[1]["error"]
    with new:
        assert new.client(pr, "ann").verdict().decision == "accepted"
        pr.push({"more.txt": "more"})
        new.settle()
        assert pr.check().conclusion != "success"

    app.sql("update ledger_lines set line = replace(line, 'main', 'mine')")
    empty = App(github, tmp_path, database=postgres.new())
    assert "does not match" in closeout(empty, "db", "copy")[1]["error"]
    assert empty.sql("select tablename from pg_tables where schemaname = 'public'") == []


ABSENT = "postgresql://ann:hunter2@127.0.0.1:1/closeout"
BUCKET = {"s3_url": "s3://b", "s3_endpoint": "http://127.0.0.1:1", "s3_access_key_id": "k"}


@pytest.mark.parametrize(
    ("settings", "words", "message"),
    [
        ({}, "worker", "needs CLOSEOUT_DATABASE_URL on PostgreSQL"),
        ({"database": ABSENT}, "worker", "CLOSEOUT_PUBLIC_URL is not set"),
        ({"database": ABSENT}, "db copy", "there is no database at"),
        ({"database": ABSENT}, "db backup here", "use pg_dump"),
        ({"database": f"{ABSENT}?nonsense"}, "db copy", "not a valid postgresql:// URL"),
        ({}, "db copy", "set CLOSEOUT_DATABASE_URL"),
        ({"queues": "checks"}, "db copy", "on SQLite one process"),
        ({"queues": "all"}, "db copy", "CLOSEOUT_QUEUES: it is"),
        (BUCKET, "db copy", "set CLOSEOUT_S3_ACCESS_KEY_ID and"),
    ],
)
def test_what_cannot_work_is_named(closeout, github, tmp_path, settings, words, message):
    status, answer = closeout(App(github, tmp_path, **settings), *words.split())
    assert status in (2, 3)
    assert message in answer["error"]
    assert "hunter2" not in answer["error"]


@pytest.mark.parametrize(
    ("settings", "module", "library", "extra"),
    [
        ({"database": ABSENT}, "database.postgres", "psycopg", "postgres"),
        (BUCKET | {"s3_secret_access_key": "s"}, "storage.s3", "obstore.exceptions", "s3"),
    ],
)
def test_a_missing_extra_is_named(github, tmp_path, monkeypatch, settings, module, library, extra):
    monkeypatch.delitem(sys.modules, f"closeout.adapters.{module}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(Exception, match=rf"install `closeout-bot\[{extra}\]`"):
        App(github, tmp_path, **settings).start()
