import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.support.cli import command

LIST = "printf '<%s>' {files}"
FEATURE = """Feature: Cart
  @bdd-add
  Scenario: Adds
    Then it passes

  @bdd-tax
  Scenario: Taxes
    Then it is undefined
"""
STEPS = "from behave import then\n\n@then('it passes')\ndef passes(context):\n    pass\n"


def log(closeout):
    return closeout("runs", "logs").json["log"]


@pytest.fixture
def service():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(int(self.path[1:]))
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_profiles_go_in_order_and_stop_at_the_first_that_fails(project, closeout):
    api, db = command("api", "false", profile="integration"), command("db", profile="integration")
    project(command("browser", profile="e2e"), api, db, command("unit"))
    assert closeout("run", "--profile", "all").runs == [
        ("unit", "passed"),
        ("api", "failed"),
        ("db", "passed"),
    ]
    assert closeout("run", "--profile", "e2e").runs == [("browser", "passed")]
    assert (
        closeout("run", "--profile", "fast").status == closeout("run", "db", "--profile", "unit").status == 2
    )


def test_a_required_service_must_be_up(project, closeout, service):
    urls = {"up": f"{service}/200", "ill": f"{service}/503", "down": "http://127.0.0.1:0/health"}
    project(*(command(id, requires=[url]) for id, url in urls.items()), setup=[{"id": "prep", "run": "true"}])
    for id in ("ill", "down"):
        answer = closeout("run", id)
        assert (answer.status, answer.runs) == (3, [])
        assert urls[id] in answer.err
    assert closeout("run").runs == [("prep", "passed"), ("up", "passed")]


def test_a_manual_item_gives_its_hint_and_an_unknown_one_the_ids(project, closeout):
    project(command(), {"id": "phone", "kind": "manual", "hint": "Pair a real phone."})
    manual, unknown = closeout("run", "phone"), closeout("run", "the login tests")
    assert (manual.status, manual.runs, unknown.status) == (3, [], 2)
    assert "Pair a real phone." in manual.err
    assert "`tests`" in unknown.err


@pytest.mark.parametrize("template", [LIST, "printf '<%s>' \"{files}\""])
def test_names_stay_single_arguments(project, closeout, template):
    repo = project(command(fileCommand=template), files={"gone.txt": ""})
    repo.commit({"-rf": "", "gone.txt": None})
    repo.write({"a b;$(c)'.txt": "", "app.txt": "edited"})
    answer = closeout("run", "--changed")
    assert (answer.status, answer.json["runs"][0]["partial"]) == (0, "3 changed files")
    assert log(closeout) == "<./-rf><a b;$(c)'.txt><app.txt>"


def test_files_start_at_the_current_folder_and_reach_the_items(project, closeout, monkeypatch):
    files = dict.fromkeys(["web/t/a.js", "web/t/b.js", "web/c.js"], "")
    repo = project(command(fileCommand=LIST, cwd="web"), files=files)
    monkeypatch.chdir(repo.path / "web/t")
    closeout("run", "tests", "--files", "*.js", "../c.js")
    assert log(closeout) == "<t/a.js><t/b.js><c.js>"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--changed"], "selection is empty"),
        (["tests", "--files", "*.nope"], "selection is empty"),
        (["--scenario", "nope"], "selection is empty"),
        (["lint", "--files", "app.txt"], "has no `fileCommand`"),
    ],
)
def test_nothing_to_run_is_refused(project, closeout, words, reason):
    project(command(fileCommand=LIST), command("lint"))
    answer = closeout("run", *words)
    assert (answer.status, answer.runs) == (3, [])
    assert reason in answer.err


def test_a_partial_run_proves_and_spends_nothing(project, closeout):
    item = command(fileCommand="grep one {files}", reports={"junit": ["r.xml"]})
    setup = [{"id": "prep", "run": "test ! -f broken"}]
    repo = project(item, setup=setup, retry={"maxFailedAttemptsPerItem": 1}, files={"b.txt": ""})
    passed = closeout("run", "tests", "--files", "app.txt")
    assert (passed.status, closeout("run", "tests", "--files", "b.txt").status) == (0, 1)
    repo.write({"broken": ""})
    assert closeout("run", "--changed").runs == [("prep", "failed")]
    assert closeout("submit", passed.json["runs"][1]["id"]).status == 3
    status = closeout("status")
    assert (status.states, status.item("tests")["attempts"]["failed"]) == ({"tests": "missing"}, 0)
    assert all("partial" in run["summary"] for run in status.json["history"])


@pytest.mark.slow
@pytest.mark.parametrize("through_files", [True, False])
def test_one_scenario_runs_and_is_no_proof(project, closeout, tmp_path, through_files):
    behave = f"{sys.executable} -m behave -f closeout.behave:Messages -o out.ndjson"
    keys = {"fileCommand": f"{behave} {{files}}"} if through_files else {}
    files = {"features/cart.feature": FEATURE, "features/steps/steps.py": STEPS}
    project(command(run=behave, reports={"cucumber": ["out.ndjson"]}, **keys), command("lint"), files=files)
    (tmp_path / "issue.md").write_text("# Cart\n\n- @bdd-add\n")
    assert closeout("run", "--scenario", "add", "--issue", tmp_path / "issue.md").runs == [
        ("tests", "passed")
    ]
    assert closeout("status").states["bdd"] == "missing"
    assert closeout("run", "--scenario", "@bdd-tax").runs == [("tests", "failed")]


@pytest.mark.parametrize(
    "words", ["--files a", "--changed --scenario a", "--changed -- true", "--hosted --profile unit"]
)
def test_selections_that_make_no_sense(closeout, words):
    assert closeout("run", *words.split()).status == 2
