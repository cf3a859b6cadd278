"""The App's audit, through the API, the CLI and the page."""

import csv

import pytest
import requests

from tests.interfaces.web.support import REVIEW, Browser, shop, words
from tests.support.app import App
from tests.support.cli_fixtures import _own_environment, closeout  # noqa: F401

TITLE = '=HYPERLINK("x") <img src=x> \x1b[2J'


@pytest.fixture
def app(github, tmp_path):
    with App(github, tmp_path, **github.website.settings) as running:
        yield running


@pytest.fixture
def merges(app, github):
    """One accepted, one past a blocker, one closed and one open."""
    repo = shop(github, REVIEW, private=True, mode="observe")
    pulls = [repo.open_pull("bob", {name: name}, title=name) for name in "abcd"]
    pulls[0].approve("ann")
    pulls[1].edit(title=TITLE)
    app.settle()
    pulls[0].merge("ann")
    pulls[1].merge("bob")
    pulls[2].close()
    app.settle()
    return pulls


def get(app, by, query=""):
    headers = {"Authorization": f"Bearer {app.token(by)}"} if by else {}
    return requests.get(f"{app.url}/api/v1/repos/acme/shop/audit{query}", headers=headers)


def test_a_reader_gets_each_merge_and_github_is_asked_only_about_the_reader(app, github, merges):
    merges[1].approve("ann")  # Too late.
    app.settle()
    github.requests.clear()
    audit = get(app, "rita").json()
    assert [(request.by, request.path) for request in github.requests] == [("user", "/repos/acme/shop")]
    assert [
        (
            pull["number"],
            pull["verdict"],
            pull["pastBlocker"],
            pull["mergedBy"],
            [a["by"] for a in pull["approvals"]],
        )
        for pull in audit["pulls"]
    ] == [(2, "blocked", True, "bob", []), (1, "accepted", False, "ann", ["ann"])]
    assert (audit["totals"]["observed"], audit["totals"]["items"][0]["item"], audit["notices"]) == (
        1,
        "review",
        [],
    )
    assert get(app, "rita", "?since=2999-01-01").json()["pulls"] == []
    assert get(app, "rita", "?since=soon").status_code == 400

    rita = Browser(app, "rita")
    github.requests.clear()
    page = rita.visit("/acme/shop/audit")
    assert "2 pull requests merged: 1 accepted, 1 past a blocker." in words(page)
    assert "<img" not in page.text
    assert len(list(csv.DictReader(rita.visit("/acme/shop/audit.csv").text.splitlines()))) == 2
    assert rita.visit("/acme/shop/audit.json").json() == audit
    assert [(request.by, request.path) for request in github.requests] == [("user", "/repos/acme/shop")]


def test_a_private_audit_is_hidden_from_everyone_else(app, github, merges):
    assert [get(app, by).status_code for by in (None, "eve")] == [404, 404]
    assert (
        get(app, shop(github, name="acme/blog").workflow_run(permissions={"id_token": "write"})).status_code
        == 403
    )
    for browser in (Browser(app), Browser(app, "eve")):
        assert {browser.visit(f"/acme/shop/audit{end}").status_code for end in ("", ".csv", ".json")} == {404}


def test_the_command_prints_a_table_json_or_csv(app, merges, closeout, monkeypatch):  # noqa: F811
    monkeypatch.setenv("GH_TOKEN", app.token("rita"))
    where = ("--repo", "acme/shop", "--server", app.url, "--since", "2001-01-01")
    table = closeout("audit", *where, as_json=False).out
    assert "merged past review (missing)" in table
    assert "\x1b" not in table
    assert closeout("audit", *where).json["pulls"] == get(app, "rita").json()["pulls"]
    rows = list(csv.DictReader(closeout("audit", *where, "--csv", as_json=False).out.splitlines()))
    assert [(row["title"][:3], row["approved_by"]) for row in rows] == [("'=H", ""), ("a", "ann")]
