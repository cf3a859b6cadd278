"""On Enterprise Server upload-artifact refuses to run, so the action works only with the App."""

import json

from tests.action.support import GATE, TESTS, shop
from tests.support import reviewer
from tests.support.app import App

REVIEWED = f"{TESTS}  - {json.dumps({'id': 'review', 'kind': 'review', 'reviewer': reviewer.command()})}\n"


def on_server(github):
    github.faults.undefined = {"WorkflowRun.runAttempt"}
    return {"GITHUB_API_URL": f"{github.url}/api/v3"}


def test_a_job_that_reports_to_the_app_uploads_nothing(github, actions, tmp_path):
    variables = on_server(github)
    with App(github, tmp_path, github_api_url=variables["GITHUB_API_URL"]) as app:
        pr = shop(github, REVIEWED).open_pull("ann")
        app.settle()
        job = actions.record(pr, variables=variables, server=app.url)
        app.settle()
        assert (job.status, job.artifact, job.errors) == (0, None, [])
        assert pr.check().title.startswith("review:")


def test_a_job_with_no_app_says_why_its_upload_will_fail(github, actions):
    job = actions.record(shop(github).open_pull("ann"), variables=on_server(github))
    assert "Enterprise Server" in job.log


def test_no_reviewer_starts_whose_result_would_be_lost(github, actions):
    pr = shop(github, REVIEWED).open_pull("ann")
    actions.record(pr)
    job = actions.review(pr, on_server(github))
    assert (job.status, pr.repository.statuses) == (1, [])
    assert "Enterprise Server" in job.errors[0]


def test_the_gate_names_the_cause_when_its_upload_fails(github, actions, monkeypatch):
    pr, variables = shop(github).open_pull("ann"), on_server(github)
    run = pr.repository.workflow_run(GATE)
    monkeypatch.setattr(type(run), "env", property(lambda _, env=run.env: env | variables))
    job = actions.gate(pr, run=run, upload=False)
    assert (job.status, pr.status()) == (1, None)
    assert any("Enterprise Server" in error for error in job.errors)
