"""How words are parsed, and how shells complete them."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import tools
from tests.support.cli import command, ended, kept


@pytest.mark.parametrize(
    "words",
    [
        "review --provider --dry-run",
        "retry tests --feedback --json",
        "run --part -- true",
        "run tests --files",
        "report --output -x",
    ],
)
def test_a_flag_is_never_taken_for_a_missing_value(project, closeout, words):
    repo = project(command())
    answer = closeout(*words.split())
    assert (answer.status, "requires an argument" in answer.json["error"], kept(repo)) == (2, True, {})


@pytest.mark.parametrize("text", ["- add a test", "-1", "--fast is wrong", "-"])
def test_text_may_start_with_a_dash(project, closeout, text):
    project(command(run="false"))
    closeout("run")
    assert closeout("retry", "tests", "--feedback", text).json["feedback"] == text


@pytest.mark.parametrize(
    "words", ["tests --files a b c", "--files a b --base main tests --files=c", "--files=a tests --files b c"]
)
def test_files_takes_the_words_up_to_the_next_flag(project, closeout, words):
    project(command(fileCommand="echo {files} | tr -d ./"), files=dict.fromkeys("abc", ""))
    assert "| a b c\n" in closeout("run", *words.split()).err


@pytest.mark.parametrize("words", ["--help", "help status", "run -h", "retry --nonsense --feedback --help"])
def test_help_is_json_too(closeout, words):
    answer = closeout(*words.split())
    assert (answer.status, answer.json["help"].startswith("Usage: closeout")) == (0, True)


@pytest.mark.parametrize("words", ["--nonsense", "--version=1", "status --wai", "status extra", "proof x y"])
def test_a_usage_error_is_one_line_that_points_to_help(closeout, words):
    answer = closeout(*words.split())
    assert (answer.status, answer.err) == (2, f"closeout: {answer.json['error']}\n")
    assert answer.err.endswith("--help`)\n")


@pytest.mark.slow
def test_help_into_a_closed_pipe(spawn):
    reader, writer = os.pipe()
    os.close(reader)
    assert spawn("status", "--help", stdout=writer, stderr=writer).wait(60) == 0
    os.close(writer)


@pytest.mark.slow
def test_ctrl_c_while_reading_is_not_a_rejection(spawn, tmp_path):
    os.mkfifo(tmp_path / "report")
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = spawn("--json", "cucumber", "report", preexec_fn=default)
    with (tmp_path / "report").open("w"):
        process.send_signal(signal.SIGINT)
        answer = ended(process)
    assert (answer.status, answer.json["proof"], answer.json["error"]) == (130, False, "interrupted")


@pytest.mark.slow
def test_bash_completes_commands_flags_and_choices():
    lines = ["re", "--json run tests --files a b --no", "runs l", "worker --queue h"]
    script = """
        eval "$(_CLOSEOUT_COMPLETE=bash_source closeout)"
        for line; do
            COMP_WORDS=(closeout $line) COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _closeout_completion closeout
            echo "${COMPREPLY[*]}"
        done
    """
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    argv = [tools.program("bash"), "-c", script, "bash", *lines]
    done = subprocess.run(argv, env=os.environ | path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["review report retry repin", "--no-submit", "list logs", "hosted"]
