"""Compares `closeout cucumber` with a reader on @cucumber/query: python -m tests.benchmarks.cucumber"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.cucumber.generate import generate
from tests.benchmarks.measure import Command, Target, measure, report, side_by_side
from tests.support.tools import NODE_MODULES

PICKLES = 20_000


def closeout(stream):
    # The stream has failures, so it is read in full and is no proof.
    return Command([Path(sys.executable).with_name("closeout"), "cucumber", stream, "--json"], exits=(1,))


def reference(stream):
    """Node looks for packages beside the script."""
    script = shutil.copy(Path(__file__).with_name("reference.mjs"), stream.parent)
    (stream.parent / "node_modules").symlink_to(NODE_MODULES)
    return Command(["node", script, stream])


def counts(measurement):
    return {state.lower(): count for state, count in json.loads(measurement.stdout)["counts"].items()}


def compare(stream, runs, large):
    generate(stream, PICKLES)
    print(f"{stream.stat().st_size / 1e6:.0f} MB, {PICKLES:,} pickles, medians of {runs} runs")
    ours, theirs = side_by_side(closeout(stream), reference(stream), runs=runs)
    if counts(ours) != counts(theirs):
        sys.exit(f"the readers disagree: {counts(ours)} and {counts(theirs)}")
    yield Target("time, to @cucumber/query", ours.seconds, theirs.seconds, 0.25)
    yield Target("memory, to @cucumber/query", ours.megabytes, theirs.megabytes, 0.5, "MB")
    if large:
        generate(stream, PICKLES * 10)
        tenfold = measure(closeout(stream))
        if sum(counts(tenfold).values()) != PICKLES * 10:
            sys.exit(f"the large stream was misread: {counts(tenfold)}")
        # One run has no median, so it is compared by CPU time, and linear allows a fifth for noise.
        yield Target("CPU time at ten times the size", tenfold.cpu_seconds, ours.cpu_seconds, 12)
        yield Target("memory at ten times the size", tenfold.megabytes, ours.megabytes, 12, "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--quick", action="store_true", help="leave out the 950 MB stream")
    options = parser.parse_args()
    if not (shutil.which("node") and (NODE_MODULES / "@cucumber" / "query").is_dir()):
        sys.exit("node and @cucumber/query are needed; tests/run installs them")
    with tempfile.TemporaryDirectory() as folder:
        return report(list(compare(Path(folder, "stream.ndjson"), options.runs, not options.quick)))


if __name__ == "__main__":
    sys.exit(main())
