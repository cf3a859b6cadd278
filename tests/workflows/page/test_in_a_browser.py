import html
from pathlib import Path

import pytest

from tests.support.browser import scrolls_sideways
from tests.support.cli import command
from tests.workflows.page import shop
from tests.workflows.page.looking import assert_accessible, faint_text, unfold

pytestmark = pytest.mark.slow
RUNS = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


@pytest.fixture
def address(closeout, tmp_path):
    return lambda: Path(closeout("report", "--output", tmp_path / "report.html").json["path"]).as_uri()


def test_a_change_with_every_kind_of_proof(project, closeout, monkeypatch, tmp_path, open_page, address):
    shop.build(project, closeout, monkeypatch, tmp_path, shop.screens(open_page()))
    page, complaints = open_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address())

    assert page.locator("h1").inner_text() == "Blocked 3 of 6 proven"
    names = page.locator(".item h3:visible").all_inner_texts()
    assert names == ["features", "review", "bdd", "unit", "e2e", "screens"]
    assert "closeout retry features" in page.locator(".next").first.inner_text()
    steps = page.locator(".steps").first.inner_text()
    assert all(text in steps for text in ("I pay 450 failed", "the total is 500", "I get a receipt skipped"))
    red, green = page.locator(".pair > div").all_inner_texts()
    assert "assert 600 == 540" in red
    assert "test_a_dozen_cost_less" in green
    assert "Exactly ten items get no discount" in page.locator(".findings").inner_text()
    assert "Small orders must keep" in page.locator("#timeline .fold", has_text="stale").inner_text()

    page.locator("#gallery").scroll_into_view_if_needed()
    for picture in page.locator("#gallery img").all():
        assert picture.evaluate("async (img) => (await img.decode(), img.naturalWidth)") == 640
    assert page.locator("#gallery img").count() == 2
    assert (
        page.locator("video").evaluate("async (v) => (v.muted = true, await v.play(), v.videoWidth)") == 320
    )
    assert page.locator(".prose strong").inner_text() == "its own line"
    assert page.get_by_role("link", name="http://localhost:3000/cart").is_visible()
    assert complaints == []
    assert_accessible(page)

    for theme in ("light", "dark"):
        page = unfold(open_page(page.url, width=390, theme=theme))
        assert not scrolls_sideways(page)
        assert faint_text(page) == []


def test_the_keyboard_reaches_a_log(project, closeout, open_page, address):
    project(command(run="echo 214 examples"))
    closeout("run")
    page = open_page(address())
    log = page.locator("#runs pre")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the content"
    assert not log.is_visible()

    controls = page.locator("a:visible, summary:visible")
    for control in controls.all()[1:]:
        page.keyboard.press("Tab")
        assert (
            control.evaluate("(c) => c === document.activeElement && getComputedStyle(c).outlineStyle")
            == "solid"
        )
    page.locator("#items a").focus()
    page.keyboard.press("Enter")
    log.wait_for()
    assert log.inner_text() == "214 examples"


def test_hostile_text_and_files_do_nothing(project, closeout, tmp_path, open_page, address):
    text = f"</pre></title>\"'>{RUNS}{{{{ 7 * 7 }}}}"
    repo = project(command(run="cat app.txt; false", hint=text), files={"app.txt": text + "W" * 900})
    repo.switch("<b>work</b>", create=True)
    closeout("run")
    closeout("retry", "tests", "--feedback", text)
    files = {
        "page.html": f"<!doctype html>{RUNS}",
        "drawing.svg": "<svg xmlns='http://www.w3.org/2000/svg' onload='window.ran = 1'/>",
        '"><b>note.md': f"Hi {RUNS}\n\n[a](javascript:alert(1)) ![b](http://127.0.0.1:0/b.png)\n\n|a|\n|-:|\n|1|",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert closeout("proof", "add", *(tmp_path / name for name in files)).status == 0

    # Without its security policy, so that the escaping alone is what is tested.
    page = unfold(open_page(address(), width=390, bypass_csp=True))
    assert page.evaluate("window.ran") is None
    assert page.locator("script, b, img, iframe, object, main svg, [onerror], [style]").count() == 0
    assert page.locator("#runs pre").inner_text().startswith(text)
    assert page.locator("#timeline blockquote").inner_text() == text
    assert RUNS in html.unescape(page.locator(".prose").inner_html())
    links = page.locator("#gallery a").evaluate_all("(links) => links.map((a) => a.href.split(';')[0])")
    assert sorted(links) == [
        *["data:application/octet-stream"] * 2,
        "data:text/plain",
        "http://127.0.0.1:0/b.png",
    ]
    assert not scrolls_sideways(page)

    guarded = open_page(page.url)
    guarded.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    assert guarded.evaluate("window.ran") is None
