"""Feature files are compared by their git ids, so their number costs no requests."""

import pytest

from closeout.workflows.action.gate import RESERVE
from tests.support.many_features import shop_with_features


def files_read(github):
    """Less the policy, which is read first, and again to publish."""
    blobs = [request.path for request in github.requests if "/git/blobs/" in request.path]
    return [blob for blob in blobs if blob != blobs[0]]


def recorded(github, actions, *details):
    repo = shop_with_features(github, actions.folder / "stream", *details)
    actions.record(pr := repo.open_pull("bob"))
    github.requests.clear()
    return pr


@pytest.mark.parametrize("committed", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_no_feature_file_is_read(github, actions, committed):
    pr = recorded(github, actions, 60, committed)
    assert actions.gate(pr).item("all")["message"] == "60 of 60 scenarios"
    assert files_read(github) == []
    assert len(github.requests) < 30


def test_only_a_file_that_differs_is_read_and_its_scenario_does_not_count(github, actions):
    pr = recorded(github, actions, 10, lambda text: text.replace("Order 7", "Another order"))
    item = actions.gate(pr).item("all")
    assert (item["state"], item["message"].startswith("9 of 10")) == ("failed", True)
    assert len(files_read(github)) == 1


def test_files_that_must_be_read_are_read_once_across_hours(github, actions):
    pr = recorded(github, actions, 50, lambda text: text + "\n\n")
    states = []
    while "success" not in states and len(states) < 6:
        pr.repository.used["core"] = 1000 - RESERVE - 30
        actions.gate(repo=pr.repository)
        states.append(pr.status().state)
        assert pr.repository.used["core"] < 1000 - RESERVE + 10
    assert (states[:2], states[-1]) == (["pending", "pending"], "success")
    assert len(files_read(github)) == len(set(files_read(github))) == 50


def test_bundles_read_before_the_limit_are_not_read_again(github, actions):
    repo = shop_with_features(github, actions.folder / "stream", 40, lambda text: text + "\n\n")
    pr = repo.open_pull("bob")
    run = actions.start(pr, jobs=("plain", "features"))
    actions.record(pr, run, "plain", run="true")
    actions.record(pr, run, "features")
    repo.used["core"] = 1000 - RESERVE - 30
    actions.gate(pr)
    assert "requests ran out" in pr.our_comments[0].body
    repo.used["core"] = 0
    actions.gate(pr)
    assert pr.status().state == "success"
    downloads = [request.path for request in github.requests if request.path.endswith("/zip")]
    assert downloads.count(downloads[0]) == 1
