"""The pages in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.interfaces.web.support import address, attach, exhausted, item, shop
from tests.support.browser import scrolls_sideways
from tests.support.proof import png
from tests.workflows.app.hosted import support as hosted
from tests.workflows.app.hosted.conftest import host  # noqa: F401

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)
SCRIPT = "<script>document.documentElement.setAttribute('ran', ''); fetch('/?ran')</script>"

FILM = """async () => {
    const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
    const recorder = new MediaRecorder(canvas.captureStream(), {mimeType: "video/webm;codecs=vp8"});
    const painting = setInterval(() => pen.fillRect(Math.random() * 300, 0, 9, 9), 20);
    const parts = [];
    await new Promise((done) => {
        recorder.ondataavailable = ({data}) => data.size && parts.push(data) > 3 && done();
        recorder.start(100);
    });
    clearInterval(painting);
    return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""


def sign_in(page, login):
    page.get_by_role("link", name="Sign in").first.click()
    page.get_by_label("Login").fill(login)
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def test_from_no_credentials_to_a_gated_pull_request(new_app, github, open_page):
    page = open_page(new_app.link, width=390)
    page.get_by_label("Public address").fill(new_app.url)
    page.get_by_label("Organisation").fill("acme")
    page.get_by_label("GitHub").fill(github.url)
    page.keyboard.press("Enter")
    expect(page.get_by_role("table")).to_contain_text("Checks")
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Create it on GitHub").click()
    page.get_by_role("button", name="Create GitHub App").click()
    page.get_by_role("link", name="Install it on GitHub").click()
    expect(page.get_by_role("heading")).to_have_text("Install Closeout acme")
    assert github.website.owner == "acme"

    pr = shop(github, private=True).open_pull("bob")
    new_app.record(pr, "bob", "tests")
    new_app.settle()
    assert pr.check().conclusion == "success"
    page.goto(pr.check().details_url)
    expect(sign_in(page, "ann").get_by_role("heading", level=1)).to_contain_text("Accepted")


def test_a_reader_is_let_in_and_a_stranger_is_not(app, open_page):
    url = address(app, exhausted(app, shop(app.github, private=True)))
    rita, eve = sign_in(open_page(url), "rita"), sign_in(open_page(url), "eve")
    expect(rita.get_by_role("heading", level=1)).to_contain_text("Blocked")
    assert rita.evaluate("document.cookie") == ""
    expect(eve.get_by_role("heading", level=1)).to_have_text("Nothing to show here")

    rita.get_by_role("button", name="Sign out").click()
    expect(rita.get_by_role("link", name="Sign in with GitHub")).to_be_visible()
    assert rita.goto(url).status == 404


def test_the_gallery_of_a_private_repository(app, open_page):
    pr = shop(app.github, private=True).open_pull("bob")
    for shade in (0, 255):
        attach(app, pr, f"shot-{shade}.png", png(shade))
    page = open_page(app.url)
    attach(app, pr, "demo.webm", bytes(page.evaluate(FILM)))
    sign_in(page, "rita").goto(address(app, pr))
    video, pictures = page.locator("#gallery video"), page.locator("#gallery img")
    video.evaluate("video => { video.muted = true; video.play() }")
    expect(video).to_have_js_property("videoWidth", 300)
    expect(pictures).to_have_count(2)
    for picture in pictures.all():
        picture.scroll_into_view_if_needed()
        expect(picture).to_have_js_property("naturalWidth", 1)
    page.goto(app.url + pictures.first.get_attribute("src"))
    expect(page.locator("img")).to_have_js_property("naturalWidth", 1)


@pytest.mark.parametrize("opening", ["<html><body>", "<svg xmlns='http://www.w3.org/2000/svg'>"])
def test_uploaded_markup_does_not_run(app, open_page, opening):
    pr = exhausted(app, shop(app.github), title=SCRIPT)
    file = attach(app, pr, f"{SCRIPT}.html", f"{opening}{SCRIPT}</svg>".encode())
    page = sign_in(open_page(app.url), "ann")
    expect(page.get_by_role("link", name=SCRIPT)).to_be_visible()
    for place in (pr, file):
        page.goto(address(app, place))
        assert not page.evaluate("document.documentElement.hasAttribute('ran')")
    assert page.evaluate("[document.querySelectorAll('script').length, window.origin]") == [1, "null"]


def test_giving_retry_feedback_by_keyboard(app, open_page):
    pr = exhausted(app, shop(app.github))
    watcher, page = open_page(address(app, pr)), sign_in(open_page(app.url, width=390), "ann")
    assert not scrolls_sideways(page)
    page.get_by_label("Feedback on tests").fill("Round each line first.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Your feedback is recorded")
    assert item(app, pr).feedback == "Round each line first."
    expect(watcher.get_by_role("main")).to_contain_text("Round each line first.")


def test_allowing_a_hosted_run_and_watching_it(host, github, open_page):  # noqa: F811
    app = host(**github.website.settings)
    script = "i=0; while true; do i=$((i+1)); echo tick $i; sleep 1; done"
    pr = hosted.opened(hosted.shop(github), script, author="eve", fork=True)
    app.settle()
    page = sign_in(open_page(address(app, pr)), "ann")
    page.get_by_role("button", name=f"Allow {pr.head[:7]} to run").click()
    log = page.locator("pre.live")
    expect(log).to_contain_text("tick 1")
    expect(log).to_contain_text(f"tick {log.inner_text().count('tick') + 2}")
    pr.close()
    app.settle_runs()


def test_text_in_one_form_outlives_the_sending_of_another(app, open_page):
    repo = shop(app.github)
    exhausted(app, repo)
    exhausted(app, repo, files={"b": "b"})
    page = sign_in(open_page(app.url), "ann")
    fields = page.get_by_label("Feedback on tests")
    fields.first.fill("Half a thou")
    fields.last.fill("Round each line first.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_be_visible()
    expect(fields).to_have_value("Half a thou")


def test_a_new_verdict_keeps_the_readers_place_and_an_outage_is_told(app, open_page):
    pr = shop(app.github).open_pull("bob")
    attach(app, pr, "demo.webm", bytes(open_page().evaluate(FILM)))
    app.record(pr, "bob", "tests", log=b"line\n" * 200)
    app.settle()
    page = open_page()
    page.set_viewport_size({"width": 390, "height": 400})
    page.clock.install()
    page.goto(address(app, pr))
    video, log = page.locator("video"), page.locator("#runs pre")
    video.evaluate("video => { video.muted = video.loop = true; return video.play() }")
    page.locator("#runs summary").click()
    log.evaluate("log => log.scrollIntoView()")
    place = log.bounding_box()["y"]

    pr.push()  # Both the video and the run move into the folds of what is stale.
    app.settle()
    page.clock.fast_forward(5000)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Blocked")
    assert log.bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(log).to_be_visible()
    expect(video).to_be_visible()
    expect(video).to_have_js_property("paused", False)

    page.route("**/live", lambda route: route.abort())
    page.clock.fast_forward(5000)
    expect(page.get_by_text("can no longer update")).to_be_visible()
    page.unroute("**/live")
    pr.close()
    app.settle()
    page.clock.fast_forward(5000)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Closed")
    expect(page.get_by_text("can no longer update")).to_be_hidden()


def test_a_push_never_moves_a_sign_off_to_the_new_head(app, open_page):
    pr = shop(app.github, {"id": "device", "kind": "manual"}).open_pull("bob")
    app.settle()
    page = open_page()
    page.clock.install()
    page.goto(address(app, pr))
    sign_in(page, "ann")
    pr.push()
    app.settle()
    page.clock.fast_forward(5000)
    expect(page.get_by_text("There is a newer verdict")).to_be_visible()
    page.get_by_role("button", name="Sign off device").click()
    expect(page.get_by_role("main")).to_contain_text(f"the head is now {pr.head[:7]}")
    assert item(app, pr, "device").state == "missing"


def test_two_tabs_sign_in_and_return_to_their_pages_after_a_cancelled_try(app, open_page):
    places = [address(app, exhausted(app, shop(app.github, private=True))), f"{app.url}/acme/shop/audit"]
    first = open_page()
    tabs = [first, first.context.new_page()]
    for tab, place in zip(tabs, places, strict=True):
        tab.goto(place)
        tab.get_by_role("link", name="Sign in with GitHub").click()
    first.get_by_role("button", name="Cancel").click()
    first.get_by_role("link", name="Sign in with GitHub").click()
    for tab, place in zip(tabs, places, strict=True):
        tab.get_by_label("Login").fill("ann")
        tab.get_by_role("button", name="Authorize").click()
        expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
        expect(tab).to_have_url(place)
    first.get_by_label("Feedback on tests").fill("Round each line first.")
    first.get_by_role("button", name="Allow more attempts").click()
    expect(first.get_by_role("status")).to_contain_text("Your feedback is recorded")
