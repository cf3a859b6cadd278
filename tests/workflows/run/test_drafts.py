"""`scope: worktree`."""

import pytest

from tests.formats.policy.support import errors, with_items
from tests.support.cli import PASSING, command
from tests.support.proof import png

SCENES = command(
    "scenes", "sh .scenes/show.sh .scenes/auth.json", scope="worktree", captures=[".scenes/*.png"]
)
SCREENS = {"id": "screens", "kind": "evidence"}
SCRIPT = "cp .scenes/source .scenes/cart.png # hunter2-secret\n"


@pytest.fixture
def drafted(project):
    def make(*items, script=SCRIPT, **settings):
        repo = project(*items, files={".gitignore": ".scenes/\n"}, **settings)
        repo.write({".scenes/show.sh": script, ".scenes/source": png(), ".scenes/auth.json": "{}"})
        return repo

    return make


def test_a_drafts_captures_are_evidence_for_its_head(drafted, closeout):
    repo = drafted(SCENES, SCREENS, command("tests"))
    assert closeout("status").item("screens")["action"] == {"type": "run", "item": "scenes"}
    assert closeout("run", "scenes").runs == [("scenes", "passed")]
    assert closeout("status").states == {"scenes": "skipped", "screens": "passed", "tests": "missing"}
    assert closeout("run").runs == [("tests", "passed")]
    repo.commit({"app.txt": "two\n"})
    assert closeout("status").states["screens"] == "missing"


def test_the_page_keeps_the_script_as_it_started_and_labels_it(drafted, closeout, monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2-secret")
    script = f"{SCRIPT}rm .scenes/show.sh\n"
    drafted(SCENES, SCREENS, script=script)
    closeout("run", "scenes")
    closeout("report", "--output", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "draft: captured by" in page
    assert page.count("draft: a script of") == 1
    assert "rm .scenes/show.sh" in page
    assert "hunter2-secret" not in page


def test_a_failed_draft_replaces_its_pass_and_spends_no_attempt(drafted, closeout):
    repo = drafted(SCENES, SCREENS, retry={"maxFailedAttemptsPerItem": 1})
    assert closeout("run", "scenes").status == 0
    repo.write({".scenes/show.sh": f"{SCRIPT}exit 1\n"})
    assert [closeout("run", "scenes").status for _ in range(2)] == [1, 1]
    assert closeout("status").states["screens"] == "missing"


def test_a_draft_proves_no_scenario_and_cannot_be_submitted(drafted, closeout):
    scenes = SCENES | {"reports": {"cucumber": [".scenes/out.ndjson"]}}
    drafted(
        scenes, {"id": "smoke", "kind": "bdd", "tags": "not @wip"}, script=f"cp {PASSING} .scenes/out.ndjson"
    )
    [run] = closeout("run", "scenes").json["runs"]
    assert run["state"] == "passed"
    assert run["summary"].startswith("draft: exit 0, ")
    assert "is a draft, which cannot be submitted" in closeout("submit", run["id"]).json["error"]
    assert closeout("status").states == {"scenes": "skipped", "smoke": "missing"}


def test_a_draft_cannot_run_in_a_container():
    item = "id: a, kind: command, run: x, scope: worktree, container: {image: a}"
    assert "cannot have `scope: worktree` with `container`" in errors(with_items(item))[0]
