"""Our envelope, and each change to one of its fields, before Sigstore's verifier and our own."""

import base64
import json
import os
import subprocess
from pathlib import Path

import msgspec
import pytest

from closeout.adapters.signing.envelope import NotProof, open_envelope, read_keys
from closeout.adapters.signing.signer import new_key, sign
from tests.core.audit.test_acceptance import TREE, accepted
from tests.support import tools

KEY, ACCEPTANCE = new_key(), accepted()
ENVELOPE = json.loads(msgspec.json.encode(sign(ACCEPTANCE, KEY.private)))
STATEMENT = json.loads(base64.b64decode(ENVELOPE["payload"]))


def variants(value):
    """The value with one field changed, for each of its fields."""
    if isinstance(value, dict) and value:
        return [value | {key: changed} for key in value for changed in variants(value[key])]
    if isinstance(value, list) and value:
        return [
            [*value[:n], changed, *value[n + 1 :]]
            for n, each in enumerate(value)
            for changed in variants(each)
        ]
    return [("b" if value[0] == "a" else "a") + value[1:] if isinstance(value, str) else "changed"]


def holding(statement):
    payload = msgspec.json.encode(statement, order="sorted")
    return ENVELOPE | {"payload": base64.b64encode(payload).decode()}


CHANGED = [*variants(ENVELOPE), *map(holding, variants(STATEMENT))]


def test_it_is_an_in_toto_statement_about_the_commit_and_its_tree():
    assert (ENVELOPE["payloadType"], STATEMENT["_type"]) == (
        "application/vnd.in-toto+json",
        "https://in-toto.io/Statement/v1",
    )
    assert [each["digest"] for each in STATEMENT["subject"]] == [
        {"gitCommit": ACCEPTANCE.commit},
        {"gitTree": TREE},
    ]
    assert holding(STATEMENT) == ENVELOPE  # So the changed ones differ in nothing else.
    assert "PRIVATE" not in repr(KEY)


def test_sigstore_accepts_it_and_refuses_it_after_any_one_field_is_changed():
    modules = tools.npm_package("@sigstore/verify").parents[1]
    done = subprocess.run(
        [tools.program("node"), Path(__file__).with_name("sigstore.cjs")],
        input=json.dumps({"keys": {KEY.id: KEY.public}, "envelopes": [ENVELOPE, *CHANGED]}),
        env=os.environ | {"NODE_PATH": str(modules)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert len(CHANGED) > 50
    assert json.loads(done.stdout) == [True] + [False] * len(CHANGED), done.stderr


def test_so_does_our_own_verifier():
    keys = read_keys(KEY.public, "the key")
    assert open_envelope(json.dumps(ENVELOPE), "it", keys) == (ACCEPTANCE, KEY.id)
    for envelope in CHANGED:
        with pytest.raises(NotProof):
            open_envelope(json.dumps(envelope), "it", keys)
