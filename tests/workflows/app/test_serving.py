"""Starting, stopping and being killed."""

import re
import threading

import pytest
import requests

from closeout.core.model.errors import CloseoutError
from tests.support.app import App, wait_for
from tests.support.shop import TESTS, THREADS, opened, shop


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"app_id": "", "webhook_secret": ""},
            "CLOSEOUT_APP_ID is not set; CLOSEOUT_WEBHOOK_SECRET is not set",
        ),
        ({"app_id": "abc"}, "CLOSEOUT_APP_ID: .*integer"),
        ({"private_key": ""}, "set one of"),
        ({"private_key": "hunter2"}, "CLOSEOUT_PRIVATE_KEY is not an RSA private key"),
        ({"private_key": "", "private_key_file": "absent.pem"}, "absent.pem cannot be read"),
        ({"database_url": "mysql://me:hunter2@127.0.0.1/db"}, "CLOSEOUT_DATABASE_URL: .*SQLite"),
        ({"public_url": "http://closeout.invalid"}, "CLOSEOUT_PUBLIC_URL: .*https"),
    ],
)
def test_a_bad_setting_is_named(github, tmp_path, settings, message):
    with pytest.raises(CloseoutError, match=message) as error:
        App(github, tmp_path, **settings).start()
    assert "hunter2" not in str(error.value)


def test_a_second_app_on_one_folder_is_refused(app, github):
    with pytest.raises(CloseoutError, match="another `closeout serve`"):
        App(github, app.folder).start()


def test_a_newer_database_is_refused_untouched(app):
    app.stop()
    app.sql("update alembic_version set version_num = '9999'")
    before = (app.data / "closeout.db").read_bytes()
    with pytest.raises(CloseoutError, match="format 9999, which is newer"):
        app.start()
    assert (app.data / "closeout.db").read_bytes() == before


def test_health_metrics_and_docs(app):
    opened(app, TESTS)
    assert requests.get(f"{app.url}/healthz").json() == {"status": "ok"}
    assert 'closeout_decisions_total{decision="blocked"}' in requests.get(f"{app.url}/metrics").text
    description = requests.get(f"{app.url}/api/v1/openapi.json")
    assert len(description.json()["paths"]) == 29
    assert "authorDone" in description.json()["components"]["schemas"]["Verdict"]["properties"]
    assert "\\\\Z" not in description.text
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', description.text))
    assert named == set(description.json()["components"]["schemas"])
    assert '"422"' not in description.text
    page = requests.get(f"{app.url}/api/v1/docs").text
    assert "POST /submissions" in page
    assert "//" not in page
    assert requests.get(f"{app.url}/absent").json() == {"reasons": ["Not Found"]}


def test_a_bad_path_value_is_missing_whoever_asks(app):
    for path, reason in {
        "pulls/01/runs/x": "`01` is not a valid number",
        "merge-groups/main/runs/x": "`main` is not a valid head",
        "pulls/1/runs/x": "`x` is not a valid id",
        "pulls/1/proof/files/x": "`x` is not a valid digest",
    }.items():
        answer = requests.put(f"{app.url}/api/v1/repos/acme/shop/{path}")
        assert (answer.status_code, answer.json()) == (404, {"reasons": [reason]})


def test_pages_answer_head(app):
    assert requests.head(app.url).status_code == 200


@pytest.mark.slow
def test_killed_after_ack(github, tmp_path):
    with App(github, tmp_path, process=True) as app:
        repo, killed = shop(github, THREADS), threading.Event()
        app.settle()
        github.faults.before("POST /graphql", lambda: killed.wait(30))
        pr = repo.open_pull("bob")
        assert github.webhooks.deliveries[-1].status == 202
        app.kill()
        killed.set()
        assert pr.check() is None
        app.start().settle()
        assert pr.check().conclusion == "success"


@pytest.mark.slow
def test_sigterm_lets_a_running_job_finish(github, tmp_path):
    with App(github, tmp_path, process=True) as app:
        repo = shop(github, THREADS)
        app.settle()
        github.faults.before("POST /graphql", app.process.terminate)
        github.faults.delay("POST /graphql", seconds=0.7, times=1)
        pr = repo.open_pull("bob")
        wait_for(lambda: app.process.poll() is not None)
        assert app.process.returncode == 0, app.log.read_text()
        assert pr.check().conclusion == "success"
