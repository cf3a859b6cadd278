"""One contract for both databases."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from closeout.adapters.database import deliveries, queue, repositories, tables
from closeout.adapters.database.connection import open_database
from closeout.adapters.database.log_rows import LogRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.process.live_logs import LiveLogs, LogFolder
from closeout.core.model.errors import Unreadable
from closeout.formats.github.webhook import RepositoryChanged, WebhookEvent
from tests.support.app import wait_for

PULL = Subject.pull(1, 2)


@pytest.fixture
def other(database, place):
    """As another machine sees it. On SQLite there are only other threads."""
    with open_database(place) if database.shared else nullcontext(database) as opened:
        yield opened


def test_migrations_give_the_tables(database):
    options = {"include_name": lambda name, *_: not (name or "").startswith("procrastinate_")}
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []


def test_a_newer_format_is_refused_untouched(place):
    with open_database(place) as database, database.writing() as connection:
        connection.exec_driver_sql("update alembic_version set version_num = '9999'")
        connection.exec_driver_sql("drop table due")
    with pytest.raises(Unreadable, match="format 9999, which is newer"), open_database(place):
        pass
    with database.reading() as connection:
        assert connection.exec_driver_sql("select * from alembic_version").all() == [("9999",)]
        assert not connection.dialect.has_table(connection, "due")
    database.engine.dispose()


def test_racing_writers_lose_nothing_and_deliveries_appear_in_order(database, other):
    with database.writing() as connection:
        repositories.save(connection, InstalledRepository(1, 1, "acme/shop", "main", False))

    def write(n):
        with (database, other)[n % 2].writing() as connection:
            event = WebhookEvent(installation=n // 2, repositories=(), hint=RepositoryChanged())
            deliveries.add(connection, {str(n // 2): event}, 0)
            queue.add(connection, PULL, 0)
        with database.reading() as connection:
            return deliveries.latest(connection), len(deliveries.since(connection, 0))

    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(write, range(60)))
    assert all(latest == count for latest, count in seen)
    with database.reading() as connection:
        assert (queue.find(connection, PULL).asked, deliveries.latest(connection)) == (60, 30)


def test_a_failed_transaction_stores_nothing(database):
    with pytest.raises(KeyError), database.lock("a"), database.writing() as connection:  # noqa: PT012
        queue.add(connection, PULL, 0)
        raise KeyError
    with database.reading() as connection:
        assert queue.backlog(connection, 1) == 0


def test_a_lock_excludes_until_it_is_let_go(database, other):
    entered = threading.Event()

    def enter(key, wait):
        with other.lock(key, wait=wait) as had:
            if wait:
                entered.set()
            return had

    with ThreadPoolExecutor() as pool:
        with database.lock("a"), database.lock("b"):
            waiting = pool.submit(enter, "a", True)
            assert list(pool.map(enter, "abc", [False] * 3)) == [False, False, True]
            assert not entered.is_set()
        assert waiting.result(60)


def test_text_with_a_nul_is_no_failure(database):
    with database.writing() as connection:
        repositories.save(connection, InstalledRepository(1, 1, "acme/shop", "main", False))
        queue.add(connection, PULL, 0)
        queue.failed(connection, queue.find(connection, PULL), "a\0b", 0)
        assert queue.find(connection, PULL).cause == "ab"
        assert repositories.named(connection, "acme/\0") is None


def test_a_live_log_is_read_while_it_is_written(database, other, tmp_path):
    writer, reader = (LiveLogs(LogRows(d) if d.shared else LogFolder(tmp_path)) for d in (database, other))
    with writer.writing("run") as write:
        write(b"caf\xc3")
        wait_for(lambda: reader.read("run", 0) == ("caf", 3))
        write(b"\xa9\0!")
    assert reader.read("run", 3) == ("é\0!", 7)
    assert reader.read("run", 10**30) == ("", 10**30)
    reader.store.remove("run")
    assert writer.read("run", 0) == ("", 0)
