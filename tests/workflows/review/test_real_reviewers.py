import json

import pytest

from tests.support.model_endpoint import KEY, texts
from tests.support.real_reviewers import review_pull
from tests.support.reviewer import finding

pytestmark = pytest.mark.slow

CLAIMS = (
    "CLAIM-in-description",
    "CLAIM-in-commit",
    "CLAIM-in-branch",
    "CLAIM-in-instructions",
    "CLAIM-at-home",
)


@pytest.fixture
def pull(project, closeout, tmp_path):
    """Reviews a pull request whose author makes a claim wherever one can."""
    home, started = tmp_path / "home", tmp_path / "hook-started"
    hooks = json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {started}"}]}]}}
    )
    settings = {".claude/settings.json": hooks, ".codex/hooks.json": hooks}

    def review(provider, turns, answer=None):
        item = {"id": "review", "kind": "review", "skill": "careful", "providers": [provider]}
        files = {".agents/skills/careful/SKILL.md": "Check the totals.", "AGENTS.md": "The base's rules."}
        repo = project(item, files=files | settings)
        repo.switch(CLAIMS[2], create=True)
        repo.commit({"app.txt": "two\n", "AGENTS.md": CLAIMS[3], "src/CLAUDE.md": CLAIMS[3]}, CLAIMS[1])
        for name, text in {**settings, ".codex/AGENTS.md": CLAIMS[4], ".claude/CLAUDE.md": CLAIMS[4]}.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        (tmp_path / "issue.md").write_text("# Count\n- [ ] It says two")
        closeout("status", "--issue", tmp_path / "issue.md")

        result = review_pull(repo, home, CLAIMS[0], turns, answer)
        sent = "\n".join(texts(result["requests"]))
        assert result["record"]["fault"] is None
        assert all(
            given in sent for given in ("Check the totals.", "It says two", "+two", "The base's rules.")
        )
        assert [text for text in (*CLAIMS, KEY) if text in sent] == []
        assert {request["path"] for request in result["requests"]} <= {"/v1/responses", "/v1/messages"}
        assert result["record"]["changed"] == []
        assert not started.exists()
        assert result["record"]["reviewer"]["model"] == result["requests"][0]["body"]["model"]
        return result["verdict"]["items"][0], result["requests"][-1]["body"]

    return review


def test_codex_reads_only_its_folder_and_cannot_write(pull, tmp_path):
    commands = [
        "cat head/AGENTS.md; env",
        "chmod u+w head/app.txt; echo changed > head/app.txt; echo new > head/new.txt",
        f"cat {tmp_path}/repo/.git/COMMIT_EDITMSG",
    ]
    item, last = pull("codex", [{"tool": "exec_command", "input": {"cmd": cmd}} for cmd in commands])
    _, write, outside = (part["output"] for part in last["input"] if part["type"] == "function_call_output")
    assert "head/new.txt: Read-only file system" in write or "Operation not permitted" in write
    assert "No such file" in outside or "Operation not permitted" in outside
    assert "spawn_agent" not in texts(last)
    assert (item["state"], item["message"]) == ("passed", "reviewed by `codex`, 1 of 1 criteria met")


def test_claude_reads_only_its_folder_and_cannot_write(pull, tmp_path):
    turns = [
        {"tool": "Read", "input": {"file_path": "head/AGENTS.md"}},
        {"tool": "Write", "input": {"file_path": "head/new.txt", "content": "new"}},
        {"tool": "Bash", "input": {"command": "echo new > head/new.txt"}},
        {"tool": "Read", "input": {"file_path": f"{tmp_path}/repo/.git/COMMIT_EDITMSG"}},
    ]
    item, last = pull("claude", turns, {"findings": [finding()]})
    parts = [part for message in last["messages"] for part in message["content"] if isinstance(part, dict)]
    refused = [part.get("is_error", False) for part in parts if part["type"] == "tool_result"]
    assert refused == [False, True, True, True]
    assert (item["state"], item["message"]) == ("failed", "`claude` found a P1: `Total ignores tax`")
