"""An adopted workflow with a matrix and a service, under act, from the first pull request to a red one.

act starts no `services` for a job on the host, so the test starts the PostgreSQL that the workflow names.
A job in a container would need an image with Python, and a network, which the tests' Docker engine lacks.
"""

import os
import sys
from pathlib import Path

import pytest

from tests.action.support import RECORD_PERMISSIONS, Actions, event_of
from tests.support import postgres
from tests.support.act import act
from tests.support.git import Repo
from tests.workflows.setup.support import CI, PINNED

WORKFLOW = """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        quantity: [1, 2]
    services:
      db:
        image: postgres:17
    env:
      DATABASE_URL: URL
    steps:
      - uses: actions/checkout@v4
      - run: echo 5 >price.txt
      - run: QUANTITY=${{ matrix.quantity }} python -m pytest
"""
SHOP = "def total(price, quantity):\n    return price * quantity\n"
TEST = """\
import os

import psycopg

import shop


def test_total():
    price, quantity = int(open("price.txt").read()), int(os.environ["QUANTITY"])
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        [expected] = db.execute("select %s * %s", [price, quantity]).fetchone()
    assert shop.total(price, quantity) == expected
"""


@pytest.mark.slow
def test_to_a_green_and_to_a_red(github, closeout, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    workflow = WORKFLOW.replace(": URL", f": {postgres.new()}")
    given = {CI: workflow, "requirements.txt": "pytest\n", "shop.py": SHOP, "tests/test_shop.py": TEST}
    repo = github.repository("acme/shop", given, installed=False)
    monkeypatch.chdir(Repo(repo.path).clone(tmp_path / "shop").path)
    answer = closeout("init", "--adopt", *PINNED).json
    repo.commit("main", {path: Path(path).read_text() for path in (*answer["written"], *answer["changed"])})
    (installed := tmp_path / "installed").mkdir()
    actions, pr = Actions(github, tmp_path), repo.open_pull("bob", {"shop.py": f"{SHOP}\n"})

    def run_ci():
        jobs = dict.fromkeys(["test (1)", "test (2)"], "in_progress")
        run = pr.workflow_run(CI, jobs=jobs, permissions=RECORD_PERMISSIONS)
        return act(tmp_path, run, event_of(pr), installed=installed)

    green = run_ci()
    assert green.status == 0, green.log
    assert actions.gate(pr).item("pytest")["message"] == "`1` and `2` passed"
    assert pr.status().state == "success", pr.our_comments[0].body

    pr.push({"shop.py": SHOP.replace(" * quantity", "")})
    assert run_ci().status == 1
    result = actions.gate(pr).item("pytest")
    assert (result["state"], result["message"][:8], pr.status().state) == ("failed", "part `2`", "failure")
