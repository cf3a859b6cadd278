"""Runs the benchmarks that are named, or all of them. It exits 1 if a target is missed."""

import argparse
import os
import subprocess
import sys

from tests.support.tools import ROOT

MODULES = {
    **{name: f"app.{name}" for name in ("webhooks", "uploads", "latency", "restack", "growth", "workers")},
    "audit": "app.audit",
    **{name: name for name in ("cucumber", "status", "kept", "history", "features", "container", "action")},
}


def holds(name):
    print(f"\n== {name}", flush=True)
    done = subprocess.run([sys.executable, "-m", f"tests.benchmarks.{MODULES[name]}"], cwd=ROOT, check=False)
    print(f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MODULES))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in MODULES]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(MODULES)}")
    missed = [name for name in names or MODULES if not holds(name)]
    return f"\nMissed, or could not be measured: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
