"""The API, and `closeout run --hosted`."""

import json

import pytest

from closeout.adapters.process.live_logs import LiveLogs, LogFolder
from closeout.adapters.process.log import MAX_BYTES
from closeout.core.model.errors import Refused
from tests.workflows.app.hosted.support import SLEEP, closeout, history, ids, item, opened, shop, sleeping


@pytest.mark.slow
def test_the_command_prints_ids_follows_the_log_and_exits_as_run_does(host, github):
    app = host()
    pr = opened(shop(github, item(run="echo hello"), item("lint", "exit 4", paths=["lint/"])))
    app.settle_runs()

    def run(*items):
        return closeout(app, pr, "run", "--hosted", *items, GH_TOKEN=app.token("bob"))

    passed = run("tests")
    [record] = json.loads(passed.stdout)["runs"]
    assert (passed.returncode, record["item"], record["state"]) == (0, "tests", "passed")
    assert passed.stderr.startswith(f"queued  tests  {record['id']}\n")
    assert "| hello\n" in passed.stderr
    nothing = run()
    assert (nothing.returncode, json.loads(nothing.stdout)["runs"]) == (0, [])
    assert [run("lint").returncode, run("absent").returncode] == [1, 2]
    assert closeout(app, pr, "run", "--hosted", GH_TOKEN=app.token("eve")).returncode == 3


@pytest.mark.slow
def test_the_author_may_ask_once_allowed_and_a_running_item_is_not_doubled(host, github):
    app = host()
    pr = opened(shop(github), SLEEP, author="eve", fork=True)
    with pytest.raises(Refused, match="allow-run"):
        app.client(pr, "eve").start()
    pr.comment("ann", f"/closeout allow-run {pr.head}")
    id = sleeping(app, pr)

    assert [run.id for run in app.client(pr, "eve").start(["tests"]).runs] == [id]
    for stranger in ("mallory", None, pr.workflow_run()):
        with pytest.raises(Refused, match="token"):
            app.client(pr, stranger).start()
    assert history(app, pr) == [("tests", "running")]


@pytest.mark.slow
def test_the_log_is_masked_read_from_an_offset_and_private_with_its_repository(host, github):
    app, repo = host(), shop(github, private=True)
    repo.grant("reader", "read")
    pr, other = opened(repo, f"echo key ghp_{'a' * 36}; echo end"), repo.open_pull("eve")
    app.settle_runs()
    [id] = ids(app, "ended")

    whole = app.client(pr, "reader").progress(id)
    assert whole.log.endswith("key ***\nend\n")
    assert app.client(pr, "reader").progress(id, whole.offset - 4).log == "end\n"
    for client in (app.client(pr, "mallory"), app.client(pr)):
        with pytest.raises(Refused, match="not yours to read"):
            client.progress(id)
    with pytest.raises(Refused, match="not a recent hosted run"):
        app.client(other, "reader").progress(id)
    with pytest.raises(Refused, match="`offset` is a number"):
        app.client(pr, "reader").progress(id, -1)


def test_a_long_log_is_bounded_and_what_was_read_of_it_stays_true(tmp_path):
    logs = LiveLogs(LogFolder(tmp_path))
    with logs.writing("run") as write:
        write("é".encode()[:1])
        assert logs.read("run", 0) == ("", 0)
        write("é".encode()[1:] + b"x" * 3 * MAX_BYTES + b"end")
        head, offset = logs.read("run", 0)
    tail, size = logs.read("run", offset)
    assert (head[:2], tail[-4:], logs.read("run", 0)[0]) == ("éx", "xend", head + tail)
    assert "bytes left out" in tail
    assert size <= MAX_BYTES
