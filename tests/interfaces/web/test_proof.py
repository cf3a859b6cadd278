"""The proof page's route, and its files."""

import io

import pytest

from tests.interfaces.web.support import Browser, address, attach, exhausted, path, shop, words
from tests.support.proof import MP4, png


def test_the_check_and_the_comment_link_to_the_page(app):
    pr = exhausted(app, shop(app.github))
    assert pr.check().details_url == address(app, pr)
    assert f"({address(app, pr)})" in pr.our_comments[0].body
    page = Browser(app).visit(pr)
    assert "the total is wrong" in words(page)
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_merge_group_has_a_page(app):
    repo = shop(app.github)
    group = repo.enqueue(repo.open_pull("bob"))
    app.settle()
    assert f"merge group {group.head[:7]}" in words(Browser(app).visit(f"/acme/shop/group/{group.head}"))


@pytest.mark.parametrize(
    "rest", ["pull/9", "pull/0", "pull/" + "9" * 30, "group/x", "pull/1/files/sha256:.."]
)
def test_what_is_not_there_is_not_found(app, rest):
    exhausted(app, shop(app.github))
    assert Browser(app).visit(f"/acme/shop/{rest}").status_code == 404


def test_a_file_is_served_only_where_the_ledger_names_it(app):
    repo = shop(app.github)
    pr, other = repo.open_pull("bob"), repo.open_pull("bob", {"b": "b"})
    file = attach(app, pr, "shot.png", png())
    stray = app.blobs.put(io.BytesIO(b"never attached"))
    upload = f"{app.url}/api/v1/repos/acme/shop/pulls/{pr.number}/proof/files/{stray}"
    browser = Browser(app)
    assert browser.put(upload, b"never attached", headers={"Authorization": f"Bearer {app.token('bob')}"}).ok
    assert browser.visit(file).content == png()
    assert browser.visit(file.replace(path(pr), path(other))).status_code == 404
    assert browser.visit(f"{path(pr)}/files/{stray}").status_code == 404


def test_a_file_has_the_type_of_its_bytes_and_a_sandbox(app):
    pr = shop(app.github).open_pull("bob")
    for content, kind in {
        png(): "image/png",
        b"<html><script></script>": "text/html",
        b"<svg xmlns='http://www.w3.org/2000/svg'/>": "image/svg+xml",
        b"# Notes": "text/plain",
        b"\0\1\2": "application/octet-stream",
    }.items():
        headers = Browser(app).visit(attach(app, pr, 'é "a";.png', content)).headers
        assert headers["Content-Type"].partition(";")[0] == kind
        assert headers["Content-Security-Policy"].startswith("sandbox;")
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Cache-Control"].startswith("private")


def test_a_video_comes_in_ranges(app):
    video = attach(app, shop(app.github).open_pull("bob"), "demo.mp4", MP4)
    part = Browser(app).visit(video, headers={"Range": "bytes=4-11"})
    assert (part.status_code, part.content, part.headers["Content-Type"]) == (206, MP4[4:12], "video/mp4")
    assert Browser(app).visit(video, headers={"Range": "bytes=999-"}).status_code == 416


def test_a_damaged_ledger_still_has_a_page_that_says_so(app):
    pr = exhausted(app, shop(app.github))
    app.sql("update ledger_lines set line = 'x' where position = 1")
    pr.comment("ann", "/closeout recheck")
    app.settle()
    page = Browser(app).visit(pr)
    assert page.ok
    assert "the ledger of pull/1" in words(page)
