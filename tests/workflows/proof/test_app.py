"""Proof files sent to the real App."""

import http.client
import io

import pytest
from msgspec.structs import replace

from closeout.core.model.errors import Refused
from closeout.core.model.records import ProofFile
from closeout.core.model.review_records import Identity, ReviewAnswer
from closeout.formats.media import MAX_BYTES, Attachment
from closeout.formats.review import Receipt
from tests.support.git import Repo
from tests.support.proof import png
from tests.support.shop import TESTS, opened, shop
from tests.workflows.app.conftest import app, github, github_server  # noqa: F401

pytestmark = pytest.mark.slow
SCREENS = "{id: screens, kind: evidence}"


@pytest.fixture
def gate(app):  # noqa: F811
    return app


def claimed_picture(gate, content):
    return ProofFile(name="shot.png", digest=gate.blobs.put(io.BytesIO(content)), content_type="image/png")


def test_the_step_in_the_verdict_turns_the_check_green(gate, closeout, tmp_path, monkeypatch):
    pr = shop(gate.github, SCREENS).open_pull("ann")
    gate.settle()
    clone = Repo(pr.repository.path).clone(tmp_path / "clone")
    monkeypatch.chdir(clone.path)
    monkeypatch.setenv("GH_TOKEN", gate.token("ann"))
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    (tmp_path / "shot.png").write_bytes(png())
    step = gate.client(pr).verdict().items[0].next.split("`")[1]
    words = step.replace("FILE", "../shot.png").replace("URL", gate.url).split()[1:]

    assert "but the head is" in closeout(*words).err
    clone.git("switch", "--detach", pr.head)
    assert closeout(*words).status == 0
    gate.settle()
    assert pr.check().conclusion == "success"


def test_the_app_goes_by_the_bytes_the_head_and_the_caller(gate):
    pr = opened(gate, SCREENS)
    fake, real = ([Attachment(file=claimed_picture(gate, content))] for content in (b"Trust me", png()))
    assert gate.client(pr, "ann").attach(pr.head, fake, gate.blobs)[0].file.content_type == "text/markdown"
    with pytest.raises(Refused, match="write access"):
        gate.client(pr, "bob").attach(pr.head, real, gate.blobs)
    with pytest.raises(Refused, match="but the head is"):
        gate.client(pr, "ann").attach("1" * 40, real, gate.blobs)
    with pytest.raises(Refused, match="not an http"):
        gate.client(pr, "ann").attach(pr.head, [*real, Attachment(url="javascript:1")], gate.blobs)
    assert gate.client(pr).verdict().decision == "blocked"
    gate.client(pr, pr.workflow_run()).attach(pr.head, real, gate.blobs)
    assert gate.client(pr).verdict().decision == "accepted"


def test_a_file_over_the_limit_is_refused_unread(gate):
    pr = opened(gate, SCREENS)
    before, connection = gate.stored(), http.client.HTTPConnection("127.0.0.1", gate.port)
    headers = {"Authorization": f"Bearer {gate.token('ann')}", "Content-Length": str(MAX_BYTES + 1)}
    path = f"/api/v1/repos/acme/shop/pulls/{pr.number}/proof/files/sha256:{'0' * 64}"
    connection.request("PUT", path, headers=headers)
    answer = connection.getresponse()
    assert (answer.status, b"100 MB" in answer.read(), gate.stored()) == (413, True, before)
    connection.close()


def test_captures_are_uploaded_and_judged_by_their_bytes(gate):
    pr = opened(gate, TESTS)
    client, record = gate.client(pr, "ann"), gate.new_run(pr, "tests")
    client.admit(record)
    captures = tuple(claimed_picture(gate, content) for content in (png(), b"Trust me", b""))
    record = replace(record, outcome=replace(gate.ended(record).outcome, captures=captures))
    found = client.finish(record, gate.blobs).outcome.captures
    assert [file.content_type for file in found] == ["image/png", "text/markdown", ""]


def test_a_receipt_is_filed_by_a_writer_who_is_not_the_author(gate):
    item = "{id: review, kind: review, providers: [codex], receipts: true}"
    repo = shop(gate.github, item)
    repo.grant("bob", "write")
    pr = repo.open_pull("bob")
    gate.settle()
    receipt = Receipt(commit=pr.head, reviewer=Identity("codex"), answer=ReviewAnswer(findings=()))
    for by, reason in [("bob", "does not count"), ("eve", "write access"), (pr.workflow_run(), "a person's")]:
        with pytest.raises(Refused, match=reason):
            gate.client(pr, by).file_receipt(receipt)
    assert gate.client(pr, "ann").file_receipt(receipt).state == "passed"
    assert gate.client(pr).verdict().decision == "accepted"


def test_a_receipt_is_taken_from_a_member_of_a_listed_team_alone(gate):
    repo = shop(gate.github, "{id: review, kind: review, providers: [codex], receipts: true, teams: [core]}")
    repo.grant("cat", "write")
    gate.github.team("acme/core", "ann")
    pr = repo.open_pull("bob")
    gate.settle()
    receipt = Receipt(commit=pr.head, reviewer=Identity("codex"), answer=ReviewAnswer(findings=()))
    with pytest.raises(Refused, match="not a listed reviewer"):
        gate.client(pr, "cat").file_receipt(receipt)
    assert gate.client(pr, "ann").file_receipt(receipt).state == "passed"
    assert gate.client(pr).verdict().decision == "accepted"
