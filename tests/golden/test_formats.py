"""These files are what users have stored. Add new ones; never regenerate or edit them."""

import json
from pathlib import Path
from typing import get_args

import msgspec

from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.core.model.ledger import Entry
from closeout.formats import bundle
from tests.support.story import Story

HERE = Path(__file__).parent
LEDGERS = sorted(HERE.glob("ledger-*.jsonl"))


def assert_whole(stored, value):
    """Everything that was stored is in the value. Fields added since may be there too."""
    if isinstance(stored, dict):
        for key in stored:
            assert_whole(stored[key], value[key])
    elif isinstance(stored, list):
        assert len(value) >= len(stored)
        for pair in zip(stored, value, strict=False):
            assert_whole(*pair)
    else:
        assert stored == value


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def test_every_kind_of_entry_opens_whole():
    kinds = set()
    for path in LEDGERS:
        entries = LedgerFile(path).read().entries
        assert_whole([json.loads(line)["entry"] for line in path.read_bytes().splitlines()], as_json(entries))
        kinds |= set(map(type, entries))
    assert kinds == set(get_args(Entry))


def test_stored_proof_still_proves():
    """So the digests of policies, items, issues and scenarios must not drift."""
    story = Story((HERE / "policy.yaml").read_text())
    story.issue("- @bdd-cart-add\n- @bdd-cart-total")
    story.workflow(11, "success", attempt=2)
    story.ledger = stored = LedgerFile(HERE / "ledger-1.jsonl").read()
    story.wait(3600)
    assert [(item.id, item.state) for item in story.verdict().items] == [
        ("features", "passed"),
        ("review", "passed"),
        ("phone", "passed"),
        ("bdd", "passed"),
    ]
    assert story.ledger.entries == stored.entries


def test_a_bundles_manifest_opens_whole():
    data = (HERE / "bundle-1.json").read_bytes()
    manifest = bundle.decode(data)
    assert_whole(json.loads(data), as_json(manifest))
    assert manifest.runs[0].state == "passed"
