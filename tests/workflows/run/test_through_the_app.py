import pytest

from tests.support.cli import PASSING
from tests.support.git import Repo
from tests.support.proof import png
from tests.support.shop import policy
from tests.workflows.app.conftest import app, github, github_server  # noqa: F401
from tests.workflows.run.test_red_green import ADDS, BUG, FIX, PYTEST

ITEM = (
    f"{{id: tests, kind: command, run: {PYTEST}, reports: {{junit: [out/]}}, redGreen: {{tests: [tests/]}}}}"
)


@pytest.mark.slow
def test_red_then_green_from_a_shallow_clone(app, closeout, tmp_path, monkeypatch):  # noqa: F811
    shop = app.github.repository("acme/shop", policy(ITEM) | {"pytest.ini": "", "cart.py": BUG})
    shop.grant("ann", "write")
    pr = shop.open_pull("ann", {"cart.py": FIX, "tests/test_cart.py": ADDS}, branch="fix")
    app.settle()
    monkeypatch.chdir(Repo(shop.git.path).clone(tmp_path / "clone", "--depth=1", "--branch=fix").path)
    monkeypatch.setenv("GH_TOKEN", app.token("ann"))
    answer = closeout("run", "--server", app.url, "--repo", "acme/shop", "--pr", pr.number)
    assert (answer.status, answer.runs) == (0, [("tests", "passed")] * 2)
    (result,) = app.client(pr, "ann").verdict().items
    assert result.state == "passed"
    assert "assert -1 == 3" in result.message
    assert pr.check().conclusion == "success"


@pytest.mark.slow
def test_a_draft_is_evidence_and_proves_no_scenario(app, closeout, tmp_path, monkeypatch):  # noqa: F811
    items = (
        "{id: scenes, kind: command, scope: worktree, run: sh .scenes/show.sh, captures: [.scenes/*.png],"
        " reports: {cucumber: [.scenes/out.ndjson]}}",
        "{id: screens, kind: evidence}",
        "{id: smoke, kind: bdd, tags: not @wip}",
    )
    shop = app.github.repository("acme/shop", policy(*items) | {".gitignore": ".scenes/\n"})
    shop.grant("ann", "write")
    pr = shop.open_pull("ann", branch="fix")
    app.settle()
    clone = Repo(shop.git.path).clone(tmp_path / "clone", "--branch=fix")
    script = f"cp .scenes/source .scenes/cart.png; cp {PASSING} .scenes/out.ndjson"
    clone.write({".scenes/show.sh": script, ".scenes/source": png()})
    monkeypatch.chdir(clone.path)
    monkeypatch.setenv("GH_TOKEN", app.token("ann"))
    answer = closeout("run", "scenes", "--server", app.url, "--repo", "acme/shop", "--pr", pr.number)
    assert (answer.status, answer.runs) == (0, [("scenes", "passed")])
    app.settle()
    scenes, screens, smoke = app.client(pr, "ann").verdict().items
    assert (scenes.state, screens.state, smoke.satisfied) == ("skipped", "passed", False)
