"""A commit's files from git or from a tarball, and archives that cannot be trusted."""

import gzip
import tarfile

import pytest

from closeout.adapters.containers import files_from_git, files_from_tar
from closeout.adapters.git.tree import TreeFile, commit_tree
from closeout.core.model.errors import Unreadable
from closeout.formats.archives import ArchiveMember, read_tar, write_tar
from tests.support.containers import Link, commit, git

FILES = {
    ".gitattributes": "failing_test.py export-ignore\nversion.py export-subst\n",
    "failing_test.py": "assert False\n",
    "version.py": "$Format:%s$\n",
    "bin/run": "#!/bin/sh\n",
    "empty": "",
    "link": Link("../outside"),
}


def tar(*members):
    return b"".join(write_tar(members))


def file(path, content=b"text"):
    return ArchiveMember(path, "file", len(content), content=[content])


def read(archive, max_bytes=10**6, max_members=10):
    return {member.path: b"".join(member.content) for member in read_tar([archive], max_bytes, max_members)}


def test_export_attributes_change_nothing(tmp_path):
    repository = commit(tmp_path / "r", FILES)
    tree = commit_tree(repository, "HEAD")
    tarball = git(repository.folder, "archive", "--format=tar.gz", "--prefix=owner-repo-1a2b3c4/", "HEAD")
    asked = []

    def read_blob(id):
        asked.append(id)
        return repository.blobs([id])[0]

    with files_from_git(tree, repository) as ours, files_from_tar(tree, [tarball], read_blob) as theirs:
        assert ours.tracked == theirs.tracked
        assert set(ours.tracked) == set(FILES)
        assert theirs.read("version.py") == b"$Format:%s$\n"
    assert asked == [tree["failing_test.py"].id, tree["version.py"].id]


def test_files_of_one_commit_can_be_laid_over_another(repository):
    commit(repository.folder, {"a.txt": "fixed\n", "test.sh": "new\n"})
    tree = commit_tree(repository, "HEAD~") | {"test.sh": commit_tree(repository, "HEAD")["test.sh"]}
    with files_from_git(tree, repository) as files:
        assert (files.read("a.txt"), files.read("test.sh")) == (b"one\n", b"new\n")


def test_links_in_a_tarball_are_not_followed_and_a_wrong_blob_is_refused(repository, tmp_path):
    tarball = tar(
        ArchiveMember("top/app", "symlink", target=str(tmp_path)), file("top/app/b.txt"), file("top/extra")
    )
    tree = commit_tree(repository, "HEAD")
    with files_from_tar(tree, [tarball], lambda id: repository.blobs([id])[0]) as files:
        assert {path: files.read(path) for path in files.tracked} == {
            "a.txt": b"one\n",
            "app/b.txt": b"two\n",
        }
    assert not (tmp_path / "b.txt").exists()
    with pytest.raises(Unreadable, match="is not that blob"), files_from_tar(tree, [tarball], lambda _: b"?"):
        pass


@pytest.mark.parametrize("path", ["../up", "/absolute", ".git/config", "a/.GIT/config", "a.txt/below"])
def test_a_tree_that_no_checkout_can_hold_is_refused(repository, path):
    tree = commit_tree(repository, "HEAD")
    with (
        pytest.raises(Unreadable, match="the commit has"),
        files_from_git(tree | {path: tree["a.txt"]}, repository),
    ):
        pass


def test_a_submodule_is_an_empty_folder(repository):
    with files_from_git({"vendor/lib": TreeFile("160000", "1" * 40)}, repository) as files:
        assert (files.folders, files.tracked) == ({"vendor", "vendor/lib"}, {})


@pytest.mark.parametrize("path", ["top/../../up", "/etc/passwd", "top//twice", "../top"])
def test_a_path_out_of_the_archive_is_refused(path):
    with pytest.raises(Unreadable, match="leaves its folder"):
        read(tar(file(path)))


def test_a_hard_link_out_of_the_archive_is_refused():
    header = tarfile.TarInfo("top/link")
    header.type, header.linkname = tarfile.LNKTYPE, "../../etc/passwd"
    with pytest.raises(Unreadable, match="leaves its folder"):
        read(header.tobuf() + bytes(1024))


@pytest.mark.parametrize("length", [0, 100, 514, 1024, 1100, 2048])
def test_an_archive_that_is_cut_short_is_never_taken_for_whole(length):
    whole = tar(file("top/a"), file("top/b"))
    assert read(whole) == {"a": b"text", "b": b"text"}
    with pytest.raises(Unreadable, match="damaged or cut short"):
        read(whole[:length])


def test_limits_hold_for_what_a_small_archive_unpacks_to():
    with pytest.raises(Unreadable, match="limit of 1,000,000 bytes"):
        read(gzip.compress(tar(file("top/a", bytes(10**6 + 1)))))
    with pytest.raises(Unreadable, match="limit of 10"):
        read(tar(*(file(f"top/{number}") for number in range(12))))
    with pytest.raises(Unreadable, match="impossible size"):
        read(gzip.compress(tar(file("top/" + "long" * 2**19))))
