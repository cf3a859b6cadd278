"""Bundles are whatever a pull request's job chose to upload."""

import io
import json
import stat
import zipfile

import pytest

from tests.action.support import FAILS, PASSES, RECORD, TESTS, limited, shop


def zipped(files, **attributes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            for attribute, value in attributes.items():
                setattr(entry, attribute, value)
            archive.writestr(entry, content)
    return data.getvalue()


def edited(files, change):
    manifest = json.loads(files["bundle.json"])
    change(manifest)
    return files | {"bundle.json": json.dumps(manifest)}


def replace_bundle(job, change):
    files = job.artifact.files
    job.artifact.delete()
    job.run.upload(job.artifact.name, change(files))


DAMAGE = {
    "not a sound zip": lambda files: b"text",
    "has no `bundle.json`": lambda files: {"other": "x"},
    "cannot be read": lambda files: files | {"bundle.json": "[" * 100_000},
    "$.version": lambda files: edited(files, lambda manifest: manifest.update(version=2)),
    "leads out of it": lambda files: files | {"../escape": "x"},
    "is a link": lambda files: zipped(files, external_attr=(stat.S_IFLNK | 0o777) << 16),
    "over the limit of 4 MB": lambda files: files | {"bundle.json": " " * 5_000_000},
    "digest is": lambda files: {n: c if n == "bundle.json" else "other" for n, c in files.items()},
    "one command ID": lambda files: edited(files, lambda manifest: manifest["runs"].extend(manifest["runs"])),
    "it is for 1111111": lambda files: edited(
        files, lambda m: m["runs"][0]["checkout"].update(commit="1" * 40)
    ),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_bad_bundle_is_the_reason_shown(github, actions, reason):
    pr = shop(github).open_pull("bob")
    job = actions.record(pr)
    replace_bundle(job, DAMAGE[reason])
    gate = actions.gate(pr)
    item = gate.item("tests")
    assert (gate.status, item["state"], item["next"]) == (0, "missing", f"gh run rerun {job.run.id}")
    assert reason in item["message"]
    actions.record(pr, job.run.rerun())
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_a_bundle_that_unpacks_too_large(github, actions, monkeypatch):
    pr = shop(github).open_pull("bob")
    replace_bundle(actions.record(pr), lambda files: files | {"zeros": bytes(2_000_000)})
    monkeypatch.setattr("closeout.workflows.bundles.read.MAX_BYTES", 1_000_000)
    assert "unpacked" in actions.gate(pr).item("tests")["message"]


def test_claimed_times_and_attempts_do_not_outrank_a_later_failure(github, actions):
    def boast(manifest):
        manifest["attempt"] = 99
        manifest["runs"][0]["startedAt"] = manifest["runs"][0]["outcome"]["finishedAt"] = (
            "2999-01-01T00:00:00Z"
        )

    pr = shop(github).open_pull("bob", {"test.sh": 'test "$GITHUB_RUN_ATTEMPT" = 1\n'})
    job = actions.record(pr)
    replace_bundle(job, lambda files: edited(files, boast))
    actions.record(pr, job.run.rerun({"record": "in_progress"}, failed_only=True))
    assert actions.gate(pr).item("tests")["state"] == "failed"


@pytest.mark.parametrize("source", ["push", "pull_request_target", "another pull request"])
def test_only_the_pull_requests_own_runs_count(github, actions, source):
    repo = shop(github)
    pr = repo.open_pull("bob")
    job = actions.record(pr)
    job.artifact.delete()
    if source == "push":
        run = repo.workflow_run(RECORD, event="push", branch=pr.branch)
    elif source == "pull_request_target":
        run = pr.workflow_run(RECORD, event=source)
    else:
        run = repo.open_pull("eve", head=pr.head, branch=pr.branch, fork=True).workflow_run(RECORD)
    run.upload(job.artifact.name, job.artifact.data)
    run.finish()
    assert actions.gate(pr, pr=str(pr.number)).item("tests")["state"] == "missing"


def test_a_run_that_another_base_may_have_started_is_untrusted(github, actions):
    repo = shop(github)
    repo.branch("lax")
    pr = repo.open_pull("bob")
    twin = repo.open_pull("bob", branch=pr.branch, base="lax")
    actions.record(pr)
    item = actions.gate(pr, pr=str(pr.number)).item("tests")
    assert (item["state"], item["next"].startswith("close any other pull request")) == ("untrusted", True)
    twin.close()
    assert actions.gate(pr).item("tests")["state"] == "untrusted"
    actions.record(pr)
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_a_run_from_before_a_retarget_is_untrusted(github, actions):
    repo = shop(github)
    repo.branch("lax")
    pr = repo.open_pull("bob", base="lax")
    job = actions.record(pr)
    pr.retarget("main")
    actions.record(pr, job.run.rerun())
    assert actions.gate(pr).item("tests")["state"] == "untrusted"


def test_an_edited_workflow_needs_approval(github, actions):
    pr = shop(github).open_pull("bob", {RECORD: "on: pull_request\n"})
    actions.record(pr)
    assert actions.gate(pr).item("tests")["state"] == "untrusted"
    pr.approve("ann")
    assert actions.gate(pr).outputs["decision"] == "accepted"


@pytest.mark.parametrize("loss", ["expire", "delete", "rerun"])
def test_a_failure_whose_bundle_is_gone_spends_its_attempt(github, actions, loss):
    pr = shop(github, limited(3)).open_pull("bob", {"test.sh": 'test "$GITHUB_RUN_ATTEMPT" = 2\n'})
    job = actions.record(pr)
    if loss == "rerun":
        actions.record(pr, job.run.rerun())
    else:
        getattr(job.artifact, loss)()
    item = actions.gate(pr).item("tests")
    assert (item["state"], item["attempts"]["failed"]) == ("passed" if loss == "rerun" else "failed", 1)


def test_failures_on_heads_that_the_gate_never_saw_count_in_order(github, actions):
    pr = shop(github, limited(2)).open_pull("bob", FAILS)
    actions.record(pr)
    pr.push({"more": "1"})
    slow = actions.record(pr, ends=False)
    pr.force_push(PASSES)
    assert actions.gate(pr).item("tests")["attempts"]["failed"] == 1
    slow.run.finish("failure")
    actions.record(pr)
    assert actions.gate(pr).item("tests")["state"] == "exhausted"


def test_a_killed_job_spends_nothing(github, actions):
    pr = shop(github, limited(1)).open_pull("bob")
    job = actions.record(pr, ends=False)
    replace_bundle(job, lambda files: edited(files, lambda manifest: manifest["runs"][0].pop("outcome")))
    job.run.cancel()
    item = actions.gate(pr).item("tests")
    assert (item["state"], item["attempts"]["failed"]) == ("missing", 0)


@pytest.mark.parametrize("had_started", [True, False])
def test_a_superseded_run_neither_blocks_the_new_head_nor_spends_an_attempt(github, actions, had_started):
    ci = "  - {id: ci, kind: ci, checks: [record], blockOnOthers: true}\n"
    pr = shop(github, limited(1).replace("retry:", f"{ci}retry:")).open_pull("bob")
    if had_started:
        job = actions.record(pr, ends=False)
        replace_bundle(job, lambda files: edited(files, lambda manifest: manifest["runs"][0].pop("outcome")))
    old = job.run if had_started else actions.start(pr, ["record"])
    pr.push()
    actions.record(pr)
    old.cancel()  # GitHub can end it after the run that replaced it.
    judged = actions.gate(pr)
    assert (judged.outputs["decision"], judged.item("tests")["attempts"]["failed"]) == ("accepted", 0)


def test_parts_are_joined(github, actions):
    pr = shop(github, TESTS.replace("}", ", parts: [a, b]}")).open_pull("bob")
    actions.record(pr, part="a")
    assert "part `b`" in actions.gate(pr).item("tests")["message"]
    actions.record(pr, part="b")
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_an_ordinary_command_is_the_proof_where_there_is_no_policy(github, actions):
    pr = shop(github, None).open_pull("bob")
    run = actions.start(pr, ["a", "b"])
    actions.record(pr, run, "a", run="false")
    actions.record(pr, run, "b", run="true")
    assert actions.gate(pr).item("commands")["state"] == "failed"


def test_what_was_collected_costs_no_request_again(github, actions):
    pr = shop(github).open_pull("bob")
    pr.push()
    actions.record(pr)
    actions.gate(pr)
    github.requests.clear()
    assert actions.gate(pr).outputs["decision"] == "accepted"
    # The gate's own artifact: the list, whose run it is, and the download.
    assert len([request for request in github.requests if "/actions/" in request.path]) == 3
