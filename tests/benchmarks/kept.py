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


def repository(folder):
    """A branch that changes a source file and a test file, so that it needs a kept run of its own."""
    tests = [f"tests/part{n % 20}/test_{n}.py" for n in range(TEST_FILES)]
    paths = [*(f"src/part{n % 40}/module_{n}.py" for n in range(SOURCES)), *tests]
    cases = "".join(
        f'<testcase classname="{path}" file="{path}" name="test_{n}"/>'
        for path in tests
        for n in range(TESTS_IN_EACH)
    )
    files = {path: f"# {path}\n" * 80 for path in paths}
    policy = json.dumps({"version": 1, "items": ITEMS})
    repo = Repo.create(folder, files | {POLICY: policy, "report.xml": f"<testsuite>{cases}</testsuite>"})
    repo.switch("work", create=True)
    repo.commit({paths[0]: "changed = True\n", tests[0]: "changed = True\n"})
    return repo


def one_round(repo):
    shutil.rmtree(repo.path / ".git/closeout", ignore_errors=True)
    ours = measure(Command([CLOSEOUT, "run", "--json"], repo.path))
    roles = [run.get("role") for run in json.loads(ours.stdout)["runs"]]
    if len(roles) != 3:
        sys.exit(f"expected a baseline, the head's run and a kept run, and got {roles}")
    places = [repo.path.parent / f"worktree{n}" for n in range(3)]
    adds = [Command(["git", "worktree", "add", "--quiet", "--detach", place], repo.path) for place in places]
    reference = [measure(command) for command in [*adds, *[Command([CLOSEOUT, "status"], repo.path)] * 2]]
    for place in places:
        repo.git("worktree", "remove", place)
    seconds, cpu_seconds = (sum(each[figure] for each in reference) for figure in (0, 1))
    return ours.seconds, seconds, ours.cpu_seconds, cpu_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        repo = repository(Path(folder, "shop"))
        rounds = [one_round(repo) for _ in range(runs + 1)][1:]
    ours, reference, our_cpu, reference_cpu = map(statistics.median, zip(*rounds, strict=True))
    print(f"closeout run with a baseline and a kept run, 2,000 files and 2,000 tests, medians of {runs} runs")
    return report(
        [
            Target("time, to 3 worktrees and 2 statuses", ours, reference, 1),
            Target("CPU time, git's included", our_cpu, reference_cpu, 1),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
