"""python -m tests.fuzz [TARGET] [--seconds N]. It needs the `fuzz` dependency group.

An input that breaks a reader's contract is saved in the folder. Keep it in test_findings.py.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fuzz.targets import TARGETS

NAMES = [*TARGETS, "api"]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", nargs="?", choices=NAMES, help="default: each in turn")
    parser.add_argument("--seconds", type=int, default=45, help="for each target")
    parser.add_argument("--folder", type=Path, help="keeps the corpus between runs")
    arguments = parser.parse_args()
    folder = arguments.folder or Path(tempfile.mkdtemp(prefix="closeout-fuzz-"))
    if arguments.target is None:
        options = [f"--seconds={arguments.seconds}", f"--folder={folder}"]
        failed = [n for n in NAMES if subprocess.call([sys.executable, "-m", "tests.fuzz", n, *options])]
        return f"Found something in: {', '.join(failed)}" if failed else 0
    print(f"Fuzzing {arguments.target} in {folder}", flush=True)
    if arguments.target == "api":
        from tests.fuzz import api

        return api.fuzz(arguments.seconds, folder)
    from tests.fuzz import guided

    return int(guided.fuzz(arguments.target, arguments.seconds, folder))


if __name__ == "__main__":
    sys.exit(main())
