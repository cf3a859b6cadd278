"""`closeout verify`, as a deploy job uses it."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from closeout.adapters.signing.signer import new_key, sign
from tests.core.audit.test_acceptance import accepted

KEY = new_key()


@pytest.fixture
def repo(project, tmp_path):
    repo = project()
    repo.commit({"app.txt": "two\n"})
    repo.commit({"cart.txt": "cart\n"})
    acceptance = replace(accepted(), commit=repo.head, tree=repo.git("rev-parse", "HEAD^{tree}").strip())
    (tmp_path / "envelope").write_bytes(msgspec.json.encode(sign(acceptance, KEY.private)))
    (tmp_path / "key").write_text(KEY.public)
    return repo


@pytest.fixture
def verify(repo, closeout, tmp_path):
    def call(*more, commit=repo.head, key=tmp_path / "key"):
        return closeout("verify", tmp_path / "envelope", f"--key={key}", "--commit", commit, *more)

    return call


def test_a_squash_verifies_while_it_keeps_the_tree(repo, verify):
    repo.switch("main")
    repo.git("merge", "--squash", "work")
    repo.commit(message="Squashed")
    assert (verify(commit=repo.head).status, verify(commit="HEAD").json["commit"]) == (0, repo.head)
    repo.commit({"late.txt": "slipped in\n"})
    repo.git("replace", repo.head, "work")
    refused = verify(commit=repo.head)
    assert (refused.status, refused.json["verified"]) == (1, False)
    assert "has other files" in refused.err


def test_the_accepted_commit_needs_no_checkout_or_git(verify, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert verify(commit="f" * 40).status == 1
    monkeypatch.setenv("PATH", "")
    assert verify(key=KEY.public).json["verified"]


def test_another_key_repository_or_base_is_refused(verify, monkeypatch):
    assert [
        answer.status
        for answer in (verify(key=new_key().public), verify("--base", "release"), verify("--base", ""))
    ] == [1, 1, 2]
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/vault")
    assert (verify().status, verify("--repo", "acme/shop").status) == (1, 0)


def test_files_that_an_editor_saved_verify(verify, tmp_path):
    envelope = tmp_path / "envelope"
    envelope.write_text(
        json.dumps(json.loads(envelope.read_text()), indent=2), encoding="utf-16", newline="\r\n"
    )
    (tmp_path / "key").write_text(
        f"The old key\n{new_key().public}\n{KEY.public} ", encoding="utf-8-sig", newline="\r\n"
    )
    assert verify().status == 0


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("envelope", "", "cannot be read"),
        ("envelope", '{"reasons": ["Not Found"]}', "`payload`"),
        ("envelope", '{"payload": "a", "payloadType": "", "signatures": []}', "not a DSSE envelope"),
        ("key", KEY.private.decode(), "holds no public key"),
        ("key", KEY.public[:40] + KEY.public[50:], "damaged"),
    ],
    ids=["empty", "an error", "not base64", "private", "damaged"],
)
def test_bad_input_names_its_cause(verify, tmp_path, name, text, said):
    Path(tmp_path, name).write_text(text)
    answer = verify()
    assert (answer.status, answer.json["verified"]) == (3, False)
    assert said in answer.err


def imports(*words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "closeout", *words],
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode, {
        line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()
    }


def test_it_imports_no_client_or_server_and_status_imports_none_of_it(repo, tmp_path):
    status, loaded = imports(
        "verify", tmp_path / "envelope", "--key", tmp_path / "key", "--commit", repo.head
    )
    assert (status, "securesystemslib" in loaded) == (0, True)
    assert not loaded & {"requests", "github", "pydantic", "sqlalchemy", "in_toto_attestation"}
    assert not imports("status")[1] & {"securesystemslib", "in_toto_attestation", "google", "cryptography"}
