"""`closeout init --agents`."""

import pytest

from closeout.interfaces.cli.init import END, START


def test_it_makes_the_file_from_any_folder(project, closeout, monkeypatch):
    repo = project(files={"src/a.txt": ""})
    monkeypatch.chdir("src")
    assert [closeout("init", "--agents").json["changed"] for _ in range(2)] == [True, False]
    text = (repo.path / "AGENTS.md").read_text()
    assert text.startswith(START)
    assert "Never send a maintainer's command" in text
    assert "`exhausted`, stop and ask" in text
    assert repo.git("status", "--short") == "?? AGENTS.md"


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8"), ("\r\n", "utf-16-be")])
def test_the_rest_of_the_file_stays_as_it_was(project, closeout, newline, encoding):
    path = project().path / "AGENTS.md"
    above, below = f"\ufeff# Café{newline}See `{START}`.", f"{newline}Mixed\nends"
    path.write_bytes(above.encode(encoding))
    closeout("init", "--agents")
    first = path.read_bytes().decode(encoding)
    assert first.startswith(above + newline * 2 + START)
    assert first.count("\n") == first.count(newline)

    path.write_bytes((first.replace("Commit your work", "Old words") + below).encode(encoding))
    closeout("init", "--agents")
    assert path.read_bytes() == (first + below).encode(encoding)


@pytest.mark.parametrize("content", [f"{START}\nMine\n".encode(), f"{END}\n{START}\n".encode(), b"caf\xe9"])
def test_a_file_it_cannot_be_sure_of_is_left_alone(project, closeout, content):
    path = project().path / "AGENTS.md"
    path.write_bytes(content)
    assert (closeout("init", "--agents").status, path.read_bytes()) == (3, content)


def test_a_link_is_followed_only_inside_the_work_tree(project, closeout, tmp_path):
    root = project(files={"CLAUDE.md": "Mine\n"}).path
    (root / "AGENTS.md").symlink_to("CLAUDE.md")
    closeout("init", "--agents")
    assert START in (root / "CLAUDE.md").read_text()
    (root / "AGENTS.md").unlink()
    (root / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    assert (closeout("init", "--agents").status, (tmp_path / "outside.md").exists()) == (3, False)
