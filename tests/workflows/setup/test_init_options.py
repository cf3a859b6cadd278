"""`closeout init --observe`, and `--review`."""

from pathlib import Path

import pytest

from tests.support import workflow_parser
from tests.support.git import POLICY
from tests.workflows.setup.support import ACTION, PINNED, PYTEST, RECORD, WAKE, load

REVIEW, SKILL = ".github/workflows/closeout-review.yml", ".agents/skills/closeout-review/SKILL.md"


def test_observing_names_the_check_and_how_to_enforce(project, closeout):
    project(files=PYTEST)
    said = closeout("init", "--observe", *PINNED, as_json=False).out
    assert (load()["mode"], closeout("validate").status) == ("observe", 0)
    assert "`closeout-observe`" in said
    assert said.index("remove `mode: observe`") < said.index("require the check `closeout`")


@pytest.mark.parametrize(
    ("provider", "package", "key"),
    [("codex", "@openai/codex@", "OPENAI_API_KEY"), ("claude", "/claude-code@", "ANTHROPIC_API_KEY")],
)
def test_a_reviewer_gets_its_workflow_item_and_skill(project, closeout, provider, package, key):
    project(files=PYTEST)
    answer = closeout("init", "--review", provider, *PINNED).json
    assert {REVIEW, SKILL} <= set(answer["written"])
    assert key in " ".join(answer["notes"])
    assert load()["items"][-1]["providers"] == [provider]
    validated = closeout("validate").json
    assert (validated["valid"], validated["warnings"]) == (True, [])
    *preparation, install, review = load(REVIEW)["jobs"]["review"]["steps"]
    assert ["apparmor" in step["run"] for step in preparation] == ([True] if provider == "codex" else [])
    assert package in install["run"]
    assert (review["uses"], review["env"]) == (ACTION, {f"CLOSEOUT_{key}": f"${{{{ secrets.{key} }}}}"})
    assert workflow_parser.problems({path: Path(path).read_text() for path in (REVIEW, WAKE)}) == []


def test_with_the_app_a_reviewer_still_needs_waking(project, closeout):
    project(files=PYTEST)
    answer = closeout("init", "--review", "codex", "--server", "https://closeout.example.invalid", *PINNED)
    assert set(answer.json["written"]) == {POLICY, RECORD, WAKE, REVIEW, SKILL}


def test_a_policy_that_is_there_is_kept_and_the_lines_to_add_are_named(project, closeout):
    project(files=PYTEST)
    closeout("init", *PINNED)
    before = Path(POLICY).read_text()
    answer = closeout("init", "--observe", "--review", "claude", *PINNED).json
    assert (set(answer["written"]), Path(POLICY).read_text()) == ({REVIEW, SKILL}, before)
    assert any("`mode: observe`" in note for note in answer["notes"])
    item = "\n".join(note for note in answer["notes"] if note.startswith("  "))
    Path(POLICY).write_text(f"{before}{item}\n")
    assert closeout("validate").json["items"][-1] == {"id": "claude-review", "kind": "review"}


@pytest.mark.parametrize("words", [("--review", "gemini"), ("--agents", "--observe")])
def test_wrong_usage_writes_nothing(project, closeout, words):
    repo = project(files=PYTEST)
    assert (closeout("init", *words).status, repo.git("status", "--short")) == (2, "")
