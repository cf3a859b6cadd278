"""The evidence on the page is all there, and is as it was written."""

import base64
from pathlib import Path

import pytest

from tests.support.browser import scrolls_sideways
from tests.support.cli import command
from tests.support.proof import MP4
from tests.workflows.page.looking import unfold

pytestmark = pytest.mark.slow
BENCH = "\n__init__  2*3*4\n\t# not a heading\n"
PICTURE = """() => Object.assign(document.createElement("canvas"), {width: 1200, height: 90}).toDataURL()"""


@pytest.fixture
def add(closeout, tmp_path):
    def attach(name, content):
        (tmp_path / name).write_bytes(content)
        assert closeout("proof", "add", tmp_path / name).status == 0

    return attach


@pytest.fixture
def report(closeout, open_page, tmp_path):
    def open(**options):
        path = closeout("report", "--output", tmp_path / "report.html").json["path"]
        return unfold(open_page(Path(path).as_uri(), **options))

    return open


def test_each_exhibit_has_its_commit_and_a_repeat_names_the_first(project, add, report):
    repo, commits = project(command()), []
    for number in "12":
        repo.commit({"app.txt": number})
        commits.append(repo.git("rev-parse", "HEAD")[:7])
        add("notes.md", f"Take {number}".encode())
        add("demo.mp4", MP4)
    add("new.mp4", MP4)
    repo.commit({"app.txt": "3"})
    page = report()
    for row, commit in zip(page.locator("#gallery .fold summary").all(), commits[::-1], strict=True):
        assert f"added in a local checkout on {commit}" in row.inner_text()
    assert page.locator("figcaption strong").all_inner_texts() == ["new.mp4", "demo.mp4", "demo.mp4"]
    assert page.locator(".same").all_inner_texts() == [f"The same as demo.mp4 on {commits[0]}"] * 2


def test_the_captures_of_a_replaced_run_stay(project, closeout, report):
    project(command(run="mkdir -p out; echo total > out/a.txt", captures=["out/*"]), ignore=["out/"])
    closeout("run")
    closeout("run", "tests")
    gallery = report().locator("#gallery")
    assert (gallery.locator(".fold").count(), gallery.locator(".stack .fold").count()) == (2, 1)


def test_text_is_as_written_and_a_picture_enlarges_on_a_phone(project, add, report, open_page):
    project(command())
    add("bench.txt", BENCH.encode())
    add("notes.MD", b"**bold**")
    add("wide.png", base64.b64decode(open_page().evaluate(PICTURE).partition(",")[2]))
    page = report(width=390)
    assert page.locator("#gallery pre").text_content() == BENCH
    assert page.locator(".prose strong").all_inner_texts() == ["bold"]
    assert page.locator("#gallery a[download]").count() == 2
    with page.expect_download() as download:
        page.get_by_role("link", name="Download bench.txt").click()
    assert download.value.path().read_text() == BENCH

    page.locator("img").click()
    assert page.locator("img").bounding_box()["width"] == 1200
    assert not scrolls_sideways(page)


def test_a_log_opens_at_its_end_and_failures_are_counted(project, closeout, report):
    cases = "".join(f"<testcase name='t{n}'><failure/></testcase>" for n in range(48))
    item = command(run="seq 500; mkdir out; cp r.xml out; false", reports={"junit": ["out/r.xml"]})
    project(item, files={"r.xml": f"<testsuite>{cases}</testsuite>"}, ignore=["out/"])
    closeout("run")
    runs = report().locator("#runs")
    assert f"Not shown: {48 - runs.locator('.mark.bad').count()} failed tests." in runs.inner_text()
    below = """(log) => {
        const text = new Range();
        text.selectNodeContents(log);
        return text.getBoundingClientRect().bottom - log.getBoundingClientRect().bottom;
    }"""
    assert -20 < runs.locator("pre").evaluate(below) <= 0
