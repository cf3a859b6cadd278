import pytest

from closeout.adapters.containers import Engine, RunnerFault
from closeout.adapters.containers import engine as leases
from tests.support.cli import command
from tests.support.containers import owned
from tests.support.engine import ABSENT_IMAGE, IMAGE

pytestmark = pytest.mark.slow
BOX = {"image": IMAGE}
LIMIT = {"maxFailedAttemptsPerItem": 2}
REPORT = """mkdir -p out; grep -q two app.txt && r= || r='<failure message="assert one == two"/>'
echo "<testsuite><testcase name='adds' file='tests/a.txt'>$r</testcase></testsuite>" > out/r.xml; test -z "$r"
"""


def test_no_engine_is_a_fault_and_nothing_runs_on_the_host(project, closeout, tmp_path):
    touch = f"touch {tmp_path}/ran"
    project(command(run=touch, container=BOX), setup=[{"id": "install", "run": touch}], retry=LIMIT)
    answer = closeout("run")
    assert (answer.status, answer.runs) == (3, [("tests", "fault")])
    assert not (tmp_path / "ran").exists()
    item = closeout("status").item("tests")
    assert "no Docker engine answers" in item["message"]
    assert (item["state"], item["attempts"]["failed"]) == ("missing", 0)


def test_setup_and_the_item_run_inside(engine, project, closeout, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "kept-outside")
    run = f'test -f installed && test -z "$API_TOKEN" && pwd && echo png > shot.png\n{REPORT}'
    item = command(run=run, container=BOX, reports={"junit": ["out/*.xml"]}, captures=["*.png"])
    repo = project(item, setup=[{"id": "install", "run": "touch installed"}], files={"app.txt": "two"})
    assert closeout("run").runs == [("install", "passed"), ("tests", "passed")]
    assert repo.git("status", "--porcelain") == ""
    assert closeout("runs", "logs", "tests").json["log"] == "/workspace\n"
    outcome = closeout("runs", "show", "tests").json["outcome"]
    assert (outcome["reports"][0]["passed"], outcome["captures"][0]["name"]) == (1, "shot.png")
    assert closeout("status").status == 0
    assert owned(Engine(repo.path / ".git/closeout/containers", engine)) == {}


def test_a_failed_step_spends_its_own_attempt(engine, project, closeout):
    project(command(container=BOX), setup=[{"id": "install", "run": "exit 4"}], retry=LIMIT)
    answer, status = closeout("run"), closeout("status")
    assert (answer.status, answer.runs) == (1, [("install", "failed")])
    assert [status.item(id)["attempts"]["failed"] for id in ("install", "tests")] == [1, 0]


def test_an_edit_inside_is_dirt(engine, project, closeout):
    project(command(run="echo two > app.txt", container=BOX))
    assert "not clean: `app.txt`" in closeout("run").json["runs"][0]["summary"]


def test_the_dockerfile_is_the_pinned_one(engine, project, closeout):
    files = {"Dockerfile": f"FROM {IMAGE}\nENV RULES=base\n"}
    repo = project(command(run='test "$RULES" = base', container={"dockerfile": "Dockerfile"}), files=files)
    repo.commit({"Dockerfile": f"FROM {IMAGE}\nENV RULES=head\n"})
    assert closeout("run").runs == [("tests", "passed")]
    assert closeout("run", "--policy", ".acpdash/closeout.yaml").runs == [("tests", "failed")]


def test_an_absent_image_is_a_fault(engine, project, closeout):
    project(command(container={"image": ABSENT_IMAGE}))
    answer = closeout("run")
    assert (answer.status, answer.runs) == (3, [("tests", "fault")])


def test_a_failed_clean_up_is_told_apart_from_the_result(engine, project, closeout, monkeypatch):
    remove = leases._remove

    def remove_then_fail(*arguments):
        remove(*arguments)
        raise RunnerFault("the volume is busy")

    monkeypatch.setattr(leases, "_remove", remove_then_fail)
    project(command(container=BOX))
    answer = closeout("run")
    assert (answer.status, answer.runs) == (3, [("tests", "passed")])
    assert answer.json["errors"] == ["the runner failed: the volume is busy"]


def test_the_red_run_has_a_container_of_its_own(engine, project, closeout):
    run = f"test -f installed -a -f tests/a.txt || exit 9\n{REPORT}"
    item = command(run=run, container=BOX, reports={"junit": ["out/r.xml"]}, redGreen={"tests": ["tests/"]})
    repo = project(item, setup=[{"id": "install", "run": "test ! -f installed && touch installed"}])
    repo.commit({"app.txt": "two", "tests/a.txt": "new"})
    assert closeout("run").runs == [("install", "passed"), ("tests", "passed"), ("tests", "passed")]
    assert "assert one == two" in closeout("status").item("tests")["message"]


def test_a_partial_run_sees_uncommitted_files(engine, project, closeout):
    repo = project(command(container=BOX, fileCommand="pwd; cat {files}"))
    repo.write({"app.txt": "edited\n", "new.txt": "new\n"})
    assert closeout("run", "--changed").status == 0
    assert closeout("runs", "logs").json["log"] == "/workspace\nedited\nnew\n"
