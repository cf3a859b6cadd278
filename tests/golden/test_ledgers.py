"""The release's types of entry, and what it kept under `.git/closeout`."""

import json
import shutil

from tests.golden.support import LOCAL_ITEMS, RELEASE, checkout, closeout, golden, losses, outcome

TAGS = {
    *("head", "revision", "pin", "runStarted", "runFinished", "submission", "review", "finding"),
    *("reviewerRan", "provider", "requester", "feedback", "approval", "override", "repin", "runRequest"),
    *("runAllowed", "proof", "answer", "lost", "collected", "verdict"),
}


def test_the_first_ledger_has_every_type_of_entry():
    """test_formats.py shows that each of them opens whole."""
    lines = (RELEASE.parent / "ledger-1.jsonl").read_bytes().splitlines()
    assert len(TAGS) == 22
    assert {json.loads(line)["entry"]["kind"] for line in lines} == TAGS


def test_a_checkout_keeps_its_proof(alone, tmp_path):
    checkout(tmp_path, LOCAL_ITEMS)
    shutil.copytree(RELEASE / "local/closeout", tmp_path / ".git/closeout")
    new = json.loads(closeout("status", "--json").out)
    assert losses(outcome(golden("local/status.json")), outcome(new)) == []
    assert "untidy" in closeout("runs", "logs", "lint").out
