"""Real Chromium, a real site and both real CLIs, with a scripted model on loopback."""

import json
from contextlib import ExitStack

import pytest

from closeout.adapters.process.services import why_down
from tests.support import bookshop, walks
from tests.support.cli import kept
from tests.support.model_endpoint import KEY, scripted_model
from tests.support.walks import BOAST, CLAIM, FINISH, SHOPPING

pytestmark = pytest.mark.slow


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    with ExitStack() as stack:

        def start(*turns):
            model = stack.enter_context(scripted_model(turns))
            for name, value in walks.environment(model, tmp_path).items():
                monkeypatch.setenv(name, value)
            return model

        yield start


def posted(model):
    return [request["body"] for request in model.requests if request["body"]]


def tool_names(body):
    listed = [tool for part in (body, *body.get("input", ())) for tool in part.get("tools", ())]
    nested = [each for tool in listed for each in tool.get("tools", [tool])]
    names = {tool.get("name", tool.get("type")).removeprefix("mcp__browser__") for tool in nested}
    return names - {"DeferredToolPlaceholder"}  # Claude Code always lists it, and it does nothing.


@pytest.mark.parametrize(("executor", "validator"), [("codex", "claude"), ("claude", "codex")])
def test_a_working_site_passes_on_evidence_alone(
    project, closeout, scripted, monkeypatch, tmp_path, executor, validator
):
    item = walks.item(executor, validator=validator, roles={"member": walks.MEMBER})
    cases = walks.CASES.replace("@bdd-", "@role-member @bdd-")
    repo = project(item, files={**walks.FILES, "cases/cart.feature": cases})
    model = scripted(*SHOPPING, walks.validator)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("A_COPY", f"Bearer {KEY}")

    ran = closeout("run", "walk")

    assert (ran.status, ran.runs) == (0, [("walk", "passed")]), ran.out
    assert closeout("status").item("walk")["message"] == "1 of 1 case"
    assert why_down(item["url"])
    assert "variables: " in ran.err
    assert "API_KEY" not in ran.err
    assert "A_COPY" not in ran.err

    first, *_, judged = posted(model)
    ours = {"open", "look", "click", "fill", "select", "press", "scroll_to", "wait", "finish_step"}
    # Codex also offers to list and read an MCP server's resources, of which ours has none.
    assert {name for name in tool_names(first) if "mcp_resource" not in name} == ours
    assert tool_names(judged) <= {"StructuredOutput"}
    request = json.dumps(judged)
    assert request.count("iVBORw0KGgo") == 3  # How a PNG starts in base64.
    for seen in ("Welcome back, member", "[input 1]", "log: added", "/cart 200", "clicked button"):
        assert seen in request
    assert CLAIM not in request
    assert bookshop.SESSION not in json.dumps(posted(model))
    assert not [path for path, content in kept(repo).items() if bookshop.SESSION.encode() in content]

    closeout("report", "--output", tmp_path / "proof.html")
    page = (tmp_path / "proof.html").read_text()
    assert page.count('<img src="data:image/png') == 3
    assert "3. Then the total is 12 EUR" in page


@pytest.mark.parametrize("provider", ["codex", "claude"])
def test_a_broken_site_fails_at_its_step_and_that_stands(project, closeout, scripted, provider):
    project(walks.item(provider), files=walks.FILES).commit({"BROKEN": "yes"})
    model = scripted(*SHOPPING, walks.validator)

    assert closeout("run").status == 1

    item = closeout("status").item("walk")
    assert item["state"] == "failed"
    assert "failed at step 3, `Then the total is 12 EUR`" in item["message"]
    asked = len(model.requests)
    assert "is failed on" in closeout("run", "walk").json["error"]
    assert len(model.requests) == asked


@pytest.mark.parametrize(
    ("provider", "turns"),
    [
        ("codex", [BOAST]),
        ("claude", [FINISH, walks.call("wait", seconds=0.1), FINISH, FINISH, BOAST, walks.credulous]),
    ],
)
def test_an_executor_that_only_claims_success_cannot_pass(project, closeout, scripted, provider, turns):
    project(walks.item(provider), files=walks.FILES)
    scripted(*turns)

    assert closeout("run", "walk").runs == [("walk", "blocked")]

    item = closeout("status").item("walk")
    assert (item["state"], item["next"]) == ("missing", "closeout run walk")
    assert "blocked at step 1" in item["message"]
