"""Signals, timeouts, pipes, locales and runs at the same time."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.cli import PASSING, command, ended, eventually, is_running, pid_in

pytestmark = pytest.mark.slow

CHILD = "sleep 120 & echo $! > ../pid"
HELD = "echo $$ > ../pid; until test -e ../go; do sleep 0.05; done"
ONE_ATTEMPT = {"maxFailedAttemptsPerItem": 1}


def test_a_timeout_kills_even_a_group_that_ignores_term(project, closeout, tmp_path):
    project(command(run=f"trap '' TERM; {CHILD}; wait", timeoutSeconds=1))
    [run] = closeout("run").json["runs"]
    assert (run["state"], run["summary"][:9]) == ("failed", "timed out")
    eventually(lambda: not is_running(pid_in(tmp_path / "pid")))


def test_a_straggler_is_ended_after_a_pass(project, closeout, tmp_path):
    project(command(run=CHILD))
    assert closeout("run").status == 0
    assert not is_running(pid_in(tmp_path / "pid"))


def test_a_daemon_that_keeps_the_pipe_does_not_hang_the_run(project, closeout, tmp_path):
    script = "import subprocess as s; print(s.Popen(['sleep', '120'], start_new_session=True).pid, file=open('../pid', 'w'))"  # noqa: E501
    project()
    assert closeout("run", "--", sys.executable, "-c", script).status == 0
    daemon = pid_in(tmp_path / "pid")
    assert is_running(daemon)
    os.kill(daemon, signal.SIGTERM)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_group_and_is_recorded(project, closeout, spawn, tmp_path, number):
    project(command(run=f"{CHILD}; wait"), command("next"), retry=ONE_ATTEMPT)
    process = spawn("run", "--json", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    child = pid_in(tmp_path / "pid")
    process.send_signal(number)
    answer = ended(process)
    assert (answer.status, answer.runs, is_running(child)) == (130, [("tests", "cancelled")], False)
    item = closeout("status").item("tests")
    assert ("was cancelled" in item["message"], item["attempts"]["failed"]) == (True, 0)


def test_a_killed_recorder_abandons_its_run_and_takes_the_command_with_it(project, closeout, spawn, tmp_path):
    project(command(run=f"trap '' TERM; {CHILD}; wait"))
    process = spawn("run")
    child = pid_in(tmp_path / "pid")
    assert closeout("status").states == {"tests": "pending"}
    process.kill()
    process.wait()
    eventually(lambda: not is_running(child))
    assert "was abandoned" in closeout("status").item("tests")["message"]


def test_two_runs_cannot_spend_the_last_attempt(project, closeout, spawn, tmp_path):
    project(command(run=f"{HELD}; false"), retry=ONE_ATTEMPT)
    processes = [spawn("run", "tests") for _ in range(3)]
    eventually(lambda: sum(process.poll() is not None for process in processes) == 2)
    (tmp_path / "go").touch()
    assert sorted(ended(process).status for process in processes) == [1, 3, 3]
    assert len(closeout("status").json["history"]) == 1


def test_runs_at_once_are_all_recorded(project, closeout, spawn):
    project(*map(command, "abcd"))
    assert [ended(process).status for process in [spawn("run", id) for id in "abcd"]] == [0] * 4
    assert closeout("status").status == 0


def test_output_comes_before_the_line_or_the_command_ends(project, spawn, tmp_path):
    project(command(run=f"printf '%s' 1 2; {HELD}"))
    process = spawn("run")
    process.stderr.readline()
    assert process.stderr.read(11).endswith("| 12")
    (tmp_path / "go").touch()
    assert ended(process).status == 0


def test_a_closed_pipe_changes_nothing(project, spawn):
    project(command(run="seq 100000"))
    reader, writer = os.pipe()
    os.close(reader)
    for words, status in [(["status"], 3), (["run"], 0), (["status", "--json"], 0)]:
        assert spawn(*words, stdout=writer, stderr=writer).wait(60) == status
    os.close(writer)


def test_an_ascii_locale(project, spawn):
    item = command(
        run=f"echo ✓; cp {PASSING} é.ndjson", cwd="é", hint="✓", reports={"cucumber": ["é/*.ndjson"]}
    )
    project(item, files={"é/a": ""}).switch("é", create=True)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    steps = [(["status"], 3), (["run"], 0), (["run", "--", "echo", "é", b"\xff"], 0), (["status"], 0)]
    for words, status in steps:
        answer = ended(spawn(*words, env=ascii_only))
        assert (answer.status, "a bug" in answer.err) == (status, False), answer


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["status"], {"rich", "requests", "github", "gherkin"}),
        (["run"], {"markdown_it", "closeout.adapters.containers", "closeout.adapters.app_client"}),
        (["cucumber", PASSING], {"pydantic", "yaml"}),
    ],
)
def test_a_command_imports_only_what_it_needs(project, words, unwanted):
    project(command())
    argv = [sys.executable, "-X", "importtime", "-m", "closeout", *words]
    lines = subprocess.run(argv, capture_output=True, text=True, check=False).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "msgspec" in imported
    assert not imported & unwanted


def test_serve_names_the_extra_that_it_needs():
    script = "import sys; sys.modules.update(fastapi=None, uvicorn=None, pydantic_settings=None); import closeout.__main__"  # noqa: E501
    done = subprocess.run([sys.executable, "-c", script, "serve"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "closeout-bot[server]" in done.stderr) == (3, True), done.stderr
