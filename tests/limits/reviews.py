"""What a reviewer is given, through `closeout review`."""

import json
import os
import shlex
import sys

from tests.limits.table import MB, limit
from tests.support.cli import command
from tests.support.proof import png

# It keeps the brief, and the size of each file that the brief names as evidence.
REVIEWER = """
import json, os, sys
brief = json.load(sys.stdin)
sizes = [os.path.getsize(each["file"]) for each in brief["evidence"] if each.get("file")]
json.dump(brief | {"sizes": sizes}, open(sys.argv[1], "w"))
print(json.dumps({"findings": []}))
"""
REVIEW = {"id": "review", "kind": "review", "skill": "careful", "providers": ["codex"]}
SKILL = {".agents/skills/careful/SKILL.md": "Check the totals."}


def brief(trial):
    seen = trial.folder / "brief.json"
    os.environ["CLOSEOUT_REVIEWER_CODEX"] = shlex.join([sys.executable, "-c", REVIEWER, str(seen)])
    reviewed = trial.closeout("review")
    assert reviewed.status == 0, reviewed
    return json.loads(seen.read_text())


def diff(trial, old, new):
    trial.project(REVIEW, files=SKILL | {"z.lock": old}).commit({"z.lock": new})
    shown = brief(trial)["diff"]
    return None if shown.endswith(f"+{new.splitlines()[-1]}\n") else shown[-200:]


def pictures(trial, sizes):
    trial.project(REVIEW, files=SKILL)
    for shade, size in enumerate(sizes):
        with (trial.folder / f"{shade}.png").open("wb") as file:
            file.write(png(shade)), file.truncate(size)
    assert trial.closeout("proof", "add", *trial.folder.glob("*.png")).status == 0
    given = brief(trial)
    return None if sum(given["sizes"]) == sum(sizes) else json.dumps(given["evidence"][::-1])


@limit(MB, "too large to compare")
def diff_bytes(trial, size):
    return diff(trial, "old\n", "new\n".rjust(size, "x"))


@limit(20_000, "too large to compare")
def diff_lines(trial, count):
    """As in a lock file after an upgrade: every second line changes."""
    old, new = (
        "".join(f"{word}{n}\n" if (count - n) % 2 else f"p{n}\n" for n in range(count)) for word in "ab"
    )
    return diff(trial, old, new)


@limit(5 * MB, "cut short")
def evidence_size(trial, size):
    return pictures(trial, [size])


@limit(200 * MB, "not available", margin=5 * MB)
def evidence_in_all(trial, size):
    return pictures(trial, [5 * MB] * (size // (5 * MB)))


@limit(50, "50 runs", seconds=60)
def runs_as_evidence(trial, count):
    trial.project(REVIEW, *(command(f"t{number}", "echo fine") for number in range(count)), files=SKILL)
    assert trial.closeout("run").status == 0
    given = len(brief(trial)["sizes"])
    return None if given == count else f"{given} runs"
