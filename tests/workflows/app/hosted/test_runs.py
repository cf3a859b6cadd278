"""From a webhook to a check, on a real engine."""

import re

import pytest

from tests.support.engine import IMAGE
from tests.workflows.app.hosted.support import history, ids, item, opened, result, shop

pytestmark = pytest.mark.slow


def test_a_webhook_leads_to_a_green_check(host, github):
    app = host()
    repo = shop(
        github, item(run="sh test.sh && test -f built"), setup=[{"id": "build", "run": "touch built"}]
    )
    pr = opened(repo, "env")
    app.settle_runs()

    assert pr.check().conclusion == "success"
    assert history(app, pr) == [("build", "passed"), ("tests", "passed")]
    [id] = ids(app, "ended")
    assert result(app, pr).runs == (id,)
    assert {run.recorder for run in app.client(pr).verdict().history} == {"host"}
    log = app.client(pr).progress(id).log
    assert "HOME=" in log
    assert re.findall(r"CLOSEOUT_\w*", log) == ["CLOSEOUT_MERGE_BASE"]
    assert not any(word in log for word in ("TOKEN", "DOCKER", "***"))


def test_a_failure_stands_until_it_is_asked_for_again_and_ends_in_exhaustion(host, github):
    app = host()
    pr = opened(shop(github, retry={"maxFailedAttemptsPerItem": 2}), "exit 7")
    app.settle_runs()
    pr.comment("bob", "/closeout recheck")
    app.settle_runs()
    assert history(app, pr) == [("tests", "failed")]
    assert pr.check().conclusion == "failure"
    assert "`/closeout run tests`" in result(app, pr).next

    pr.comment("bob", "/closeout run tests")
    app.settle_runs()
    pr.push({"test.sh": "true"})
    pr.comment("bob", "/closeout run tests")
    app.settle_runs()
    assert history(app, pr) == [("tests", "failed")] * 2
    assert result(app, pr).state == "exhausted"
    assert any("no attempts left" in comment.body for comment in pr.our_comments)

    pr.comment("ann", "/closeout retry tests It was the fixture.")
    app.settle_runs()
    assert pr.check().conclusion == "success"


def test_a_timeout_and_the_operators_memory_ceiling_fail_the_item(host, github):
    app = host(hosted_memory_mb=32)
    hungry = item("hungry", "tail /dev/zero", {"image": IMAGE, "memory": "8g"})
    pr = opened(shop(github, item("slow", "sleep 600", timeoutSeconds=2), hungry))
    app.settle_runs()

    assert pr.check().conclusion == "failure"
    assert "timed out after 2.0 s" in result(app, pr, "slow").message
    assert "ran out of memory; the limit is 32 MiB" in result(app, pr, "hungry").message


def test_a_failed_setup_step_is_not_tried_again_by_itself(host, github):
    app = host()
    pr = opened(shop(github, setup=[{"id": "build", "run": "exit 3"}]))
    app.settle_runs()

    assert history(app, pr) == [("build", "failed"), ("tests", "cancelled")]
    assert pr.check().conclusion == "failure"
    assert result(app, pr).message == "it did not run: a setup step failed"


def test_a_commit_cannot_hide_or_alter_files_through_its_archive(host, github):
    app = host()
    files = {
        ".gitattributes": "failing.sh export-ignore\nversion export-subst\n",
        "failing.sh": "exit 9",
        "version": "$Format:%H$",
    }
    script = "grep -q Format version || exit 1; test ! -f failing.sh || sh failing.sh"
    pr = shop(github, item(run=script)).open_pull("bob", files)
    app.settle_runs()

    assert result(app, pr).message.startswith("exit 9")


def test_the_dockerfile_is_the_pinned_one_and_each_part_runs(host, github):
    app = host()
    built = item(
        run='test "$FROM" = base && test -n "$CLOSEOUT_PART" -a ${#CLOSEOUT_MERGE_BASE} = 40',
        container={"dockerfile": "Dockerfile"},
    )
    repo = shop(github, built | {"parts": ["a", "b"]}, files={"Dockerfile": f"FROM {IMAGE}\nENV FROM=base\n"})
    pr = repo.open_pull("bob", {"Dockerfile": f"FROM {IMAGE}\nENV FROM=head\n"})
    app.settle_runs()

    assert history(app, pr) == [("tests", "passed")] * 2
    assert result(app, pr).state == "passed"


def test_red_then_green_runs_on_the_merge_base_from_github(host, github):
    app = host()
    test = """grep -q fixed code || failure='<failure type="AssertionError" message="assert 1 == 2"/>'
        echo "<testsuite><testcase name='total' file='$0'>$failure</testcase></testsuite>" >out.xml
        test -z "$failure"
    """
    tests = item(run="sh tests/total.sh", reports={"junit": ["out.xml"]}, redGreen={"tests": ["tests/"]})
    pr = shop(github, tests, files={"code": "bug"}).open_pull(
        "bob", {"code": "fixed", "tests/total.sh": test}
    )
    app.settle_runs()

    assert "assert 1 == 2" in result(app, pr).message
    assert pr.check().conclusion == "success"


@pytest.mark.parametrize(
    ("container", "engine", "cause"),
    [
        ({}, "absent.sock", "no Docker engine answers"),
        ({"network": "bridge"}, None, "CLOSEOUT_HOSTED_NETWORK"),
    ],
)
def test_what_the_host_lacks_is_a_runner_fault_that_the_check_explains(
    host, github, tmp_path, container, engine, cause
):
    app = host(**{"docker_host": f"unix://{tmp_path / engine}"} if engine else {})
    pr = opened(shop(github, item(container={"image": IMAGE, **container})))
    app.settle_runs()

    tests = result(app, pr)
    assert history(app, pr) == [("tests", "fault")]
    assert (tests.state, tests.attempts.failed, pr.check().conclusion) == ("missing", 0, "action_required")
    assert tests.next.endswith("then `/closeout run tests`")
    assert cause in pr.check().summary
