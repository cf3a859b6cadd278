"""Whose code runs on the host, and when none does."""

import pytest

from tests.workflows.app.hosted.support import history, item, opened, result, shop

pytestmark = pytest.mark.slow


def test_a_strangers_code_waits_for_a_maintainer_on_each_head(host, github):
    app = host()
    pr = opened(shop(github, item(), {"id": "review", "kind": "review"}), author="eve", fork=True)
    pr.comment("eve", "/closeout run")
    pr.comment("eve", f"/closeout allow-run {pr.head}")
    app.settle_runs()
    waiting = result(app, pr)
    assert (waiting.who, waiting.next) == ("maintainer", f"/closeout allow-run {pr.head[:7]}")
    assert pr.check().conclusion == "action_required"
    assert history(app, pr) == []

    pr.comment("ann", waiting.next)
    app.settle_runs()
    assert (result(app, pr).state, result(app, pr, "review").state) == ("passed", "missing")
    assert pr.check().conclusion != "success"

    pr.push({"test.sh": "echo new"})
    app.settle_runs()
    assert history(app, pr) == [("tests", "passed")]
    assert result(app, pr).next == f"/closeout allow-run {pr.head[:7]}"


def test_a_writers_fork_a_reader_and_a_bot_wait_too(host, github):
    app, repo = host(), shop(github)
    pulls = {
        "from a fork": opened(repo, fork=True),
        "no write access": opened(repo, author="eve"),
        "author has no": opened(repo, author=github.bot("copilot")),
    }
    app.settle_runs()
    for reason, pr in pulls.items():
        assert reason in result(app, pr).message
    assert app.sql("select id from hosted_runs") == []


@pytest.mark.parametrize(
    ("settings", "keys", "reason"),
    [
        ({"hosted_runs": ""}, {}, "hosted runs are off"),
        ({}, {"trust": ["actions"]}, "does not list `host`"),
    ],
)
def test_nothing_runs_unless_the_operator_and_the_policy_allow_it(host, github, settings, keys, reason):
    app = host(**settings)
    pr = opened(shop(github, **keys))
    pr.comment("bob", "/closeout run")
    app.settle_runs()
    assert app.sql("select id from hosted_runs") == []
    assert any(reason in comment.body for comment in pr.our_comments)


def test_only_container_items_that_apply_run(host, github):
    app = host()
    bare = {"id": "bare", "kind": "command", "run": "true"}
    pr = opened(shop(github, item(), item("docs", paths=["docs/"]), bare))
    app.settle_runs()
    assert history(app, pr) == [("tests", "passed")]
