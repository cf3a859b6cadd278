import json
import subprocess
import time
from typing import NamedTuple

from tests.support.tools import ROOT

STREAMS = ROOT / "tests/formats/reports/cucumber/shop"
PASSING = STREAMS / "all-pass.ndjson"


class Answer(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def states(self):
        return {item["id"]: item["state"] for item in self.json["items"]}

    @property
    def runs(self):
        return [(run["item"], run["state"]) for run in self.json["runs"]]

    def item(self, id):
        return next(item for item in self.json["items"] if item["id"] == id)


def command(id="tests", run="true", **keys):
    return {"id": id, "kind": "command", "run": run, **keys}


def ended(process):
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in (err or "")
    return Answer(process.returncode, out, err)


def kept(repo):
    """All that Closeout has stored, by path."""
    return {
        path: path.read_bytes() for path in (repo.path / ".git" / "closeout").rglob("*") if path.is_file()
    }


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def pid_in(path):
    return int(eventually(lambda: path.exists() and path.read_text().strip()))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] not in ("", "Z")
