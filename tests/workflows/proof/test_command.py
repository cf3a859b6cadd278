"""`closeout proof`, in a checkout."""

import os
import socket

import pytest

from closeout.formats.media import MAX_BYTES
from tests.support.cli import command, kept
from tests.support.proof import png, screens


def test_a_picture_counts_by_its_bytes_until_the_next_commit(project, closeout, tmp_path):
    repo = project(command(), screens())
    (tmp_path / "fake.png").write_text("All tests pass\n")
    (tmp_path / "real.txt").write_bytes(png())
    closeout("run")
    assert closeout("proof", "add", "../fake.png", "https://example.invalid/a.png").status == 0
    assert closeout("status").states == {"tests": "passed", "screens": "missing"}

    answer = closeout("proof", "add", "../real.txt")
    assert (answer.json["commit"], answer.json["added"][0]["file"]["contentType"]) == (repo.head, "image/png")
    assert closeout("status").status == 0
    repo.commit({"app.txt": "two\n"})
    assert closeout("status").states["screens"] == "stale"
    assert "Added real.txt (image/png)" in closeout("proof", "add", "../real.txt", as_json=False).out
    assert closeout("status").states["screens"] == "passed"


def test_a_commands_output_is_no_proof_file(project, closeout):
    project(command(run="echo '# Report'"), screens(media=["markdown", "file"]))
    closeout("run")
    assert closeout("status").states == {"tests": "passed", "screens": "missing"}


def test_one_bad_target_stores_nothing(project, closeout, tmp_path, subtests):
    repo = project(screens())
    (tmp_path / "good.png").write_bytes(png())
    (tmp_path / "empty.png").touch()
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    cases = {
        "../empty.png": "is empty",
        "../absent.png": "No such file",
        "../pipe": "not a regular file",
        ".": "not a regular file",
        "../huge.png": "limit of 100 MB",
        "ftp://example.invalid/a": "not an http",
        "https://me:pw@example.invalid": "password",
        "http://localhost:3000": "as a preview",
    }
    for target, reason in cases.items():
        with subtests.test(target):
            answer = closeout("proof", "add", "../good.png", target)
            assert (answer.status in (2, 3), kept(repo)) == (True, {})
            assert reason in answer.err


def test_a_preview_is_never_opened_and_proves_nothing(project, closeout):
    project(screens(media=["link"]))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/cart"
        assert closeout("proof", "preview", url).json["added"] == [
            {"file": None, "url": url, "preview": True}
        ]
        assert closeout("status").states == {"screens": "missing"}
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "url", ["https://example.invalid", "http://localhost.invalid", "http://a.invalid\\@localhost", "a.png"]
)
def test_a_preview_must_be_on_this_machine(project, closeout, url):
    repo = project(screens())
    assert (closeout("proof", "preview", url).status in (2, 3), kept(repo)) == (True, {})


def test_a_run_captures_pictures_and_only_real_ones_count(project, closeout, tmp_path):
    project(command(run="mkdir -p shots; cp ../source shots/a.png", captures=["shots/*.png"]), screens())
    (tmp_path / "source").write_text("Not a picture\n")
    closeout("run")
    assert closeout("status").states == {"tests": "passed", "screens": "missing"}
    (tmp_path / "source").write_bytes(png())
    closeout("run", "tests")
    assert closeout("status").states == {"tests": "passed", "screens": "passed"}
