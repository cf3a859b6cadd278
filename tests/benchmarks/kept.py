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
# The command only copies a report, so that the time is Closeout's. As real ones do, each copy differs.
COPY = 'cp report.xml out.xml; echo "<!-- $$ -->" >> out.xml'
ITEMS = [
    {"id": "tests", "kind": "command", "run": COPY, "reports": {"junit": ["out.xml"]}},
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


def record_the_head(repo):
    """Leaves only the baseline and the kept run to be made: the base gains the item after the head's run."""
    measure(Command([CLOSEOUT, "run"], repo.path))
    repo.switch("main")
    repo.commit({POLICY: json.dumps({"version": 1, "items": ITEMS})})
    repo.switch("work")
    measure(Command([CLOSEOUT, "repin"], repo.path))
    return shutil.copytree(repo.path / ".git/closeout", repo.path.parent / "recorded")


def timed_run(repo, state, items, roles):
    shutil.rmtree(repo.path / ".git/closeout")
    if state:
        shutil.copytree(state, repo.path / ".git/closeout")
    done = measure(Command([CLOSEOUT, "run", *items, "--json"], repo.path))
    if [run.get("role") for run in json.loads(done.stdout)["runs"]] != roles:
        sys.exit(f"expected the runs {roles}, and got:\n{done.stdout}")
    return done


def one_round(repo, recorded):
    """The seconds of `closeout run kept`, of a first `closeout run`, and of the reference."""
    whole = timed_run(repo, None, [], ["baseline", None, "kept run"])
    kept = timed_run(repo, recorded, ["kept"], ["baseline", "kept run"])
    places = [repo.path.parent / f"worktree{n}" for n in range(3)]
    adds = [Command(["git", "worktree", "add", "--quiet", "--detach", place], repo.path) for place in places]
    reference = [measure(command) for command in [*adds, *[Command([CLOSEOUT, "status"], repo.path)] * 2]]
    for place in places:
        repo.git("worktree", "remove", place)
    return {
        "time": (kept.seconds, whole.seconds, sum(each.seconds for each in reference)),
        "CPU time": (kept.cpu_seconds, whole.cpu_seconds, sum(each.cpu_seconds for each in reference)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        repo = repository(Path(folder, "repo"), ITEMS[:1])
        recorded = record_the_head(repo)
        rounds = [one_round(repo, recorded) for _ in range(runs + 1)][1:]
    print(
        f"2,000 files and tests, against 3 `git worktree add` and 2 `closeout status`, medians of {runs} runs"
    )
    targets = []
    for name in rounds[0]:
        kept, whole, reference = map(statistics.median, zip(*(each[name] for each in rounds), strict=True))
        print(f"{name} with the head's own run too: {whole:.2f} s, a ratio of {whole / reference:.2f}")
        targets.append(Target(f"{name} of `closeout run kept`", kept, reference, 1))
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
