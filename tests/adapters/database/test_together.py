"""Several processes on one PostgreSQL database, each with a data folder of its own."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import procrastinate
import pytest

from closeout.adapters.containers import Engine
from closeout.adapters.database import handover
from closeout.adapters.database.connection import LockLost, open_database
from closeout.adapters.database.subjects import Subject
from tests.adapters.database.support import worker
from tests.support import engine, postgres, s3
from tests.support.app import App, wait_for
from tests.support.containers import owned
from tests.support.shop import TESTS, THREADS, shop
from tests.workflows.app.hosted import support as hosted

pytestmark = pytest.mark.slow


def test_two_servers_and_a_worker_gate_together_and_outlive_a_kill(github, tmp_path, stack):
    settings = {"process": True, "database": postgres.new(), **s3.settings()}
    one = App(github, tmp_path / "one", queues="none", **settings)
    two = App(github, tmp_path / "two", queues="none", **settings)
    with ThreadPoolExecutor() as pool:  # Both find an empty database.
        list(pool.map(stack.enter_context, [one, two]))
    first = stack.enter_context(worker(one, tmp_path / "worker", "--queue", "checks"))
    repo, pulls = shop(github, TESTS), []
    for app in (one, two, one):
        github.webhooks.url = f"{app.url}/webhook"
        pulls.append(repo.open_pull("bob"))

    client, record = one.client(pulls[0], "ann"), one.new_run(pulls[0], "tests")
    client.admit(record)
    two.client(pulls[0], "ann").finish(one.ended(record), one.blobs)
    client.submit([record.id])
    one.settle()
    assert [pr.check().conclusion == "success" for pr in pulls] == [True, False, False]
    assert [len(pr.comments) for pr in pulls] == [1, 1, 1]
    assert not (two.data / "blobs").exists()

    asked, killed = threading.Event(), threading.Event()
    other = shop(github, THREADS, name="acme/other")
    one.settle()
    github.faults.before("POST /graphql", lambda: (asked.set(), killed.wait(60)))
    pr = other.open_pull("bob")
    assert asked.wait(60)
    first.kill()
    killed.set()
    assert pr.check() is None
    with App(github, tmp_path / "three", database=one.database_url) as three:
        three.settle()
    assert pr.check().conclusion == "success"


def test_a_starting_worker_deletes_a_dead_workers_job_and_takes_a_waiting_one(stack):
    database = stack.enter_context(open_database(postgres.new()))
    app = stack.enter_context(database.procrastinate())
    stranded, waiting, ran = Subject.pull(1, 1), Subject.pull(1, 2), []
    for subject in (stranded, waiting, waiting):
        handover.send(app, subject)
    assert handover.waiting(app) == {stranded.key, waiting.key}

    async def take_one_and_vanish():
        connector = procrastinate.PsycopgConnector(conninfo=database.conninfo)
        async with procrastinate.App(connector=connector).open_async() as dead:
            id = await dead.job_manager.register_worker()
            await dead.job_manager.fetch_job(None, id)
            await dead.job_manager.unregister_worker(id)

    asyncio.run(take_one_and_vanish())
    assert handover.waiting(app) == {waiting.key}
    with handover.working(database, 1, ran.append):
        wait_for(lambda: not app.job_manager.list_jobs(), "every job to be deleted")
    assert ran == [waiting]


def test_a_database_restart_drops_locks_and_work_goes_on(github, tmp_path, stack):
    server = stack.enter_context(postgres.own())
    app = stack.enter_context(App(github, tmp_path, database=server.new()))
    database = stack.enter_context(open_database(app.database_url))
    repo = shop(github, THREADS)
    with pytest.raises(LockLost), database.lock("held"):  # noqa: PT012
        server.restart()
        with database.writing() as connection:
            connection.exec_driver_sql("insert into pauses values (1, 0)")
    assert app.sql("select * from pauses") == []
    pr = repo.open_pull("bob")
    app.settle(retries=True)
    assert pr.check().conclusion == "success"


def test_a_hosted_run_is_followed_and_cancelled_from_another_machine(github, tmp_path, stack, monkeypatch):
    address = engine.address()
    for name, value in engine.environment(address).items():
        monkeypatch.setenv(name, value)
    settings = {"database": postgres.new(), "hosted_runs": True, "docker_host": address, **s3.settings()}
    app = stack.enter_context(App(github, tmp_path / "front", queues="checks", **settings))
    stack.enter_context(worker(app, tmp_path / "runner", "--queue", "hosted"))
    runners = Engine(tmp_path / "runner" / "hosted" / "containers", address)
    pr = hosted.opened(hosted.shop(github), hosted.SLEEP)
    id = hosted.sleeping(app, pr)

    with App(github, tmp_path / "late", **settings) as late:  # It must not take that run for a lost one.
        assert hosted.sleeping(late, pr) == id
    github.webhooks.url = f"{app.url}/webhook"
    assert (hosted.ids(app, "running"), owned(runners)["containers"]) == ([id], 1)

    pr.push({"test.sh": "true"})
    app.settle_runs()
    assert hosted.history(app, pr) == [("tests", "cancelled"), ("tests", "passed")]
    wait_for(lambda: owned(runners) == {}, "the containers to be removed")
