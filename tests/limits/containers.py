"""docs/reference/containers.md. The kernel's limits are tried in a real engine. The limits on files are tried
on their readers, with an archive made on the fly in place of the engine's or GitHub's."""

import tarfile

from closeout.adapters.containers import Engine, RunnerFault, files_from_git, files_from_tar
from closeout.adapters.containers.scan import FolderScan, scan
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import TreeFile, commit_tree
from closeout.core.model.errors import Unreadable
from tests.limits.table import MB, limit
from tests.support import engine
from tests.support.containers import commit, shell


def archive(sizes):
    """A tar archive of a folder of files of zeros. Headers are made by hand, since `tarfile` is slow."""
    folder, headers, block = tarfile.TarInfo("workspace"), {}, bytes(MB)
    folder.type = tarfile.DIRTYPE
    yield folder.tobuf()
    for number, size in enumerate(sizes):
        if size not in headers:
            entry = tarfile.TarInfo("workspace/" + "09" * 7)
            entry.size = size
            headers[size] = entry.tobuf(tarfile.GNU_FORMAT)
        # Each digit comes with its complement, so that every name has the checksum of `09` seven times.
        name = b"%07d" % number
        yield b"workspace/%b%b%b" % (name, name.translate(_COMPLEMENT), headers[size][24:])
        padded = size + -size % tarfile.BLOCKSIZE
        yield from (block[: padded - start] for start in range(0, padded, MB))
    yield bytes(2 * tarfile.BLOCKSIZE)


_COMPLEMENT = bytes.maketrans(b"0123456789", b"9876543210")


def scanned(trial, sizes, wanted=()):
    repository = commit(trial.folder / "repo", {})
    try:
        with files_from_git({}, repository) as files:
            found = scan(archive(sizes), files, FolderScan(), wanted, trial.folder / "out").found
    except Unreadable as error:
        return str(error)
    assert len(found) == len(sizes)
    assert sum(file.stat().st_size for file in trial.folder.glob("out/*")) == (sum(sizes) if wanted else 0)
    return None


def taken_from_git(trial, sizes):
    """A tree of files of zeros, which git stores once for each size."""
    commit(trial.folder / "repo", {})
    git = Git(trial.folder / "repo")
    ids = {size: git.run("hash-object", "-w", "--stdin", stdin=bytes(size)).strip() for size in set(sizes)}
    entries = {size: TreeFile("100644", id.decode(), size) for size, id in ids.items()}
    tree = {str(number): entries[size] for number, size in enumerate(sizes)}
    try:
        with files_from_git(tree, git) as files:
            given = [sum(map(len, member.content)) for member in files.members()]
    except Unreadable as error:
        return str(error)
    assert sorted(given) == sorted(sizes)
    return None


def in_a_container(trial, script, **container):
    repository = commit(trial.folder / "repo", {"a.txt": "one\n"})
    try:
        with shell(Engine(trial.folder / "owner", engine.start()), repository, **container) as run:
            ran = run(script, timeout_seconds=300)
    except RunnerFault as fault:
        return str(fault)
    return None if ran.log.endswith("done\n") else f"{ran.result} {ran.log}"


@limit(2 * 10**9, "limit of 2,000,000,000 bytes", memory=512 * MB)
def commit_size(trial, size):
    return taken_from_git(trial, [5 * 10**7] * 39 + [size - 39 * 5 * 10**7])


@limit(500_000, "limit of 500,000", memory=512 * MB, seconds=60)
def commit_files(trial, count):
    return taken_from_git(trial, [10] * count)


@limit(20 * 10**9, "limit of 20,000,000,000 bytes", memory=64 * MB, seconds=120)
def workspace_size(trial, size):
    return scanned(trial, [size])


@limit(10**6, "limit of 1,000,000", memory=512 * MB, seconds=120)
def workspace_files(trial, count):
    return scanned(trial, [0] * count)


@limit(2 * 10**9, "limit of 2,000,000,000 bytes", memory=64 * MB)
def reports_size(trial, size):
    return scanned(trial, [size], wanted=["*"])


@limit(10_000, "or 10,000 files")
def report_files(trial, count):
    return scanned(trial, [10] * count, wanted=["*"])


@limit(1000, "the limit is 1,000")
def files_fetched_singly(trial, count):
    repository = commit(trial.folder / "repo", {str(number): str(number) for number in range(count)})
    tree = commit_tree(repository, "HEAD")
    contents = {file.id: path.encode() for path, file in tree.items()}
    try:
        with files_from_tar(tree, archive([]), contents.get) as files:
            assert all(files.read(path) == path.encode() for path in tree)
    except Unreadable as error:
        return str(error)
    return None


@limit(2048, "the limit is 2", margin=48, needs=engine.start)
def memory_in_mb(trial, size):
    return in_a_container(
        trial, f"dd if=/dev/zero of=/dev/null bs={size}M count=1 iflag=fullblock && echo done"
    )


@limit(2048, "can't fork", margin=8, needs=engine.start)
def processes(trial, count):
    return in_a_container(trial, f"for n in $(seq {count}); do sleep 200 & done; echo done")


@limit(120, "did not become healthy", margin=5, needs=engine.start)
def wait_for_a_service(trial, seconds):
    script = f"sleep {seconds}; touch /tmp/up; sleep 200"
    service = {"image": engine.IMAGE, "command": ["sh", "-c", script], "healthcheck": "test -e /tmp/up"}
    return in_a_container(trial, "echo done", services={"db": service})
