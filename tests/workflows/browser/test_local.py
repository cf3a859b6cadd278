"""`closeout run` for a browser item, where no case gets as far as a model's answer."""

import os
import signal
import sys

import pytest

from closeout.adapters.process.services import why_down
from tests.support import tools, walks
from tests.support.cli import command, ended, is_running, pid_in
from tests.support.git import POLICY
from tests.support.model_endpoint import KEY

API = {**walks.FILES, "cases/cart.feature": f"@api @role-member\n{walks.CASES}"}
ROLES = {"member": walks.MEMBER}


@pytest.fixture(autouse=True)
def _executor_that_hangs(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text(f"#!/bin/sh\necho $$ >{tmp_path}/pid\nexec sleep 600\n")
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("CLOSEOUT_ANTHROPIC_API_KEY", KEY)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"start": None}, "is not up"),
        ({"start": "exit 3"}, "`start` exited with 3"),
        ({"start": "sleep 600", "startTimeoutSeconds": 1}, "was not up after 1.0 s"),
        ({"roles": {"member": "echo t0k3n; exit 4"}}, "the role `member` exited with 4"),
        ({"roles": {"member": "echo t0k3n"}}, "must write Playwright's storage state"),
        ({"timeoutSeconds": 1}, "timed out after 1.0 s (`timeoutSeconds`)"),
        ({"timeoutSeconds": 1, "validator": "codex"}, "`codex`"),
    ],
)
def test_a_fault_names_its_cause_and_leaves_no_site_behind(project, closeout, monkeypatch, keys, said):
    for name in ("OPENAI_API_KEY", "CODEX_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    item = walks.item("claude", **{"roles": ROLES} | keys)
    project(item, files=API)
    ran = closeout("run", "walk")
    assert ran.runs == [("walk", "fault")]
    assert "t0k3n" not in ran.out + ran.err
    assert said in closeout("status").item("walk")["message"]
    assert why_down(item["url"])


@pytest.mark.slow
def test_ctrl_c_stops_the_executor_and_the_site_and_records_nothing(project, closeout, spawn, tmp_path):
    tools.program("chromium")
    project(item := walks.item("claude"), files=walks.FILES)
    process = spawn("run", "walk", start_new_session=True)
    executor = pid_in(tmp_path / "pid")
    os.killpg(process.pid, signal.SIGINT)
    assert ended(process).status == 130
    assert (is_running(executor), bool(why_down(item["url"]))) == (False, True)
    assert closeout("status").item("walk")["message"] == "0 of 1 case judged on this head"


def test_a_dirty_tree_is_refused_and_a_trial_records_nothing(project, closeout):
    project(walks.item("claude", roles=ROLES, start="exit 3"), files=API).write({"app.txt": "edited"})
    assert "not clean" in closeout("run", "walk").json["error"]
    for options in (
        ["walk", "--dry-run"],
        ["walk", "--scenario", "@bdd-add-a-book"],
        ["--scenario", "add-a-book"],
    ):
        assert closeout("run", *options).runs == [("walk", "fault")]
    assert closeout("status").item("walk")["message"] == "0 of 1 case judged on this head"
    unknown = closeout("run", "walk", "--scenario", "other")
    assert (unknown.status, unknown.json["error"]) == (2, "`walk` has no case `other`; it has `add-a-book`")


def test_setup_runs_first_and_a_failed_command_holds_a_bare_run_back(project, closeout):
    item = walks.item("claude", roles=ROLES)
    project(
        command(run="false"),
        item,
        files=API,
        setup=[{"id": "install", "exec": [sys.executable, "-c", "1/0"]}],
    )
    assert closeout("run").runs == [("install", "failed")]
    assert "the setup step `install` exited with 1" in closeout("run", "walk").json["runs"][0]["summary"]


def test_cases_come_from_the_base_and_are_protected(project, closeout):
    project(walks.item(), files=walks.FILES).commit({"cases/cart.feature": "Feature: Nothing\n"})
    status = closeout("status")
    assert status.item("walk")["details"][0]["text"] == "`add-a-book` is not judged yet"
    assert "cases/cart.feature" in status.out


def test_files_as_users_save_them(project, closeout):
    outline = "# language: de\nFunktionalität: K\n Szenariogrundriss: Größe\n  Wenn\u00a0ich <n> wähle\n"
    outline += "  Beispiele:\n   | n |\n   | 1 |\n   | 2 |\n"
    files = {"cases/a.feature": "\ufeff" + outline.replace("\n", "\r\n"), "cases/empty.feature": ""}
    repo = project(walks.item(), files=files)
    assert closeout("status").item("walk")["message"] == "0 of 2 cases judged on this head"
    repo.write({"cases/a.feature": "Feature: A\n Scenario: B\n  Given c\n nonsense\n"})
    assert "cases/a.feature" in closeout("validate", POLICY).out
