"""Compares what kept tests cost Closeout with the git work that they need: python -m tests.benchmarks.kept"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import Command, Target, measure, report
from tests.support.git import POLICY, Repo

CLOSEOUT = Path(sys.executable).with_name("closeout")
SOURCES, TEST_FILES, TESTS_IN_EACH = 1600, 400, 5
# The command only copies a report, so that the time is Closeout's.
ITEMS = [
    {"id": "tests", "kind": "command", "run": "cp report.xml out.xml", "reports": {"junit": ["out.xml"]}},
    {"id": "kept", "kind": "keptTests", "command": "tests", "tests": ["tests/"]},
]


def repository(folder, items):
    """A branch that changes a source file and a test file, so that it needs a kept run of its own."""
    tests = [f"tests/part{n % 20}/test_{n}.py" for n in range(TEST_FILES)]
    paths = [*(f"src/part{n % 40}/module_{n}.py" for n in range(SOURCES)), *tests]
    cases = "".join(
        f'<testcase classname="{path}" file="{path}" name="test_{n}"/>'
        for path in tests
        for n in range(TESTS_IN_EACH)
    )
    files = {path: f"# {path}\n" * 80 for path in paths}
    policy = json.dumps({"version": 1, "items": items})
    repo = Repo.create(folder, files | {POLICY: policy, "report.xml": f"<testsuite>{cases}</testsuite>"})
    repo.switch("work", create=True)
    repo.commit({paths[0]: "changed = True\n", tests[0]: "changed = True\n"})
    return repo


def first_run(repo, runs):
    shutil.rmtree(repo.path / ".git/closeout", ignore_errors=True)
    done = measure(Command([CLOSEOUT, "run", "--json"], repo.path))
    if len(json.loads(done.stdout)["runs"]) != runs:
        sys.exit(f"expected {runs} runs, and got:\n{done.stdout}")
    return done


def one_round(repo, plain):
    """The seconds of `closeout run`, of the same with no `keptTests` item, and of the reference."""
    whole, alone = first_run(repo, runs=3), first_run(plain, runs=1)
    places = [repo.path.parent / f"worktree{n}" for n in range(3)]
    adds = [Command(["git", "worktree", "add", "--quiet", "--detach", place], repo.path) for place in places]
    reference = [measure(command) for command in [*adds, *[Command([CLOSEOUT, "status"], repo.path)] * 2]]
    for place in places:
        repo.git("worktree", "remove", place)
    return {
        "time": (whole.seconds, alone.seconds, sum(each.seconds for each in reference)),
        "CPU time": (whole.cpu_seconds, alone.cpu_seconds, sum(each.cpu_seconds for each in reference)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        repo, plain = repository(Path(folder, "kept"), ITEMS), repository(Path(folder, "plain"), ITEMS[:1])
        rounds = [one_round(repo, plain) for _ in range(runs + 1)][1:]
    print(
        f"2,000 files and tests, against 3 `git worktree add` and 2 `closeout status`, medians of {runs} runs"
    )
    targets = []
    for name in rounds[0]:
        whole, alone, reference = map(statistics.median, zip(*(each[name] for each in rounds), strict=True))
        print(f"{name} of the whole `closeout run`: {whole:.2f} s, a ratio of {whole / reference:.2f}")
        targets.append(Target(f"{name} that a baseline and a kept run add", whole - alone, reference, 1))
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
