"""A run through the container adapter against `docker create`, `cp`, `start` and `rm`.

python -m tests.benchmarks.container
"""

import io
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from closeout.adapters.containers import Engine, SandboxResult
from closeout.adapters.process.supervise import Exit
from tests.benchmarks.measure import Target, report
from tests.support import engine as engines
from tests.support.containers import commit, shell

ROUNDS = 7
SCRIPT = "cat src/0/0.txt"
WITH_USER = "closeout-test/user:1"


def build_with_user(address):
    """Docker 20.10 looks up each copied file's owner, and remembers only a name that it found."""
    lines = "echo app:x:1000:1000::/tmp:/bin/sh >>/etc/passwd && echo app:x:1000: >>/etc/group"
    dockerfile = io.BytesIO(f"FROM {engines.IMAGE}\nRUN {lines}\n".encode())
    with engines.client(address) as api:
        said = b"".join(api.build(fileobj=dockerfile, tag=WITH_USER, network_mode="none", rm=True))
        assert api.images(WITH_USER), said


def ours(engine, repository, image):
    """Reads the files from git, and also takes them back out to judge them."""
    with shell(engine, repository, image=image) as run:
        assert run(SCRIPT).result == SandboxResult(Exit("exited", 0))


def reference(address, folder, image):
    def docker(*arguments):
        environment = {"PATH": os.environ["PATH"], **engines.environment(address)}
        done = subprocess.run(["docker", *arguments], env=environment, capture_output=True, check=True)
        return done.stdout.decode().strip()

    id = docker("create", "--pull=never", "--network=none", "-w", "/files", image, "sh", "-c", SCRIPT)
    docker("cp", f"{folder}/.", f"{id}:/files")
    docker("start", "--attach", id)
    docker("rm", id)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(address, count, image):
    noise = random.Random(count)
    files = {f"src/{n // 20}/{n}.txt": noise.randbytes(2048).hex() for n in range(count)}
    with tempfile.TemporaryDirectory() as scratch:
        engine, repository = Engine(Path(scratch, "owner"), address), commit(Path(scratch, "git"), files)
        plain = shutil.copytree(repository.folder, Path(scratch, "plain"), ignore=lambda *_: [".git"])
        both = partial(ours, engine, repository, image), partial(reference, address, plain, image)
        # In this process, as start-up is not part of the target. They take turns, after a warm-up.
        rounds = [[seconds(work) for work in both] for _ in range(ROUNDS + 1)][1:]
    medians = map(statistics.median, zip(*rounds, strict=True))
    return Target(f"container run, {count:,} files of 4 KB", *medians, limit=1.5)


def main():
    try:
        address = engines.start()
    except engines.NoEngine as reason:
        return f"There is no Docker engine: {reason}"
    build_with_user(address)
    worst = compare(address, 2000, engines.IMAGE)
    print(f"{worst.name}, in an image with no user 1000: {worst.ours:.2f} s, {worst.ratio:.2f} times")
    return report([compare(address, count, WITH_USER) for count in (200, 2000)])


if __name__ == "__main__":
    sys.exit(main())
