"""Mutation testing of the core: `python -m tests.mutation [--sample N] [--seed N] [PATTERN ...]`.

mutmut finds a package only in `src`, so it runs on a copy. Its settings are in pyproject.toml.
"""

import hashlib
import shutil
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
COPY = ROOT / ".tools" / "mutation"
MUTMUT = [sys.executable, "-m", "mutmut"]


def copy_project():
    ignore = shutil.ignore_patterns("__pycache__", "node_modules")
    for source, target in ("bot", "src"), ("tests", "tests"):
        shutil.copytree(ROOT / source, COPY / target, ignore=ignore, dirs_exist_ok=True)
    shutil.copy(ROOT / "pyproject.toml", COPY)


def run(names, jobs):
    subprocess.run([*MUTMUT, "run", f"--max-children={jobs}", *names], cwd=COPY, check=True)


def results():
    """Each mutant's state, by its name."""
    text = subprocess.check_output([*MUTMUT, "results", "--all=true"], cwd=COPY, text=True)
    return dict(line.strip().split(": ") for line in text.splitlines())


@click.command()
@click.option("--sample", type=int, help="Test only so many mutants, chosen at random.")
@click.option("--seed", default=1)
@click.option("--jobs", default=1)
@click.argument("patterns", nargs=-1)
def main(sample, seed, jobs, patterns):
    """Tests the mutants whose names match a pattern, such as 'closeout.core.people.*'."""
    shutil.rmtree(COPY, ignore_errors=True)
    copy_project()
    run(["closeout.core.decide.x_decide__mutmut_1"], jobs)  # mutmut lists its mutants only after a run.
    names = [name for name in results() if any(fnmatch(name, each) for each in patterns or ["*"])]
    chosen = sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())[:sample]
    run(chosen if sample else patterns, jobs)
    states = results()
    click.echo(f"{len(chosen)} of {len(names)} mutants: {dict(Counter(states[name] for name in chosen))}")


if __name__ == "__main__":
    main()
