"""From no credentials to a running App."""

import json
import stat
from pathlib import Path

import pytest

from closeout.adapters.github import oauth
from closeout.adapters.github.manifest import EVENTS, NEEDS, PERMISSIONS
from closeout.adapters.storage import credentials
from closeout.core.model.errors import CloseoutError
from tests.interfaces.web.support import Browser, NewApp, exhausted, forms, shop, words
from tests.standin.model.accounts import APP_PERMISSIONS
from tests.support.app import App


def registered(app, **choices):
    """Goes as far as GitHub sending the browser back, and gives where to."""
    browser, choices = Browser(app), {"public_url": app.url, "github_url": app.github.url} | choices
    confirm = browser.submit(forms(browser.get(app.link))[0], **choices)
    create = forms(browser.submit(forms(confirm)[0]))[0]
    return browser.post(create["action"], create["fields"], allow_redirects=False).headers["Location"]


def test_the_manifest_asks_for_what_the_app_is_tested_with_and_the_manual_says():
    assert PERMISSIONS == APP_PERMISSIONS
    manual = (Path(__file__).parents[3] / "docs/operating/app.md").read_text()
    for need in NEEDS:
        events = ", ".join(event.replace("_", " ").capitalize() for event in need.events)
        assert f"| {need.title} | {need.access} | {need.why} | {events} |".replace("  ", " ") in manual


@pytest.mark.parametrize("web", ["https://github.com", "https://acme.ghe.com", "https://git.example.com"])
def test_pages_and_api_are_found_from_each_other(web):
    assert oauth.web_url(oauth.service_urls(web)[0]) == web


@pytest.mark.slow
def test_set_up_happens_once_and_lasts(new_app, github):
    link, callback, browser = new_app.link, registered(new_app), Browser(new_app)
    assert "is registered" in words(browser.get(callback))
    manifest = github.website.manifest
    assert (github.website.owner, manifest["public"], manifest["default_events"]) == (None, False, [*EVENTS])
    assert stat.S_IMODE((new_app.data / "credentials.json").stat().st_mode) == 0o600
    assert github.website.client_secret not in new_app.log.read_text()
    for answer in (browser.get(link), browser.post(link), browser.get(callback)):
        assert (answer.status_code, "closed" in words(answer)) == (404, True)

    new_app.restart()
    assert "/setup" not in new_app.log.read_text()
    pr = exhausted(new_app, shop(github, private=True))
    assert pr.check().details_url.startswith(new_app.url)
    assert Browser(new_app, "rita").visit(pr).ok


@pytest.mark.slow
def test_without_the_link_or_with_bad_choices_nothing_happens(new_app, github):
    browser, callback = Browser(new_app), registered(new_app)
    assert [browser.visit(place).status_code for place in ("/setup", "/setup?key=é", "/healthz")] == [
        403,
        403,
        200,
    ]
    assert browser.post(f"{new_app.url}/setup", {"public_url": new_app.url}).status_code == 403
    assert browser.post(f"{new_app.url}/webhook").status_code == 503
    assert "did not start here" in words(browser.get(f"{callback}x"))
    assert "does not know this registration" in words(browser.get(callback.replace("code=", "code=0")))
    form = forms(browser.get(new_app.link))[0]
    for choices, problem in (
        ({"public_url": ""}, "An address is needed"),
        ({"public_url": "http://closeout.invalid"}, "must use https"),
        ({"github_url": "https://git.invalid"}, "GitHub cannot reach"),
        ({"github_url": "https://git.invalid; img-src *"}, "cannot be in an address"),
        ({"organisation": "../x"}, "not an organisation"),
    ):
        answer = browser.submit(form, **{"public_url": new_app.url, "github_url": github.url} | choices)
        assert (answer.status_code, problem in words(answer)) == (400, True), words(answer)
    assert not (new_app.data / "credentials.json").exists()


@pytest.mark.slow
def test_secrets_from_set_up_are_masked_at_once(new_app, github):
    Browser(new_app).get(registered(new_app)).raise_for_status()
    stored = credentials.read(new_app.data)
    for secret in (stored.webhook_secret, stored.client_secret):
        refused = Browser(new_app).post(f"{new_app.url}/webhook", headers={"X-GitHub-Event": secret})
        assert (refused.status_code, secret in new_app.log.read_text()) == (401, False)
    assert new_app.log.read_text().count('"event": "***"') == 2


@pytest.mark.slow
def test_a_second_server_never_replaces_the_stored_app(new_app, github):
    browser, callback = Browser(new_app), registered(new_app)
    (new_app.data / credentials.NAME).write_text("the other server's")
    form = forms(browser.get(new_app.link))[0]
    for answer in (
        browser.get(callback),
        browser.submit(form, public_url=new_app.url, github_url=github.url),
    ):
        assert (answer.status_code, "restart this one" in words(answer)) == (409, True)
    assert (new_app.data / credentials.NAME).read_text() == "the other server's"


@pytest.mark.slow
def test_the_environment_wins(github, tmp_path):
    with NewApp(github, tmp_path, told=True) as app:
        Browser(app).get(registered(app, github_url="http://127.0.0.1/elsewhere")).raise_for_status()
        assert json.loads((app.data / "credentials.json").read_text())["githubApiUrl"] == github.url
        app.settings["CLOSEOUT_WEBHOOK_SECRET"] = "rotated"
        app.restart()
        shop(github)
        assert github.webhooks.deliveries[-1].status == 401
    with pytest.raises(CloseoutError, match="CLOSEOUT_WEBHOOK_SECRET is not set"):
        App(github, tmp_path, app_id=7, webhook_secret="").start()


def test_part_of_the_credentials_is_an_error(github, tmp_path):
    with pytest.raises(CloseoutError, match="CLOSEOUT_APP_ID is not set"):
        App(github, tmp_path, app_id="", private_key="").start()
    with pytest.raises(CloseoutError, match="set both CLOSEOUT_CLIENT_ID and CLOSEOUT_CLIENT_SECRET"):
        App(github, tmp_path, client_id="Iv23").start()


def test_damaged_credentials_do_not_open_set_up_again(github, tmp_path):
    app = App(github, tmp_path, app_id="", private_key="", webhook_secret="")
    app.data.mkdir()
    (app.data / "credentials.json").write_text("{")
    with pytest.raises(CloseoutError, match=r"credentials\.json is damaged"):
        app.start()


@pytest.mark.slow
def test_a_restart_an_outage_and_a_reload_each_leave_a_way_forward(new_app, github):
    query = registered(new_app).partition("?")[2]
    browser, callback = Browser(new_app.restart()), f"/setup/callback?{query}"
    assert "/setup?key=" in browser.visit(callback.replace("code=", "code=0")).text
    assert "/setup?key=" not in browser.visit(f"{callback}x").text
    github.faults.fail("POST /app-manifests/")
    assert "Reload this page to try again" in words(browser.visit(callback))
    done, reloaded = browser.visit(callback), browser.visit(callback)
    assert "is registered" in words(done)
    assert all('/installations/new">Install it on GitHub' in page.text for page in (done, reloaded))
    assert not (new_app.data / "registrations").exists()
