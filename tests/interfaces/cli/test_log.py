"""What a command is given, and what is kept and shown of its output."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.log import MAX_BYTES, Masker
from tests.support.cli import command, kept

TOKEN = "ghs_" + "a1" * 18
SECRETS = ["hunter22", "hunter22-and-more", "aaabaaab"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*SECRETS, TOKEN, "hunt", "gh", "aaa", " ", "\n"])), st.integers(1, 50))
def test_masking_does_not_depend_on_where_the_stream_is_cut(words, size):
    text, masker = "".join(words), Masker(SECRETS)
    pieces = [masker.feed(text[start : start + size].encode()) for start in range(0, len(text), size)]
    masked = b"".join([*pieces, masker.end()]).decode()
    assert masked == masker.text(text)
    assert not any(secret in masked for secret in (*SECRETS, TOKEN))


def test_secrets_reach_neither_the_terminal_nor_the_disk(project, closeout, monkeypatch):
    repo = project()
    monkeypatch.setenv("DB_PASSWORD", "hunter22")
    monkeypatch.setenv("DATABASE_URL", "postgres://me:swordfish@db/shop")
    answer = closeout("run", "--", "sh", "-c", f"echo $DB_PASSWORD $DATABASE_URL {TOKEN} hunter22")
    assert "| *** postgres://me:***@db/shop *** ***\n" in answer.err
    everything = answer.out + answer.err + b"".join(kept(repo).values()).decode()
    assert not any(secret in everything for secret in ("hunter22", "swordfish", TOKEN))


def test_a_long_log_keeps_its_head_and_tail(project, closeout):
    repo = project(command(run="echo first; head -c 3000000 /dev/zero | tr '\\0' x; echo last"))
    closeout("run")
    [log] = (content for path, content in kept(repo).items() if path.parent.name == "blobs")
    assert (log[:6], log[-5:], b"bytes left out" in log) == (b"first\n", b"last\n", True)
    assert MAX_BYTES - 100 <= len(log) <= MAX_BYTES


def test_output_cannot_drive_a_terminal_or_a_workflow(project, closeout):
    project(command(run=r"printf '\033[2J\033]0;x\007a\r::error::b\n##[error]c'"))
    shown = closeout("run").err.split("\n")[1:]
    assert [line.partition("| ")[2] for line in shown] == [" ]0;x a", "::error::b", "## [error]c", ""]


def test_the_command_gets_no_setting_of_closeouts(project, closeout, monkeypatch):
    project(command(run='test -z "$CLOSEOUT_WEBHOOK_SECRET$CLOSEOUT_PART" -a -n "$GH_TOKEN"'))
    monkeypatch.setenv("CLOSEOUT_WEBHOOK_SECRET", "secret")
    monkeypatch.setenv("CLOSEOUT_PART", "inherited")
    assert closeout("run").status == 0


@pytest.mark.parametrize(("context", "reporting"), [({"GITHUB_ACTIONS": "true"}, False), ({}, True)])
def test_a_command_cannot_report_for_itself(context, reporting):
    names = ["GITHUB_TOKEN", "ALIAS", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"]
    harmless = {"PATH": "/bin", "NPM_TOKEN": "the project's own", **context}
    ours = {**dict.fromkeys(names, TOKEN), "ACTIONS_ID_TOKEN_REQUEST_URL": "url", "GH_TOKEN": "x", **harmless}
    assert command_environment(ours, reporting).variables == harmless
