import pytest

from tests.workflows.app.hosted.support import history, item, result, shop
from tests.workflows.run.test_kept_tests import CHEAT, KEPT, SCRIPTS

pytestmark = pytest.mark.slow


def test_a_hosted_run_finds_a_lost_test_and_reuses_its_baselines(host, github):
    app, tests = host(), item(run="sh run.sh", reports={"junit": ["out/r.xml"]})
    pr = shop(github, tests, KEPT, files=SCRIPTS).open_pull("bob", CHEAT)
    app.settle_runs()
    assert "1 of 2 tests lost" in result(app, pr, "kept").message
    before = len(history(app, pr))

    pr.comment("bob", "/closeout run kept")
    app.settle_runs()
    assert history(app, pr)[before:] == [("tests", "passed"), ("tests", "failed")]
    pr.comment("ann", f"/closeout approve {pr.head} kept")
    app.settle()
    assert pr.check().conclusion == "success"
