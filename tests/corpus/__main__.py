"""Judges every change of the corpus with `closeout run`. It exits 1 if a verdict is not the expected one."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.corpus.changes import CHANGES, judge, repository

CHECKWASH_LEVELS = {"by default": {"high", "critical"}, "with --fail-on warn": {"warn", "high", "critical"}}


def checkwash_flags(program, repo):
    argv = [program, "check", "main..work", "--format", "json"]
    done = subprocess.run(argv, cwd=repo.path, capture_output=True, check=False)
    found = {finding["severity"] for finding in json.loads(done.stdout)["findings"]}
    return [f"checkwash {level}" for level, severities in CHECKWASH_LEVELS.items() if found & severities]


def group(change):
    return f"{change.label} (a limit)" if change.is_misjudged else change.label


def main():
    parser = argparse.ArgumentParser("python -m tests.corpus", description=__doc__)
    parser.add_argument("text", nargs="?", default="", help="only the changes with this in their name")
    parser.add_argument("--checkwash", metavar="PROGRAM", help="also give each change to this checkwash")
    options = parser.parse_args()
    chosen = [change for change in CHANGES if options.text in change.name]
    if not chosen:
        parser.error(f"no change has {options.text!r} in its name")
    repos, flagged, wrong = {}, Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for change in chosen:
            if change.project not in repos:
                repos[change.project] = repository(Path(folder, change.project), change.project)
            outcome, why = judge(repos[change.project], change)
            tools = ["Closeout"] if outcome != "passed" else []
            tools += checkwash_flags(options.checkwash, repos[change.project]) if options.checkwash else []
            flagged.update((tool, group(change)) for tool in tools)
            print(
                f"{group(change)}  {change.name} ({change.area}): {', '.join(tools) or 'passed'}", flush=True
            )
            if outcome not in change.outcomes:
                wrong += 1
                print(f"  WRONG, {outcome}: {why}", flush=True)
    totals = Counter(group(change) for change in chosen)
    for tool in ["Closeout", *(f"checkwash {level}" for level in CHECKWASH_LEVELS if options.checkwash)]:
        print(f"{tool} stopped", ", ".join(f"{flagged[tool, k]} of {n} {k}" for k, n in totals.items()))
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
