"""The App takes in what a job without an OIDC token could only upload."""

from tests.action.support import FAILS, Actions, shop


def test_a_forks_bundles_decide_its_check(app, github, tmp_path):
    actions, pr = Actions(github, tmp_path), shop(github).open_pull("eve", FAILS, fork=True)
    actions.record(pr)
    app.settle()
    assert pr.check().conclusion == "failure"

    pr.push({"test.sh": "true\n"})
    actions.record(pr)
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_merge_groups_failed_bundle_fails_the_group(app, github, tmp_path):
    actions, repo = Actions(github, tmp_path), shop(github)
    pr = repo.open_pull("bob", {"test.sh": "test ! -e clash\n"})
    actions.record(pr)
    repo.commit("main", {"clash": ""})
    group = repo.enqueue(pr)
    actions.record(group)
    app.settle()
    states = {item.id: item.state for item in app.client(group).verdict().items}
    assert (states[f"#{pr.number}"], states["tests"]) == ("passed", "failed")
