"""One contract for every ledger store."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from closeout.adapters.database import tables
from closeout.adapters.database.connection import open_database
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.postgres import Postgres
from closeout.adapters.database.sqlite import Sqlite
from closeout.adapters.database.subjects import Subject
from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.core.model.errors import Conflict, Unreadable
from closeout.core.model.ledger import Provider, RunFinished
from tests.support import postgres
from tests.support.long_history import pushed


def entry(name):
    return Provider(key=name, at=datetime(2026, 1, 1, tzinfo=UTC), name=name)


def connect(path):
    if str(path).startswith("postgresql:"):
        return LedgerRows(Postgres(path), Subject.pull(1, 2))
    path = Path(path)
    return LedgerFile(path) if path.suffix == ".jsonl" else LedgerRows(Sqlite(path), Subject.pull(1, 2))


def keep_appending(path, writer):
    store = connect(path)
    for name in (f"{writer}-{n}" for n in range(10)):
        while name not in (ledger := store.read()):
            with suppress(Conflict):
                store.append([entry(name)], len(ledger.entries))


def rewrite(store, change):
    if isinstance(store, LedgerFile):
        store.path.write_bytes(
            b"".join(line + b"\n" for line in change(store.path.read_bytes().splitlines()))
        )
        return
    with store.database.writing() as connection:
        lines = [row.line for row in connection.execute(tables.ledger_lines.select())]
        connection.execute(tables.ledger_lines.delete())
        rows = [{**store.subject.columns, "position": n, "line": x} for n, x in enumerate(change(lines), 1)]
        connection.execute(tables.ledger_lines.insert(), rows)


@pytest.fixture(params=["ledger.jsonl", "closeout.db", pytest.param("postgres", marks=pytest.mark.slow)])
def path(request, tmp_path):
    if request.param == "postgres":
        with open_database(url := postgres.new()):
            return url
    with open_database(tmp_path / "closeout.db"):
        return tmp_path / request.param


def test_entries_come_back_in_order(path):
    store = connect(path)
    assert store.read().entries == ()
    store.append([entry("a"), entry("é\n")], 0)
    store.append([entry("c")], 2)
    assert connect(path).read().entries == (entry("a"), entry("é\n"), entry("c"))


@pytest.mark.parametrize("expected", [0, 2])
def test_another_length_is_a_conflict_that_stores_nothing(path, expected):
    store = connect(path)
    store.append([entry("a")], 0)
    with pytest.raises(Conflict):
        store.append([entry("b")], expected)
    assert store.read().entries == (entry("a"),)


def test_threads_lose_nothing(path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(keep_appending, [path] * 4, "abcd"))
    assert len(connect(path).read().entries) == 40


@pytest.mark.slow
def test_processes_lose_nothing(path):
    code = f"import sys; from {__name__} import keep_appending as k; k(*sys.argv[1:])"
    root = Path(__file__).parents[3]
    writers = [subprocess.Popen([sys.executable, "-c", code, path, name], cwd=root) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(connect(path).read().entries) == 30


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: [lines[0].replace(b'"name":"a"', b'"name":"x"'), *lines[1:]], "line 1 does not match"),
        (lambda lines: [lines[0], lines[2]], "line 2 does not match"),
        (lambda lines: [*lines[:2], lines[2].replace(b'"v":1', b'"v":2')], "newer than this Closeout"),
    ],
)
def test_an_edited_ledger_is_unreadable(path, change, cause):
    store = connect(path)
    store.append([entry("a"), entry("b"), entry("c")], 0)
    rewrite(store, change)
    with pytest.raises(Unreadable, match=cause):
        store.read()


def scenarios(ledger):
    return [len(finish.outcome.reports[0].cucumber.pickles) for finish in ledger.all(RunFinished)]


def test_only_one_heads_scenarios_are_read_and_the_verdict_is_the_same(path):
    store, story = connect(path), pushed(20, scenarios=100)
    whole, verdict = story.ledger, story.verdict()
    store.append(whole.entries, 0)
    story.ledger = store.read()
    assert scenarios(story.ledger) == [0] * 19 + [100]
    assert [entry.key for entry in story.ledger.entries] == [entry.key for entry in whole.entries]
    assert (story.verdict(), len(verdict.history)) == (verdict, 20)
    first = whole.all(RunFinished)[0]
    assert store.read(first.outcome.checkout.commit).all(RunFinished)[0] == first


def test_memory_follows_the_head_and_not_the_history(path):
    store, peaks, stored = connect(path), [], 0
    entries = pushed(100, scenarios=2000).ledger.entries
    for length in (len(entries) // 4, len(entries)):
        store.append(entries[stored : length - 1], stored)
        tracemalloc.start()
        store.append([entries[length - 1]], length - 1)
        stored = len(store.read().entries)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_an_edit_among_the_skipped_scenarios_is_noticed(path):
    store = connect(path)
    store.append(pushed(2, scenarios=100).ledger.entries, 0)
    rewrite(store, lambda lines: b"\n".join(lines).replace(b"Scenario 7", b"Scenario 8", 1).split(b"\n"))
    with pytest.raises(Unreadable, match="does not match its checksum"):
        store.read()


def test_a_last_line_that_lacks_only_its_line_end_is_kept(tmp_path):
    store = LedgerFile(tmp_path / "ledger.jsonl")
    store.append([entry("a")], 0)
    store.path.write_bytes(store.path.read_bytes()[:-1])
    store.append([entry("b")], 1)
    assert store.read().entries == (entry("a"), entry("b"))


def test_a_line_cut_off_by_a_crash_is_dropped(tmp_path):
    store = LedgerFile(tmp_path / "ledger.jsonl")
    store.append([entry("a"), entry("b")], 0)
    store.path.write_bytes(store.path.read_bytes()[:-20])
    assert store.read().entries == (entry("a"),)
    store.append([entry("c")], 1)
    assert store.read().entries == (entry("a"), entry("c"))


def test_migrations_give_the_tables_in_a_durable_database(tmp_path):
    with open_database(tmp_path / "closeout.db") as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
