"""`status` after 500 pushes of 5,000 scenarios, against after one: python -m tests.benchmarks.history"""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

import msgspec

from closeout.core.model.ledger import Entry, Pin, Revision
from closeout.formats import ledger
from tests.benchmarks.cucumber.generate import generate
from tests.benchmarks.measure import Command, Target, measure, report, side_by_side
from tests.benchmarks.status import CLOSEOUT
from tests.support.git import POLICY, Repo

SCENARIOS = 5000
ITEMS = """\
version: 1
items:
  - {{id: e2e, kind: command, run: "cp {stream} r.ndjson", reports: {{cucumber: [r.ndjson]}}}}
  - {{id: scenarios, kind: bdd, tags: "not @wip"}}
"""


def push(repo):
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Try again")
    measure(Command([CLOSEOUT, "run"], repo.path, exits=(1,)))  # Some scenarios fail.
    measure(status(repo.path))


def status(folder):
    return Command([CLOSEOUT, "status"], folder, exits=(1, 3))


def repeat_the_push(repo, pushes):
    """Stores the first push's entries again under new ids, which is far quicker than real runs."""
    [path] = (repo.path / ".git/closeout/branches").glob("*.jsonl")
    lines, first = path.read_bytes().splitlines(), repo.git("rev-parse", "HEAD").strip()
    stored = [entry for entry in ledger.decode(lines, "it") if not isinstance(entry, Pin | Revision)]
    text, last = msgspec.json.encode(stored).decode(), lines[-1]
    with path.open("ab") as file:
        for n in range(2, pushes + 2):
            repo.git("commit", "--quiet", "--allow-empty", "--message", f"Try {n}")
            again = text.replace(first, repo.git("rev-parse", "HEAD").strip())
            again = re.sub(r"cmd_\w+", rf"\g<0>{n}", again).replace(':1","at"', f':{n}","at"')
            *_, last = added = ledger.encode(msgspec.json.decode(again, type=list[Entry]), last)
            file.writelines(line + b"\n" for line in added)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--pushes", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stream, long, short = (Path(folder, name) for name in ("stream.ndjson", "long", "short"))
        generate(stream, SCENARIOS)
        repo = Repo.create(long, {POLICY: ITEMS.format(stream=stream)})
        repo.git("switch", "--quiet", "--create", "work")
        push(repo)
        shutil.copytree(long, short)
        path = repeat_the_push(repo, options.pushes - 2)
        push(repo)
        print(f"{options.pushes} pushes, a ledger of {path.stat().st_size / 1e6:.0f} MB")
        many, one = side_by_side(status(long), status(short), runs=options.runs)
    if not all(f"of {SCENARIOS} scenarios" in each.stdout for each in (many, one)):
        sys.exit(f"the scenarios were not judged:\n{many.stdout}")
    return report(
        [
            Target("memory, to after one push", many.megabytes, one.megabytes, 1.5, "MB"),
            Target("time", many.seconds, one.seconds, 3),
            Target("CPU time", many.cpu_seconds, one.cpu_seconds, 3),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
