"""A gate whose ledgers reach their limit, lowered here. tests/limits tries the real one."""

from closeout.workflows.action import room
from tests.action.support import FAILS, PASSES, limited, shop


def ledgers(gate):
    return {name: data for name, data in gate.artifact.files.items() if name.startswith("pull/")}


def test_it_blocks_with_the_cause_and_closing_the_longest_loses_nothing_else(github, actions, monkeypatch):
    repo = shop(github, limited(5))
    long, short = repo.open_pull("bob"), repo.open_pull("eve", FAILS)
    actions.record(long), actions.record(long, run=f"true {'x' * 9000}"), actions.record(short)
    stored = ledgers(actions.gate(repo=repo))
    monkeypatch.setattr(room, "MAX_BYTES", sum(map(len, stored.values())) + 500)

    short.push(PASSES), actions.record(short)
    gate = actions.gate(short)
    [item] = gate.verdict["items"]
    assert (gate.verdict["decision"], item["who"]) == ("blocked", "maintainer")
    assert "state is at its limit" in item["message"]
    assert "The longest: `#1` (" in short.our_comments[0].body
    assert (long.status().state, short.status().state) == ("success", "pending")
    assert ledgers(gate) == stored

    actions.record(long, run="false")  # A failure for which there is no room.
    actions.gate(long)
    assert long.status().state == "pending"

    long.close()
    gate = actions.gate(short)
    assert (short.status().state, gate.item("tests")["attempts"]["failed"]) == ("success", 1)
    assert list(ledgers(gate)) == ["pull/2.jsonl"]

    monkeypatch.undo()
    long.reopen()
    assert actions.gate(long).item("closeout/ledger")["state"] == "invalid"


def test_the_run_says_why_a_state_is_gone(github, actions):
    pr = shop(github).open_pull("bob")
    actions.gate(pr).artifact.data = b"text"
    assert "counts as gone: it is not a sound zip file" in actions.gate(pr).log
