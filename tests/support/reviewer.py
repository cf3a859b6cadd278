"""A small reviewer for tests: it reads the JSON brief and prints a JSON answer.

As a program, its one argument is a JSON object: `answer` has keys that replace those of a clean answer, and
`keep` names a file that gets the brief, the environment and the copy's files.
"""

import json
import os
import sys
from pathlib import Path


def command(answer=None, keep=None):
    """For a policy's `reviewer`, or with `shlex.join` for CLOSEOUT_REVIEWER_<PROVIDER>."""
    return [sys.executable, __file__, json.dumps({"answer": answer or {}, "keep": keep and str(keep)})]


def finding(severity="P1", location="app.txt:1", explanation="Total ignores tax", evidence=("diff",)):
    return {"severity": severity, "location": location, "explanation": explanation, "evidence": [*evidence]}


def criterion(id="c1", status="met", evidence=("diff",)):
    return {"id": id, "status": status, "explanation": "As the evidence shows", "evidence": [*evidence]}


def clean_answer(brief):
    cited = ["diff", *(piece["id"] for piece in brief["evidence"][:10])]
    criteria = [criterion(each["id"], evidence=cited) for each in brief["criteria"]]
    return {"findings": [], "criteria": criteria, "blocked": None}


def _files(folder):
    files = (path for path in folder.rglob("*") if not path.is_dir())
    return {str(path.relative_to(folder)): path.read_text(errors="replace") for path in files}


if __name__ == "__main__":
    script, brief = json.loads(sys.argv[1]), json.load(sys.stdin)
    if script["keep"]:
        seen = {"brief": brief, "environment": dict(os.environ), "files": _files(Path(brief["head"]).parent)}
        Path(script["keep"]).write_text(json.dumps(seen))
    print(json.dumps(clean_answer(brief) | script["answer"]))
