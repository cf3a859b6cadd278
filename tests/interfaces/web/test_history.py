"""Pages of what has ended, and addresses that have changed."""

from pathlib import Path

from tests.interfaces.web.support import Browser, attach, exhausted, shop, words
from tests.support.cli_fixtures import closeout  # noqa: F401
from tests.support.proof import png

SIGN_OFF = {"id": "on-device", "kind": "manual"}
HTML = {"Accept": "text/html"}


def test_a_merge_group_keeps_its_verdict_once_it_has_left_the_queue(app):
    repo = shop(app.github, SIGN_OFF)
    group = repo.enqueue(repo.open_pull("bob"))
    app.settle()
    page = f"/acme/shop/group/{group.head}"
    assert "Rejected" in words(Browser(app).visit(page))
    group.destroy()
    app.settle()
    assert "No longer queued Rejected at that moment" in words(Browser(app).visit(page))


def test_a_merged_pull_request_shows_its_verdict_at_that_moment(app):
    pr = shop(app.github, SIGN_OFF).open_pull("bob", title="Round the total")
    pr.comment("ann", f"/closeout approve {pr.head} on-device")
    app.settle()
    pr.merge("ann")
    app.settle()
    page = words(Browser(app).visit(pr))
    assert "Round the total acme/shop #1 by bob into main Merged Accepted at that moment" in page
    assert "UTC by ann" in page


def test_a_closed_pull_request_has_no_next_steps_until_it_is_reopened(app):
    pr, ann = exhausted(app, shop(app.github)), Browser(app, "ann")
    pr.close()
    app.settle()
    page = ann.visit(pr)
    assert "Closed Blocked at that moment" in words(page)
    assert "the total is wrong" in words(page)
    assert "/closeout retry" not in words(page)
    assert ann.form(pr, "retry") is None
    pr.reopen()
    app.settle()
    assert ann.form(pr, "retry")


def test_a_head_that_was_merged_unjudged_is_not_called_accepted(app):
    pr = shop(app.github, SIGN_OFF).open_pull("bob")
    pr.comment("ann", f"/closeout approve {pr.head} on-device")
    app.settle()
    with app.github.webhooks.dropped():
        pr.push()
    pr.merge("ann")
    app.settle()
    page = words(Browser(app).visit(pr))
    assert f"Merged No verdict at that moment It ended at {pr.head[:7]} before" in page


def test_links_survive_renames_for_those_who_may_read(app):
    pr = shop(app.github, private=True).open_pull("bob")
    file = attach(app, pr, "shot.png", png())
    for name in ("store", "market"):
        pr.repository.rename(name)
        app.settle()
    rita = Browser(app, "rita")
    for name in ("shop", "store"):
        assert "acme/market #1" in words(rita.visit(f"/acme/{name}/pull/1"))
    assert rita.visit(file).content == png()
    refused = Browser(app, "eve").visit("/acme/shop/pull/1")
    assert (refused.status_code, "market" in refused.text) == (404, False)


def test_an_unknown_address_gets_a_page_or_a_redirect(app):
    exhausted(app, shop(app.github))
    browser = Browser(app)
    assert browser.visit("/acme/shop").url == f"{app.url}/acme/shop/audit"
    assert browser.visit("/acme/shop/pull/1/?a=b").url == f"{app.url}/acme/shop/pull/1?a=b"
    assert browser.visit("//a.invalid/", allow_redirects=False).headers["Location"] == "/a.invalid"
    for path in ("/absent", "/acme/absent", "/acme/shop/pulls", "/acme/shop/pull/1/commands"):
        answer = browser.visit(path, headers=HTML)
        assert (answer.status_code, answer.headers["Content-Type"][:9]) == (404, "text/html")
    assert browser.visit("/api/v1/absent", headers=HTML).json() == {"reasons": ["Not Found"]}


def test_the_page_of_a_pull_request_as_one_file(app, closeout, monkeypatch, tmp_path):  # noqa: F811
    pr = exhausted(app, shop(app.github, private=True), title="Round the total")
    attach(app, pr, "shot.png", png())
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", app.github.url)
    where = ["--server", app.url, "--pr", 1, "--repo", "acme/shop", "--output", tmp_path / "page.html"]
    monkeypatch.setenv("GH_TOKEN", app.github.user("eve").token)
    assert closeout("report", *where).json["path"] is None
    monkeypatch.setenv("GH_TOKEN", app.token("rita"))
    page = Path(closeout("report", *where).json["path"]).read_text()
    for told in ("Round the total", "the total is wrong", "data:image/png", "added by <code>bob</code>"):
        assert told in page
    assert "<script" not in page
