"""`keptTests` on a pull request: in a job with and without a server, and as a hosted run."""

import json

import pytest

from tests.action.support import Actions, obeyed, shop
from tests.workflows.app.conftest import app, github, github_server  # noqa: F401
from tests.workflows.run.test_kept_tests import CHEAT, KEPT, SCRIPTS, reporting

pytestmark = pytest.mark.slow
POLICY = json.dumps({"version": 1, "items": [reporting(), KEPT]})


def opened(github):  # noqa: F811
    repo = shop(github, POLICY, SCRIPTS)
    repo.grant("ann", "write")
    return repo.open_pull("bob", CHEAT)


def test_with_no_server_a_loss_is_accepted_and_stays_so(github, tmp_path):  # noqa: F811
    actions, pr = Actions(github, tmp_path), opened(github)
    job = actions.record(pr, items="kept")
    assert (job.status, [level for level, _, _ in obeyed(job.log)]) == (0, ["warning"])
    lost = actions.gate(pr).item("kept")
    assert (lost["state"], "`- grep -q one app.txt` `+ true`" in lost["details"][0]["text"]) == (
        "failed",
        True,
    )
    pr.comment("ann", f"/closeout approve {pr.head} kept")
    assert actions.gate(pr).verdict["decision"] == "accepted"
    for files, state in [
        ({"tests/new.sh": "", "app.txt": "three"}, "passed"),
        ({"tests/one.sh": ":"}, "failed"),
    ]:
        pr.push(files)
        actions.record(pr)
        assert actions.gate(pr).item("kept")["state"] == state


def test_a_server_compares_with_the_baselines_of_an_earlier_push(app, tmp_path):  # noqa: F811
    actions, pr = Actions(app.github, tmp_path), opened(app.github)
    for files, state in [(None, "failed"), ({"app.txt": "one more"}, "passed")]:
        if files:
            pr.push(files)
        app.settle()
        job = actions.record(pr, server=app.url)
        app.settle()
        assert (job.status, app.client(pr, "ann").verdict().items[1].state) == (0, state)
    assert len(job.outputs["command-ids"].split()) == 2
    assert pr.check().conclusion == "success"
