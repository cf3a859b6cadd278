"""A change of a policy that many repositories import reaches them all, within the sweep's share."""

from closeout.workflows.app.jobs import sweep as sweeping
from tests.support.bot import POLICY, REVIEW
from tests.workflows.app.events.support import sweep

REPOSITORIES = 12  # Enough for more than one turn. Each further one costs the same.
IMPORTS = "version: 1\npin: latest\nimports: [{repository: acme/.github, path: closeout.yaml, as: org}]\n"


def test_every_request_that_it_causes_is_charged_to_the_sweep(app, github, monkeypatch):
    org = github.repository("acme/.github", {"closeout.yaml": "items: []\n"})
    repositories = [github.repository(f"acme/r{n}", {POLICY: IMPORTS}) for n in range(REPOSITORIES)]
    pulls = [repository.open_pull("bob") for repository in repositories]
    app.settle()
    assert {pull.check().state for pull in pulls} == {"success"}

    github.requests.clear()
    org.commit("main", {"closeout.yaml": REVIEW})
    app.settle()
    assert not github.requests

    charged, spend = [], sweeping.SweepProgress.spend
    monkeypatch.setattr(sweeping.SweepProgress, "spend", lambda self, n: (charged.append(n), spend(self, n)))
    sweep(app)
    sent = [request for request in github.requests if request.token and request.token.installation]
    assert "success" not in {pull.check().state for pull in pulls}
    assert sweeping.TURN < len(sent) <= sum(charged)
    assert sum("/acme/.github/git/blobs/" in request.path for request in sent) <= 2
