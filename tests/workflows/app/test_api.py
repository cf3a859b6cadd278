"""The API, through the product's own client."""

import time
from pathlib import Path

import jwt
import pytest
import requests

from closeout.adapters.app_client.server import Server, oidc_token
from closeout.adapters.github import oidc
from closeout.core.model.errors import Refused, Unavailable, WrongUsage
from closeout.core.model.records import WorkTreeState
from closeout.core.model.values import digest
from tests.support.shop import TESTS, cost, opened, shop

STREAM = Path(__file__).parents[2] / "formats/reports/cucumber/shop/all-pass.ndjson"


def call(app, method, path, token=None, name="acme/shop", **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return requests.request(method, f"{app.url}/api/v1/repos/{name}/pulls/{path}", headers=headers, **options)


def test_a_workflow_records_and_anyone_sees_it_at_once(app):
    pr = opened(app, TESTS)
    run = pr.workflow_run()
    pin = app.client(pr, run).pin()
    assert (pin.head, pin.policy.commit) == (pr.head, pr.repository.tip())
    record = app.record(pr, run, "tests", cucumber=STREAM.read_bytes())
    assert record.reports[0].passed > 0
    verdict = app.client(pr).verdict()
    assert (verdict.decision, verdict.history[0].recorder) == ("accepted", "actions")
    assert pr.check().conclusion == "success"


def test_a_writer_records_as_local_and_a_reader_cannot(app):
    pr = opened(app, TESTS)
    with pytest.raises(Refused, match="write access"):
        app.record(pr, "bob", "tests")
    app.record(pr, "ann", "tests", 1)
    verdict = app.client(pr, "ann").verdict()
    assert (verdict.decision, verdict.history[0].recorder) == ("rejected", "local")


def test_a_callers_spent_rate_limit_is_named_and_holds_up_nobody_else(app, github):
    pr = opened(app, TESTS)
    token = github.tokens[app.token("ann")]
    token.used["core"] = token.limit
    with pytest.raises(Unavailable, match=r"your token .* rate limit is used up") as caught:
        app.client(pr, "ann").verdict()
    assert caught.value.retry_after > 3000
    app.record(pr, pr.workflow_run(), "tests")
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_merge_groups_run(app):
    pr = opened(app, TESTS)
    app.record(pr, "ann", "tests")
    group, other = pr.repository.enqueue(pr), pr.workflow_run()
    with pytest.raises(Refused, match="not `merge_group`"):
        app.record(group, other, "tests")
    app.record(group, group.workflow_run(), "tests", 1)
    assert {item.id: item.state for item in app.client(group).verdict().items}["tests"] == "failed"
    assert app.client(pr).verdict().decision == "accepted"


def test_bad_identity(app, github, subtests):
    pr = opened(app, TESTS)
    run, now = pr.workflow_run(), int(time.time())
    sibling = pr.repository.open_pull("bob").workflow_run()
    foreign = shop(github, TESTS, name="acme/other").open_pull("bob").workflow_run()
    record = app.new_run(pr, "tests")
    claims = jwt.decode(app.token(run), options={"verify_signature": False})
    cases = [
        (None, "needs a GitHub token"),
        ("ghp_unknown", "does not accept"),
        (app.token(run, exp=now - 120), "expired"),
        (app.token(run, iat=now - 3600), "10 minutes old"),
        (app.token(run, aud="elsewhere"), "audience"),
        (app.token(run, iss=f"{github.url}/other"), "issuer"),
        (app.token(run, repository_id=str(foreign.repository.id)), "does not exist"),
        (app.token(run, event_name="pull_request_target"), "pull_request_target"),
        (app.token(run, run_id=str(sibling.id)), "but the workflow run"),
        (app.token(run, run_id=None), "run_id"),
        (app.token(sibling), "not pull request 1"),
        (app.token(foreign), "acme/other"),
        (jwt.encode(claims, "x" * 32, "HS256", {"kid": "standin"}), "not valid"),
        (jwt.encode(claims, None, "none", {"kid": "standin"}), "not valid"),
    ]
    before = app.stored()
    for token, reason in cases:
        with subtests.test(reason), pytest.raises(Refused, match=reason):
            Server(app.url, lambda token=token: token, "acme/shop", pr.number).admit(record)
    assert app.stored() == before


def test_unknown_keys_are_fetched_once_a_cooldown(app, github, monkeypatch):
    token, fetches = jwt.encode({}, "x" * 32, "HS256", {"kid": "new"}), []
    github.faults.before("jwks", lambda: fetches.append(1), times=None)
    assert [call(app, "GET", "1/pin", token).status_code for _ in range(3)] == [401] * 3
    assert len(fetches) == 1
    monkeypatch.setattr(oidc, "COOLDOWN", 0)
    call(app, "GET", "1/pin", token)
    assert len(fetches) == 2


def test_a_stranger_cannot_tell_private_from_absent(app, github):
    def answers():
        found = [
            call(app, "GET", f"1/{p}", app.token(by)) for by in (None, "eve") for p in ("pin", "verdict")
        ]
        return [(answer.status_code, answer.text) for answer in found]

    absent = answers()
    repo = shop(github, TESTS, private=True)
    repo.grant("rita", "read")
    pr = repo.open_pull("ann")
    app.settle()
    assert answers() == absent
    assert absent[0][0] == 404
    assert app.client(pr, "rita").verdict().decision == "blocked"


def test_anonymous_reads_cost_no_request(app):
    pr = opened(app, TESTS)

    def read():
        assert app.client(pr).verdict().head == pr.head
        assert call(app, "GET", "99/verdict").status_code == 404
        assert call(app, "GET", "1/verdict", name="acme/absent").status_code == 404

    assert cost(app, read) == []


def test_a_repository_that_no_event_told_of(app, github):
    with github.webhooks.dropped():
        pr = shop(github, TESTS).open_pull("bob")
    assert app.client(pr, "ann").verdict().head == pr.head
    assert call(app, "GET", "99/verdict", app.token("ann")).status_code == 404


def test_refusals_store_nothing(app):
    pr = opened(app, TESTS)
    pr.repository.grant("cat", "write")
    ann, record = app.client(pr, "ann"), app.new_run(pr, "tests")
    ann.admit(record)
    stale = app.new_run(pr, "tests", checkout=WorkTreeState("a" * 40))
    before, path = app.stored(), f"1/runs/{record.id}/files/{digest(b'log')}"
    assert call(app, "PUT", path, app.token("cat"), data=b"log").status_code == 403
    assert call(app, "PUT", path, app.token("ann"), data=b"other").status_code == 409
    assert call(app, "POST", "1/runs", app.token("ann"), json={"id": 1}).status_code == 400
    assert call(app, "POST", "1/runs", app.token("ann"), data=b" " * 2**23).status_code == 413
    with pytest.raises(Refused, match="but the head is"):
        ann.admit(stale)
    with pytest.raises(Refused) as refusal:
        ann.submit([record.id, stale.id])
    assert len(refusal.value.reasons) == 2
    assert app.stored() == before


def test_a_large_upload_can_be_repeated(app):
    pr = opened(app, TESTS)
    record = app.record(pr, "ann", "tests", cucumber=STREAM.read_bytes() + b"\n" * 2**21)
    assert app.client(pr, "ann").finish(record, app.blobs) == record
    assert {path.parent.name for path in app.stored()["files"]} == {str(pr.repository.id)}


def test_the_client_gets_the_jobs_token(app, monkeypatch):
    pr = opened(app, TESTS)
    monkeypatch.delenv("ACTIONS_ID_TOKEN_REQUEST_URL", raising=False)
    assert oidc_token(app.url) is None
    for name, value in pr.workflow_run().env.items():
        monkeypatch.setenv(name, value)
    assert Server(app.url, lambda: oidc_token(app.url), "acme/shop", 1).pin().head == pr.head


def test_the_client_when_the_app_is_down(app):
    app.stop()
    with pytest.raises(Unavailable, match="did not answer"):
        Server(app.url, lambda: None, "acme/shop", 1).verdict()


@pytest.mark.parametrize(
    "url", ["http://closeout.invalid", "closeout.invalid", "https://a:b@closeout.invalid"]
)
def test_the_client_takes_no_unsafe_address(url):
    with pytest.raises(WrongUsage):
        Server(url, lambda: None, "acme/shop", 1)
