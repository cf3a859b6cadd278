"""Every command line that the release took is still taken."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.golden.support import checkout, closeout, golden
from tests.support.cli import PASSING

pytestmark = pytest.mark.usefixtures("alone")

COMMANDS = golden("cli.json")
USAGE = 2
VALUES = {
    "--pr": "1",
    "--port": "1",
    "--timeout": "1",
    "--repo": "acme/shop",
    "--server": "http://127.0.0.1:0",
}
RECEIPT = ["--findings=x", "--provider=x"]
# What a flag cannot be given without.
COMPANIONS = {
    ("run", "--files"): ["tests"],
    ("run", "--cucumber"): ["--", "true"],
    ("run", "--hosted"): ["tests", "--pr=1", "--server=http://127.0.0.1:0", "--repo=acme/shop"],
    ("status", "--timeout"): ["--wait"],
    **{(name, "--server"): ["--pr=1", "--repo=acme/shop"] for name in COMMANDS if name != "init"},
    **{(name, "--pr"): ["--server=http://127.0.0.1:0", "--repo=acme/shop"] for name in COMMANDS},
    **{
        ("review", flag): RECEIPT
        for flag in COMMANDS["review"]["flags"]
        if flag not in ("--with", "--criteria")
    },
}


def values(spec, flag=None):
    return spec.get("choices") or [VALUES.get(flag, "x")]


def shortest(name):
    """The words that the command requires."""
    command = COMMANDS[name]
    words = [values(spec)[0] for spec in command["arguments"] if spec["count"] in ("1", "+")]
    return words + [f"{flag}=x" for flag, spec in command["flags"].items() if spec.get("required")]


def is_parsed(name, *words):
    """Whether the command itself starts. Each stops at once: it has no repository, or a bad setting."""
    os.environ["CLOSEOUT_WORKERS"] = "never"
    answer = closeout(name, *words)
    assert "a bug in Closeout" not in answer.err
    return answer.status != USAGE or "CLOSEOUT_WORKERS" in answer.err


@pytest.mark.parametrize("name", COMMANDS)
def test_help_lists_the_command_and_its_flags(name):
    assert re.search(rf"^ +{name}\b", closeout("--help").out, re.M)
    for flag in ("--help", "-h"):
        answer = closeout(name, flag)
        assert answer.status == 0
        assert COMMANDS[name]["flags"].keys() <= set(re.findall(r"--[a-z-]+", answer.out))


# `demo` would play its whole story, and has no flag but `--json`.
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "demo"])
class TestParsing:
    def test_flags(self, name):
        assert not is_parsed(name, *shortest(name), "--no-such-flag")
        for flag, spec in COMMANDS[name]["flags"].items():
            companions = COMPANIONS.get((name, flag), [])
            before, after = ([], companions) if "--" in companions else (companions, [])
            start = [name, *shortest(name), *before]
            if spec["value"] is None:
                assert is_parsed(*start, flag, *after), flag
                assert not is_parsed(*start, f"{flag}=x", *after), flag
                continue
            assert not is_parsed(*start, flag, *after), flag
            for value in values(spec, flag):
                assert is_parsed(*start, flag, value, *after), flag
                assert is_parsed(*start, f"{flag}={value}", *after), flag
                assert not spec.get("repeats") or is_parsed(*start, flag, value, flag, value, *after), flag

    def test_arguments(self, name):
        arguments = COMMANDS[name]["arguments"]
        required = [word for word in shortest(name) if word.startswith("--")]
        longest = [values(spec)[-1] for spec in arguments for _ in range(3 if spec["count"] in "*+" else 1)]
        assert is_parsed(name, *shortest(name))
        assert is_parsed(name, *longest, *required)
        assert is_parsed(name, *longest[:1], "--json", *longest[1:], *required)
        for choice in arguments[0].get("choices", ()) if arguments else ():
            rest = [] if choice == "list" else longest[1:]
            assert is_parsed(name, choice, *rest), choice

    def test_json_may_come_before_the_command(self, name):
        os.environ["CLOSEOUT_WORKERS"] = "never"
        before, after = closeout("--json", name, *shortest(name)), closeout(name, *shortest(name), "--json")
        assert (before.status, json.loads(before.out)) == (after.status, json.loads(after.out))


def test_without_a_command():
    assert closeout("--version").out.startswith("closeout ")
    assert "version" in json.loads(closeout("--json", "--version").out)
    assert [closeout(*words).status for words in ([], ["help"], ["-h"], ["no-such-command"])] == [0, 0, 0, 2]


# A parser that keeps only the last of a repeated flag raises no error, so these show that the first counts.


@pytest.mark.parametrize("words", ["--files a.txt b.txt", "--files a.txt --files b.txt"])
def test_run_takes_several_files(tmp_path, words):
    checkout(tmp_path, [{"id": "tests", "kind": "command", "run": "true", "fileCommand": "cat {files}"}])
    assert closeout("run", "tests", *words.split()).status == 0
    assert closeout("runs", "logs", "tests").out.split()[-2:] == ["a", "b"]


def test_run_takes_several_scenarios(tmp_path):
    item = {"id": "tests", "kind": "command", "run": "true", "fileCommand": "true {files}"}
    checkout(tmp_path, [item | {"reports": {"cucumber": ["out.ndjson"]}}])
    assert "the-first" in closeout("run", "--scenario", "the-first", "--scenario", "the-second").err


def test_run_and_submit_take_several_reports(tmp_path):
    checkout(tmp_path, [{"id": "tests", "kind": "command", "run": "true"}])
    reports = "--cucumber", "first.ndjson", "--cucumber", "second.ndjson"
    assert "first.ndjson" in closeout("submit", f"cmd_{'0' * 20}", *reports).err
    assert "first.ndjson" in closeout("run", "--json", *reports, "--", "cp", PASSING, "second.ndjson").out


def test_cucumber_takes_several_scenarios():
    answer = closeout("cucumber", "--json", PASSING, "--scenario", "first", "--scenario", "second")
    assert json.loads(answer.out)["scenarios"].keys() == {"first", "second"}


@pytest.mark.slow
def test_worker_takes_several_queues(github):
    database = {"CLOSEOUT_DATABASE_URL": f"postgresql:///none?host={Path.cwd()}"}
    os.environ.update(github.settings | database, CLOSEOUT_PUBLIC_URL="http://127.0.0.1:0")
    assert "CLOSEOUT_HOSTED_RUNS" in closeout("worker", "--queue", "hosted", "--queue", "checks").err


def test_the_words_after_two_dashes_belong_to_the_wrapped_command(tmp_path):
    checkout(tmp_path, [{"id": "tests", "kind": "command", "run": "true"}])
    answer = closeout("run", "--json", "--", shutil.which("echo"), "--help", "--json", "--", "end")
    (run,) = json.loads(answer.out)["runs"]
    assert "--help --json -- end" in closeout("runs", "logs", run["id"]).out
