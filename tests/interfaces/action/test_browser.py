"""A browser item in the action: a deployed site is walked from `mode: review`, and `start` is refused."""

import json
import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.action.support import REVIEWING, TESTS, shop
from tests.support import bookshop, walks
from tests.support.app import App
from tests.support.model_endpoint import scripted_model


def open_pull(github, item):
    repo = shop(github, f"{TESTS}  - {json.dumps(item)}\n", {**walks.API_FILES, REVIEWING: "name: Review\n"})
    repo.grant("bob", "write")
    return repo.open_pull("bob", {"app.txt": "total\n"})


@pytest.fixture
def deployed():
    with ThreadingHTTPServer(("127.0.0.1", 0), bookshop.Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_a_deployed_site_is_walked_and_the_app_gets_the_evidence(github, actions, deployed, tmp_path):
    with App(github, tmp_path) as app, scripted_model([*walks.REQUESTING, walks.credulous]) as model:
        pr = open_pull(github, walks.item(url=deployed, start=None))
        actions.record(pr, server=app.url)
        job = actions.review(pr, walks.environment(model, tmp_path))
        assert job.outputs["result"] == "passed", job.log
        app.settle()
        verdict = app.client(pr).verdict()
        stored = [path.read_bytes() for path in app.data.rglob("*") if len(path.name) == 64]
    assert verdict.decision == "accepted"
    assert "nothing ties the site" in verdict.items[1].message
    assert any(b"sent POST" in content for content in stored)


def test_start_is_refused_with_the_reason(github, actions):
    pr, reason = open_pull(github, walks.item()), "cannot keep the model's key apart"
    actions.record(pr)
    job = actions.review(pr, {})
    assert (job.outputs["result"], reason in job.log) == ("skipped", True)
    assert reason in actions.gate(pr).item("walk")["next"]
    assert reason in actions.record(pr, items="walk").log
