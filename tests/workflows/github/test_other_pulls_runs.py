"""A check belongs to its commit, so a second pull request with the same head adds to the first one's."""

import pytest

from tests.support.bot import shop
from tests.support.well_formed import told

POLICY = "version: 1\nitems: [{id: ci, kind: ci, checks: [test]}]\n"


@pytest.fixture
def pr(github):
    pr = shop(github, POLICY).open_pull("bob")
    pr.repository.git.set_ref("refs/heads/lax", pr.repository.tip("main"))
    return pr


def ci(bot, pr):
    return told(bot.check(pr).verdict.items[0])


@pytest.mark.parametrize("ending", ["failure", "cancelled"])
@pytest.mark.parametrize("twin", ["same branch", "another branch", "a fork"])
def test_a_run_against_the_authors_own_base_replaces_none(bot, pr, twin, ending):
    pr.workflow_run(jobs={"test": ending})
    source = {
        "same branch": {"branch": pr.branch},
        "another branch": {"head": pr.head},
        "a fork": {"head": pr.head, "branch": pr.branch, "fork": True},
    }
    other = pr.repository.open_pull("bob", base="lax", **source[twin])
    other.workflow_run(jobs={"test": "success"})
    other.close("bob")
    assert ci(bot, pr) == "stale author closeOther"
    pr.push()
    pr.workflow_run(jobs={"test": "success"})
    assert ci(bot, pr) == "passed"


def test_its_own_later_run_replaces_a_failure_for_one_more_read(github, bot, pr):
    pr.workflow_run(jobs={"test": "failure"})
    assert ci(bot, pr) == "failed author fix"
    pr.workflow_run(jobs={"test": "success"})
    for reads in (1, 0):
        assert ci(bot, pr) == "passed"
        assert sum("/actions/runs" in request.path for request in github.requests) == reads
