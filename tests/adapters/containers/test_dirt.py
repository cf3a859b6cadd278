"""What a command did to the files, judged from outside."""

import pytest

from closeout.adapters.containers import SandboxResult, scan
from closeout.adapters.process.supervise import Exit
from tests.support.containers import Link, commit, shell

pytestmark = pytest.mark.slow


def test_each_kind_of_change_to_a_tracked_file_is_dirt_that_nothing_excuses(engine, tmp_path):
    names = ["deleted", "edited", "folder", "linked", "made-executable", "piped"]
    files = dict.fromkeys([*names, "kept", "rewritten"], "same\n") | {"pointer": Link("kept")}
    with shell(engine, commit(tmp_path / "r", files), excused=["**"]) as run:
        ran = run(
            "cp -p edited /tmp/old; echo SAME > edited; touch -r /tmp/old edited; chmod +x made-executable;"
            "rm deleted folder linked piped; mkdir folder; ln -s kept linked; mkfifo piped;"
            "ln -sf edited pointer; echo same > rewritten; ln kept a-second-name",
            setup=True,
        )
    assert ran.result == SandboxResult(Exit("exited", 0), changed=(*names, "pointer"))


def test_odd_names_and_links_arrive_as_committed(engine, tmp_path):
    files = {
        "run me.sh": "#!/bin/sh\nreadlink up; readlink absolute",
        "é\n" + "long" * 50 + "/\udcff.txt": "",
        ".wh.whiteout": "",
        "up": Link("../../../etc/passwd"),
        "absolute": Link("/etc/passwd"),
    }
    with shell(engine, commit(tmp_path / "r", files)) as run:
        ran = run(["./run me.sh"])
    assert ran.result == SandboxResult(Exit("exited", 0))
    assert ran.log == "../../../etc/passwd\n/etc/passwd\n"


def test_only_the_commits_own_ignore_files_the_policy_and_setup_excuse_untracked_files(engine, tmp_path):
    files = {".gitignore": "*.log\n!keep.log\nbuild/\n", "app/.gitignore": "/local\n!app.log\n"}
    with shell(engine, commit(tmp_path / "r", files), excused=["cache/"]) as run:
        run("touch installed", setup=True)
        ran = run(
            "mkdir build cache new empty; echo '*' > new/.gitignore;"
            "touch a.log keep.log build/keep.log cache/x local app/local app/app.log new/x ':(top)x' :b.log"
        )
    expected = (":(top)x", "app/app.log", "keep.log", "local", "new/.gitignore", "new/x")
    assert ran.result == SandboxResult(Exit("exited", 0), untracked=expected)


def test_a_faked_repository_hides_nothing(engine, repository):
    with shell(engine, repository) as run:
        ran = run(
            "set -e; echo forged > a.txt; touch extra; git init -q; mkdir -p .git/info;"
            "echo extra > .git/info/exclude; git add -A; git -c user.name=a -c user.email=a@b commit -qm x;"
            'test -z "$(git status --porcelain)"'
        )
    assert ran.result == SandboxResult(Exit("exited", 0), changed=("a.txt",), untracked=(".git", "extra"))


def test_only_plain_files_that_this_command_wrote_are_brought_back(engine, tmp_path):
    (tmp_path / "host.xml").write_text("the host's")
    with shell(engine, commit(tmp_path / "r", {"out/committed.xml": ""})) as run:
        run("echo old > out/old.xml; echo old > out/again.xml", setup=True)
        ran = run(
            f"cd out; echo new > new.xml; echo new > again.xml; ln -s {tmp_path}/host.xml link.xml;"
            "mkfifo pipe.xml; ln -s ../../tmp folder; echo > folder/outside.xml",
            wanted=["out/**/*.xml"],
        )
    kept = {str(file.relative_to(ran.folder)): file.read_text() for file in ran.folder.rglob("*.xml")}
    assert kept == {"out/again.xml": "new\n", "out/new.xml": "new\n"}
    assert [problem.split("`")[1] for problem in ran.result.problems] == ["out/link.xml", "out/pipe.xml"]
    assert ran.result.untracked == ("out/folder",)


@pytest.mark.parametrize("name", ["big.xml", "big.bin"])
def test_files_past_a_limit_fail_the_run_before_they_are_read(engine, repository, name):
    size = (scan.MAX_WANTED_BYTES if name.endswith("xml") else scan.MAX_BYTES) + 1
    with shell(engine, repository) as run:
        ran = run(f"truncate -s {size} {name}", wanted=["*.xml"])
    [problem] = ran.result.problems
    assert f"limit of {size - 1:,} bytes" in problem
    assert list(ran.folder.iterdir()) == []
