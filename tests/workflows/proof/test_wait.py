"""`closeout status --wait`."""

from types import SimpleNamespace

import pytest

from closeout.adapters.github.client import BadCredentials
from closeout.core.model.errors import Unavailable
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.workflows.gate import wait as waiting
from tests.support.cli import command, ended, eventually


def verdict(*who, state="pending"):
    items = tuple(ItemResult(id=name, state=state, message="", who=name, next="go on") for name in who)
    return Verdict(decision="blocked", head="1", base="main", items=items, author_done="author" not in who)


@pytest.fixture
def wait(monkeypatch):
    """Waits on those answers, the last of which repeats, by a clock that only sleeping moves."""
    pauses = []
    monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: sum(pauses), sleep=pauses.append))

    def call(*answers, timeout=100):
        def read():
            answer = answers[min(len(pauses), len(answers) - 1)]
            if isinstance(answer, Exception):
                raise answer
            return answer

        return waiting.wait(read, timeout, lambda _: None)

    call.pauses = pauses
    return call


@pytest.mark.parametrize(
    "last", [verdict("reviewer"), verdict("ci", "author"), verdict("ci", "maintainer", state="exhausted")]
)
def test_it_returns_when_a_person_must_act(wait, last):
    assert wait(verdict("ci", "reviewer"), last) == last
    assert len(wait.pauses) == 1


def test_it_gives_the_last_verdict_at_the_timeout(wait):
    assert (wait(verdict("ci")), sum(wait.pauses)) == (verdict("ci"), 100)


def test_it_outlasts_an_outage_and_honours_retry_after(wait):
    assert wait(Unavailable("down"), Unavailable("limit", 60), verdict("reviewer")) == verdict("reviewer")
    assert wait.pauses[1] == 60


@pytest.mark.parametrize(
    ("error", "spent"),
    [(Unavailable("down"), 100), (Unavailable("limit", 101), 0.5), (BadCredentials("no"), 0.5)],
)
def test_an_error_that_does_not_pass_is_raised(wait, error, spent):
    with pytest.raises(type(error)):
        wait(verdict("ci"), error)
    assert sum(wait.pauses) == spent


def test_what_only_github_can_answer_is_not_waited_for(project, closeout):
    project({"id": "ci", "kind": "ci"})
    answer = closeout("status", "--wait", "--timeout", 1)
    assert (answer.status, answer.err) == (3, "")


@pytest.mark.parametrize("words", ["--timeout 1", "--wait --timeout -1", "--wait --timeout nan"])
def test_a_bad_timeout(closeout, words):
    assert closeout("status", *words.split()).status == 2


@pytest.mark.slow
def test_it_waits_for_a_run_in_another_process(project, closeout, spawn, tmp_path):
    project(command(run="until [ -e ../go ]; do sleep 0.05; done"))
    spawn("run")
    eventually(lambda: closeout("status").states == {"tests": "pending"})
    assert "stopped waiting" in closeout("status", "--wait", "--timeout", 0.1).err
    waiter = spawn("status", "--wait", "--json")
    assert waiter.stderr.readline() == "closeout: waiting for tests\n"
    (tmp_path / "go").touch()
    assert ended(waiter).states == {"tests": "passed"}
