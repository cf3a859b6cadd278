"""Every page, with every form on it: axe-core finds nothing serious, and the keyboard is enough."""

import pytest
from playwright.sync_api import expect

from tests.interfaces.web.support import TESTS, address, attach, item, shop
from tests.interfaces.web.test_browser import sign_in
from tests.support.cli_fixtures import closeout  # noqa: F401
from tests.support.git import Repo
from tests.support.proof import png
from tests.workflows.page.looking import assert_accessible
from tests.workflows.run.test_kept_tests import CHEAT, KEPT, SCRIPTS

pytestmark = pytest.mark.slow


def tab_to(page, control):
    for _ in range(80):
        page.keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard
    pytest.fail(f"Tab never reaches {control}")


def test_the_pages_of_a_repository(app, open_page, closeout, monkeypatch, tmp_path):  # noqa: F811
    tests = TESTS | {"run": "sh run.sh", "reports": {"junit": ["out/r.xml"]}}
    lint, device = TESTS | {"id": "lint"}, {"id": "device", "kind": "manual"}
    repo = shop(app.github, tests, KEPT, lint, device, {"id": "issue", "kind": "issue"}, files=SCRIPTS)
    pr = repo.open_pull("bob", CHEAT, branch="two", title="Count to two")
    attach(app, pr, "shot.png", png())
    attach(app, pr, "again.png", png())
    attach(app, pr, "bench.txt", b"__init__  2*3*4")
    app.record(pr, "bob", "lint", 1)
    monkeypatch.chdir(Repo(repo.git.path).clone(tmp_path / "clone", "--branch=two").path)
    monkeypatch.setenv("GH_TOKEN", app.token("bob"))
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", app.github.url)
    closeout("run", "tests", "--server", app.url, "--repo", "acme/shop", "--pr", pr.number)
    assert "1 of 2 tests lost" in item(app, pr, "kept").message

    page = open_page(app.url)
    assert_accessible(page)
    assert_accessible(sign_in(page, "ann"))
    page.goto(address(app, pr))
    assert_accessible(page)

    for name in ("Accept the lost tests of kept", "Sign off device"):
        with page.expect_navigation():
            tab_to(page, page.get_by_role("button", name=name)).press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Your approval is recorded")
    tab_to(page, page.get_by_label("Feedback on lint")).type("Sort the imports.")
    with page.expect_navigation():
        tab_to(page, page.get_by_role("button", name="Allow more attempts")).press("Enter")
    assert [item(app, pr, id).state for id in ("kept", "device", "lint")] == ["passed", "passed", "failed"]

    pr.merge("ann")
    app.settle()
    for place in (pr, "/absent", "/api/v1/docs", "/acme/shop/audit"):
        page.goto(address(app, place))
        assert_accessible(page)
    tab_to(page, page.get_by_label("Merged since")).type("01012099")
    tab_to(page, page.get_by_role("button", name="Show")).press("Enter")
    page.wait_for_url("**/audit?since=2099-01-01")
    tab_to(page, page.get_by_role("button", name="Sign out")).press("Enter")
    expect(page.get_by_role("link", name="Sign in").first).to_be_visible()


def test_the_pages_of_set_up(new_app, github, open_page):
    page = open_page(new_app.link)
    assert_accessible(page)
    for label, text in (("Public address", new_app.url), ("GitHub", github.url)):
        keyboard = tab_to(page, page.get_by_label(label))
        keyboard.press("Control+A")
        keyboard.insert_text(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert_accessible(page)
    tab_to(page, page.get_by_role("button", name="Create it on GitHub")).press("Enter")
    page.get_by_role("button", name="Create GitHub App").click()
    expect(page.get_by_role("link", name="Install it on GitHub")).to_be_visible()
    assert_accessible(page)
