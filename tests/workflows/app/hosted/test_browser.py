"""A browser item on the App, whose site is in a container with no network."""

import os

import pytest

from tests.support import engine as engines
from tests.support import walks
from tests.support.model_endpoint import KEY, scripted_model
from tests.support.walks import BOAST, FINISH, call
from tests.workflows.app.hosted.support import opened, result, shop

pytestmark = pytest.mark.slow

CASES = """\
Feature: Shop
  @role-member
  Scenario: Front page
    When I open the shop
    Then it sells Dune
"""
ITEM = walks.item(
    url="http://127.0.0.1:3000",
    start="env >www/index.html; cat page.html >>www/index.html; exec httpd -f -p 127.0.0.1:3000 -h www",
    container={"image": engines.IMAGE},
    roles={"member": walks.MEMBER},
)
SETUP = [{"id": "build", "run": "mkdir www"}]


def test_the_head_is_served_in_its_container_and_never_gets_the_key(host, github, tmp_path, monkeypatch):
    with scripted_model([call("open", url="/"), FINISH, FINISH, BOAST, walks.credulous]) as model:
        variables = walks.environment(model, tmp_path)
        monkeypatch.setenv("PATH", variables.pop("PATH"))
        settings = {name.removeprefix("CLOSEOUT_"): value for name, value in variables.items()}
        # Chromium's sandbox does not start as root, which the tests' engine needs.
        app = host(hosted_reviewers="codex", chromium_sandbox=str(os.getuid() != 0).lower(), **settings)
        repo = shop(github, ITEM, files={"cases/shop.feature": CASES}, setup=SETUP)
        pr = repo.open_pull("bob", {"page.html": "<h1>Dune, from the head</h1>"})
        app.settle_runs()
    assert result(app, pr, "walk").message == "1 of 1 case"
    assert pr.check().conclusion == "success"
    judged = str(model.requests[-1]["body"])
    assert "Dune, from the head" in judged
    assert "HOME=/closeout-home" in judged
    assert not [text for text in ("API_KEY", KEY) if text in judged]


def test_other_origins_need_the_operators_leave(host, github):
    app = host(hosted_reviewers="codex")
    item = ITEM | {"allowOrigins": ["http://127.0.0.1:1"]}
    pr = opened(shop(github, item, files={"cases/shop.feature": CASES}))
    app.settle_runs()
    walk = result(app, pr, "walk")
    assert "`CLOSEOUT_HOSTED_NETWORK` is off" in walk.message
    assert walk.next.endswith("/closeout run walk")
