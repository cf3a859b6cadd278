"""Compares `closeout status` with importing its two heaviest libraries: python -m tests.benchmarks.status"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import Command, Target, measure, report, side_by_side
from tests.support.git import POLICY, Repo

CLOSEOUT = Path(sys.executable).with_name("closeout")
FIVE_ITEMS = """\
version: 1
retry: {maxFailedAttemptsPerItem: 5}
items:
  - {id: tests, kind: command, run: "true"}
  - {id: lint, kind: command, run: "true", paths: ["src/**"]}
  - {id: review, kind: review, providers: [codex, human], differentProvider: true}
  - {id: ci, kind: ci}
  - {id: threads, kind: reviewThreads}
"""


def repository(folder):
    """A branch of five commits with two runs each, whose base has moved on."""
    repo = Repo.create(folder, {POLICY: FIVE_ITEMS, **{f"src/{n}.py": "" for n in range(200)}})
    repo.git("branch", "work")
    repo.commit({"README.md": "Later\n"})
    repo.switch("work")
    for n in range(5):
        repo.commit({f"src/{n}.py": "changed = True\n"})
        measure(Command([CLOSEOUT, "run"], folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        repository(Path(folder))
        ours, baseline = side_by_side(
            Command([CLOSEOUT, "status"], folder, exits=(3,)),
            Command([sys.executable, "-c", "import yaml; from pydantic import BaseModel"], folder),
            runs=runs,
        )
    if "2 of 5 proven" not in ours.stdout:
        sys.exit(f"the verdict is not the expected one:\n{ours.stdout}")
    print(f"closeout status, five items and ten runs, medians of {runs} runs")
    return report(
        [
            Target("time, to the imports", ours.seconds * 1000, baseline.seconds * 1000, 2.5, "ms"),
            Target(
                "CPU time, git's included", ours.cpu_seconds * 1000, baseline.cpu_seconds * 1000, 2.5, "ms"
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
