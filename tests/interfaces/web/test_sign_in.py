"""Sessions, and who may read what."""

import html
import re
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from closeout.interfaces.web.pages import cookies
from closeout.workflows.app.site import sign_in
from tests.interfaces.web.support import Browser, attach, exhausted, forms, path, shop, words
from tests.support.app import App
from tests.support.proof import png


def test_only_readers_see_a_private_page_its_updates_and_its_files(app):
    pr = exhausted(app, shop(app.github, private=True))
    places = [path(pr), f"{path(pr)}/live", attach(app, pr, "shot.png", png())]
    for login, status in (("rita", 200), ("eve", 404), (None, 404)):
        browser = Browser(app, login)
        assert [browser.visit(place).status_code for place in places] == [status] * 3


@pytest.mark.parametrize("login", [None, "eve"])
def test_a_stranger_cannot_tell_private_from_absent(app, login):
    pr, browser = exhausted(app, shop(app.github, private=True)), Browser(app, login)
    app.github.requests.clear()
    private, absent = browser.visit(pr), browser.visit(path(pr).replace("shop", "shed"))
    assert private.text.replace("shop", "shed") == absent.text
    assert {**private.headers, "date": ""} == {**absent.headers, "date": ""}
    assert [request.by for request in app.github.requests] == (["user"] * 2 if login else [])


def test_github_is_believed_over_a_missed_change_of_visibility(app):
    pr = exhausted(app, shop(app.github))
    pr.repository.private = True
    assert Browser(app, "eve").visit(pr).status_code == 404


def test_views_spend_none_of_the_apps_rate_limit(app):
    pr = exhausted(app, shop(app.github))
    file, ann = attach(app, pr, "shot.png", png()), Browser(app, "ann")
    app.restart().settle()
    app.github.requests.clear()
    for place in ("/", f"{path(pr)}/live", file):
        assert Browser(app).visit(place).ok
    assert "maxFailedAttemptsPerItem" in Browser(app).visit(pr).text
    assert app.github.requests == []
    assert all(ann.visit(place).ok for place in (pr, pr, file))
    assert [request.by for request in app.github.requests] == ["user"]


def test_access_that_is_taken_away_ends_soon(app, monkeypatch):
    pr, rita = exhausted(app, shop(app.github, private=True)), Browser(app, "rita")
    assert rita.visit(pr).ok
    pr.repository.grant("rita", "none")
    monkeypatch.setattr(sign_in, "BELIEVED_FOR", 0)
    assert rita.visit(pr).status_code == 404


def test_when_github_fails_only_public_pages_are_shown(app):
    public, rita = exhausted(app, shop(app.github)), Browser(app, "rita")
    private = exhausted(app, shop(app.github, name="acme/vault", private=True))
    app.github.faults.fail("GET /repos/", times=2)
    assert (rita.visit(public).status_code, rita.visit(private).status_code) == (200, 503)


@pytest.mark.parametrize(
    ("back", "lands"),
    [
        ("/acme/shop/pull/1", "/acme/shop/pull/1"),
        *((back, "/") for back in ("//localhost/x", "/\\localhost", "http://localhost/", "/\t/localhost")),
    ],
)
def test_it_returns_only_to_its_own_pages(app, back, lands):
    browser = Browser(app)
    asked = browser.visit("/sign-in", params={"back": back})
    callback = browser.post(asked.url, {"login": "ann"}, allow_redirects=False).headers["Location"]
    assert browser.get(callback, allow_redirects=False).headers["Location"] == lands


def test_a_sign_in_must_end_in_the_browser_that_began_it(app):
    eve, ann = Browser(app), Browser(app)
    callback = eve.post(eve.visit("/sign-in").url, {"login": "eve"}, allow_redirects=False).headers[
        "Location"
    ]
    assert ann.get(callback).status_code == 401
    own = parse_qs(urlsplit(ann.visit("/sign-in").url).query)["state"][0]
    assert "did not start in this browser" in words(ann.get(callback))
    # With the right state, the code is still bound to the other browser's verifier.
    assert "bad_verification_code" in words(ann.get(f"{callback.partition('&state')[0]}&state={own}"))
    assert "closeout-session" not in ann.cookies


def test_cancelling_on_github_is_explained(app):
    browser = Browser(app)
    assert "access_denied" in words(browser.post(browser.visit("/sign-in").url, {"cancel": "1"}))


def test_a_session_is_sealed_outlives_a_restart_and_expires(app, monkeypatch):
    ann = Browser(app, "ann")
    sealed = ann.cookies["closeout-session"]
    assert "ghu_" not in sealed
    app.restart()
    assert "Sign out" in ann.visit("/").text
    for forged in (sealed[:40] + sealed[40:].swapcase(), "é"):
        assert "Sign out" not in Browser(app).visit("/", cookies={"closeout-session": forged}).text
    later = time.time() + sign_in.LONGEST_SESSION + 1
    monkeypatch.setattr(cookies, "time", type("Clock", (), {"time": lambda: later}))
    assert "Sign out" not in ann.visit("/").text


def test_signing_out_also_ends_a_copy_of_the_cookie(app):
    pr, ann, copy = exhausted(app, shop(app.github, private=True)), Browser(app, "ann"), Browser(app)
    copy.cookies.update(ann.cookies)
    sign_out = forms(ann.visit("/"))[0]
    assert ann.submit(sign_out, proof="guess").status_code == 403
    assert "Sign in with GitHub" in words(ann.submit(sign_out))
    assert copy.visit(pr).status_code == 401
    assert "closeout-session" not in {*ann.cookies.keys(), *copy.cookies.keys()}


def test_behind_https_and_a_path_the_cookie_is_secure(github, tmp_path):
    with App(github, tmp_path, public_url="https://localhost/gate", **github.website.settings) as app:
        answer = Browser(app).visit("/sign-in", allow_redirects=False)
        assert 'href="/gate/"' in Browser(app).visit("/").text
    name, *flags = answer.headers["Set-Cookie"].split("; ")
    assert name.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(flags)
    query = parse_qs(urlsplit(answer.headers["Location"]).query)
    assert query["redirect_uri"] == ["https://localhost/gate/sign-in/callback"]


def test_a_wrong_client_secret_is_named(github, tmp_path):
    with App(github, tmp_path, client_id=github.website.client_id, client_secret="wrong") as app:
        browser = Browser(app)
        assert "CLOSEOUT_CLIENT_SECRET" in words(
            browser.post(browser.visit("/sign-in").url, {"login": "ann"})
        )


def test_without_an_oauth_client_public_pages_work_and_private_ones_say_what_to_set(github, tmp_path):
    with App(github, tmp_path) as app:
        assert Browser(app).visit(exhausted(app, shop(github))).ok
        private = exhausted(app, shop(github, name="acme/vault", private=True))
        for place in (private, "/", "/sign-in"):
            assert "CLOSEOUT_CLIENT_ID and CLOSEOUT_CLIENT_SECRET" in words(Browser(app).visit(place))


def test_signing_out_ends_a_copy_at_once_even_if_github_keeps_the_token(app):
    pr, ann, copy = exhausted(app, shop(app.github, private=True)), Browser(app, "ann"), Browser(app)
    cookie = {"closeout-session": ann.cookies["closeout-session"]}
    assert copy.visit(pr, cookies=cookie).ok
    app.github.faults.fail("DELETE /applications/", times=5)
    ann.submit(forms(ann.visit("/"))[0])
    assert copy.visit(pr, cookies=cookie).status_code == 401
    app.restart()
    assert copy.visit(pr, cookies=cookie).status_code == 401
    assert Browser(app, "ann").visit(pr).ok


def test_two_tabs_each_return_to_their_page_and_keep_their_forms(app):
    ann, places = Browser(app), [path(exhausted(app, shop(app.github))), "/"]
    tabs = [ann.visit("/sign-in", params={"back": place}).url for place in (*places, "/")]
    pages = [ann.post(tab, {"login": "ann"}) for tab in tabs[:2]]
    assert [(urlsplit(page.url).path, "Sign out" in page.text) for page in pages] == [
        (p, True) for p in places
    ]
    assert "Sign out" in ann.post(tabs[2], {"cancel": "1"}).text
    assert "Sign in with GitHub" in words(ann.submit(forms(pages[0])[0]))


def test_a_cancelled_try_keeps_the_way_back(app):
    ann, place = Browser(app), f"{path(exhausted(app, shop(app.github, private=True)))}?a=b"

    def on_github(page):
        return ann.get(html.unescape(re.findall(r'href="([^"]*/sign-in[^"]*)"', page.text)[-1])).url

    cancelled = ann.post(on_github(ann.visit(place)), {"cancel": "1"})
    assert ann.post(on_github(cancelled), {"login": "ann"}).url == app.url + place


def test_abandoned_tries_do_not_pile_up(app):
    browser = Browser(app)
    for _ in range(15):
        browser.visit("/sign-in", allow_redirects=False)
    assert len(browser.cookies) == 11


@pytest.mark.parametrize("owner", ["setup-tools", "sign-in-labs"])
def test_an_owner_named_like_one_of_our_paths_keeps_the_way_back(app, owner):
    pr = exhausted(app, shop(app.github, name=f"{owner}/shop"))
    assert urlencode({"back": path(pr)}) in Browser(app).visit(pr).text
    assert Browser(app, "ann").form(pr, "retry")["fields"]["back"] == path(pr)
