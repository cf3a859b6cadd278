import re
import stat
import tempfile
from pathlib import Path

import pytest

from closeout.workflows.page import report
from tests.support.cli import PASSING, command

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def written(closeout):
    return Path(closeout("report").json["path"]).read_text()


def test_by_default_it_is_private_and_outside_the_work_tree(project, closeout):
    repo = project(command())
    answer = closeout("report", as_json=False)
    path = Path(answer.out.strip())
    assert (answer.status, stat.S_IMODE(path.stat().st_mode)) == (0, 0o600)
    assert not path.is_relative_to(repo.path)
    assert repo.git("status", "--porcelain") == ""
    assert "closeout run tests" in path.read_text()
    assert "<script" not in path.read_text()


def test_the_output_can_be_named(project, closeout, tmp_path):
    project(command())
    closeout("run")
    assert (tmp_path / "a.html").samefile(closeout("report", "--output", "../a.html").json["path"])
    assert "<title>Accepted: work" in (tmp_path / "a.html").read_text()

    refused = closeout("report", "--output", tmp_path / "absent" / "a.html")
    assert (refused.status, refused.json["path"]) == (3, None)
    assert "No such file" in refused.json["error"]
    assert closeout("report", "--output", "").status == 2


@pytest.mark.parametrize(
    ("files", "told"), [({}, "no policy"), ({".acpdash/closeout.yaml": "itmes: []"}, "itmes")]
)
def test_an_absent_or_invalid_policy_still_gives_a_page(project, closeout, files, told):
    project(files=files)
    assert told in written(closeout)


def test_the_policy_shown_is_the_pinned_one(project, closeout):
    repo = project(command(run="echo from-the-base"))
    repo.commit({".acpdash/closeout.yaml": "version: 1  # loosened"})
    page = written(closeout)
    assert "echo from-the-base" in page
    assert "# loosened" not in page


def test_files_past_the_budget_are_named(project, closeout, tmp_path, monkeypatch):
    project(command())
    monkeypatch.setattr(report, "FILE_BYTES", 3000)
    monkeypatch.setattr(report, "TOTAL_BYTES", 4000)
    for name, size in {"second.png": 2500, "first.png": 2400, "large.png": 3500}.items():
        (tmp_path / name).write_bytes(PNG.ljust(size, b"\0"))
        closeout("proof", "add", tmp_path / name)
    page = written(closeout)
    assert page.count("data:image/png") == 1
    assert "Left out to keep this file small: large.png, second.png." in page


def test_a_long_log_shows_its_end_as_a_terminal_would(project, closeout):
    project(command(run=r"seq 100000 120000; printf '10%%\r\033[32mall\033[0m done\n'"))
    closeout("run")
    page = written(closeout)
    assert "\n120000\nall done</pre>" in page
    assert "\n100001\n" not in page
    assert 'href="data:text/plain;charset=utf-8;base64,MTAwMDAw' in page


def test_files_that_are_gone_are_said_to_be(project, closeout):
    repo = project(command(run="echo hello"))
    closeout("run")
    for blob in (repo.path / ".git" / "closeout" / "blobs").iterdir():
        blob.unlink()
    assert "No longer stored" in written(closeout)


def test_a_scenario_that_the_verdict_refused_is_no_pass(project, closeout, tmp_path):
    project(command(run=f"cp {PASSING} out.ndjson", reports={"cucumber": ["out.ndjson"]}))
    id = re.search(r"@bdd-[\w-]+", PASSING.read_text())[0]
    (tmp_path / "issue.md").write_text(f"- {id}")
    closeout("run", "--issue", tmp_path / "issue.md")
    assert closeout("status").item("bdd")["scenarios"] == {id.removeprefix("@bdd-"): "altered"}
    assert '<span class="badge bad">altered</span>' in written(closeout)


@pytest.mark.slow
def test_the_demo_leaves_its_page_behind(closeout):
    address = closeout("demo", as_json=False).out.split()[-1]
    page = Path(address.removeprefix("file://")).read_text()
    assert "<title>Rejected: bulk-discount" in page
    assert "I buy 10 items at 50" in page
