"""What an item can add to a run, from a job through its bundle to the gate's verdict."""

import base64
import json

import pytest

from tests.action.support import POLICY, git, obeyed, shop
from tests.support import engine

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
# Passes if app.txt has the word that tests/test_app.py names.
JUNIT = """failure='<failure message="assert one == two">tests/test_app.py:1: AssertionError</failure>'
mkdir -p out; grep -qf tests/test_app.py app.txt && r= || r="$failure"
case="<testcase name='adds' file='tests/test_app.py'>$r</testcase>"
echo "<testsuite>$case</testsuite>" > out/r.xml; test -z "$r"
"""
TESTED = {"test.sh": JUNIT, "app.txt": "one\n", "tests/test_app.py": "one\n"}
REPORTS = {"junit": ["out/*.xml"]}


def command(id="tests", run="sh test.sh", **more):
    return {"id": id, "kind": "command", "run": run, **more}


def policy(*items, **top):
    return json.dumps({"version": 1, "items": items, **top})


def test_each_job_runs_its_profile(github, actions):
    pr = shop(github, policy(command(), command("browser", profile="e2e"))).open_pull("bob")
    actions.record(pr, profile="e2e")
    gate = actions.gate(pr)
    assert (gate.item("tests")["state"], gate.item("browser")["state"]) == ("missing", "passed")
    assert len(actions.record(pr, profile="unit").outputs["command-ids"].split()) == 1
    assert actions.gate(pr).verdict["decision"] == "accepted"


@pytest.mark.slow
def test_a_container_item_uses_the_pinned_dockerfile(github, actions):
    inside = 'test "$PWD" = /workspace && test "$FROM" = base && test -f installed && test -z "$OUTSIDE"'
    item = command(run=inside, container={"dockerfile": "unit.Dockerfile"})
    text = policy(item, setup=[{"id": "install", "run": "touch installed"}])
    repo = shop(github, text, {"unit.Dockerfile": f"FROM {engine.IMAGE}\nENV FROM=base\n"})
    pr = repo.open_pull("bob", {"unit.Dockerfile": f"FROM {engine.IMAGE}\nENV FROM=head\n"})
    job = actions.record(pr, variables=engine.environment(engine.address()) | {"OUTSIDE": "1"})
    assert job.outputs["result"] == "passed", job.log
    assert actions.gate(pr).item("tests")["state"] == "passed"
    assert not (job.folder / "work/installed").exists()


def test_a_container_item_with_no_engine_is_the_runners_fault(github, actions):
    pr = shop(github, policy(command(container={"image": engine.IMAGE}))).open_pull("bob")
    job = actions.record(pr, variables=engine.environment("tcp://127.0.0.1:0"))
    item = actions.gate(pr).item("tests")
    assert (job.status, item["state"], item["attempts"]["failed"]) == (1, "missing", 0)
    assert "no Docker engine answers" in item["message"]


@pytest.mark.parametrize(("wanted", "state"), [("two", "passed"), ("o", "failed")])
def test_red_then_green_from_a_shallow_checkout(github, actions, wanted, state):
    text = policy(command(reports=REPORTS, redGreen={"tests": ["tests/**"]}))
    repo = shop(github, text, TESTED)
    for number in range(16):  # More history than the job fetches on its way to the merge base.
        repo.commit("main", {"earlier.txt": str(number)})
    pr = repo.open_pull("bob", {"app.txt": "two\n", "tests/test_app.py": f"{wanted}\n"})
    repo.commit("main", {POLICY: f"{text}\n"})  # The merge base is now neither the tip nor the pin.
    job = actions.record(pr)
    assert git(job.folder / "work", "rev-parse", "--is-shallow-repository") == "true"
    item = actions.gate(pr).item("tests")
    assert (item["state"], job.outputs["result"], item["attempts"]["failed"]) == (state, state, 0)
    assert ("assert one == two" if state == "passed" else "already pass") in json.dumps(item)
    # Failing on the merge base is what those tests are for.
    assert not [properties for _, properties, _ in obeyed(job.log) if "file" in properties]


def test_a_junit_failure_is_annotated_on_its_file(github, actions):
    pr = shop(github, policy(command(reports=REPORTS)), TESTED).open_pull("bob", {"app.txt": "two\n"})
    job = actions.record(pr)
    (place, text), *others = [(p, text) for _, p, text in obeyed(job.log) if "file" in p]
    assert (place["file"], "assert one == two" in text, others) == ("tests/test_app.py", True, [])
    (detail,) = actions.gate(pr).item("tests")["details"]
    assert (detail["path"], detail["line"], place["line"]) == (place["file"], 1, "1")


@pytest.mark.parametrize(("source", "state"), [("real.png", "passed"), ("test.sh", "missing")])
def test_captures_are_evidence_by_their_content(github, actions, source, state):
    shoots = command(run=f"mkdir shots && cp {source} shots/cart.png", captures=["shots/*.png"])
    text = policy(shoots, {"id": "screens", "kind": "evidence", "media": ["image"]})
    pr = shop(github, text, {"real.png": PNG}).open_pull("bob")
    assert actions.record(pr).outputs["result"] == "passed"
    assert actions.gate(pr).item("screens")["state"] == state


def test_one_call_of_a_reusable_workflow_cannot_hide_anothers_failure(github, actions):
    """The runner gives both calls' jobs one GITHUB_JOB and one index."""
    pr = shop(github, policy(command(run="exit $CODE"))).open_pull("bob")
    run = actions.start(pr, jobs=("old / record", "new / record"))

    def call(name, code):
        actions.record(pr, run, f"{name} / record", variables={"CLOSEOUT_INPUT_JOB_INDEX": "0", "CODE": code})

    call("old", "1"), call("new", "0")
    assert actions.gate(pr).item("tests")["state"] == "failed"
    run.rerun({"old / record": "failure"})
    call("new", "0")
    item = actions.gate(pr).item("tests")
    assert (item["state"], f"`gh run rerun {run.id}`" in item["next"]) == ("failed", True)
    run.rerun()
    call("old", "0"), call("new", "0")
    assert actions.gate(pr).item("tests")["state"] == "passed"
