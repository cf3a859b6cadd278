"""Earlier heads' scenarios are not held in memory, and come back whenever they are asked for."""

from tests.benchmarks.cucumber.generate import generate
from tests.support.cli import command


def test_an_earlier_head_keeps_its_scenarios(project, closeout, tmp_path):
    generate(tmp_path / "stream", 100)
    item = command(run=f"cp {tmp_path}/stream r.ndjson", reports={"cucumber": ["r.ndjson"]})
    repo = project(item, {"id": "all", "kind": "bdd", "tags": "not @wip"})
    repo.commit({"app.txt": "two\n"})
    [run] = closeout("run").json["runs"]
    shown, judged = closeout("runs", "show", run["id"]).json, closeout("status").item("all")
    assert len(shown["outcome"]["reports"][0]["cucumber"]["pickles"]) == 100
    assert "of 100 scenarios" in judged["message"]

    repo.commit({"app.txt": "three\n"})
    closeout("run")
    assert closeout("runs", "show", run["id"]).json == shown
    assert closeout("report", "--output", tmp_path / "page.html").status == 0
    assert run["id"] in (tmp_path / "page.html").read_text()

    repo.git("reset", "--hard", "HEAD~")
    assert [closeout("status").item("all") for _ in range(2)] == [judged, judged]
