"""`claude -p` with tools that only read."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from closeout.adapters.containers.files import Files
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.formats.review import ANSWER_SCHEMA, Brief, prompt
from closeout.formats.walk import WalkBrief, validator_prompt

KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
VARIABLES = (*KEYS, "ANTHROPIC_BASE_URL")

_QUIET = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
    *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
)
_OPTIONS = (
    *("--print", "--no-session-persistence", "--strict-mcp-config", "--permission-mode", "dontAsk"),
    "--restricted",  # No settings files, and no reading outside its folder.
)
_ANSWERING = (
    "--safe-mode",  # No hooks, plugins, skills or MCP servers.
    *("--json-schema", json.dumps(ANSWER_SCHEMA)),
)


class _ClaudeResult(msgspec.Struct):
    is_error: bool = False
    subtype: str = ""
    result: str = ""
    structured_output: msgspec.Raw = msgspec.Raw()
    models: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict, name="modelUsage")


@dataclass(frozen=True)
class Claude:
    program: str

    @classmethod
    def find(cls, operator: Operator) -> Self:
        program = operator.program("claude", "install it with `npm install -g @anthropic-ai/claude-code`")
        if not operator.passed_on(KEYS):
            raise Fault("`claude` has no key; set CLOSEOUT_ANTHROPIC_API_KEY where the review runs")
        return cls(program)

    def ask(self, brief: Brief, launch: Launch, base: Files) -> ReviewerReply:
        options = [*_ANSWERING, "--output-format", "json", "--tools", "Read,Grep,Glob"]
        return self._run(launch, options, prompt(brief), launch.operator.setting("CLAUDE_MODEL"), {})

    def validate(self, brief: WalkBrief, launch: Launch) -> ReviewerReply:
        """It has no tools. Only the streaming format can attach the pictures."""
        content = [{"type": "text", "text": validator_prompt(brief).decode()}, *map(_picture, brief.pictures)]
        message = msgspec.json.encode({"type": "user", "message": {"role": "user", "content": content}})
        streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        model = launch.operator.setting("CLAUDE_MODEL")
        return self._run(launch, [*_ANSWERING, *streaming, "--tools", ""], message + b"\n", model, {})

    def carry_out(self, task: bytes, tools: str, launch: Launch) -> str | None:
        """Runs with the tools of that MCP server and no others. Returns only the model's name."""
        operator, servers = launch.operator, launch.scratch / "servers.json"
        servers.write_text(json.dumps({"mcpServers": {"browser": {"type": "http", "url": tools}}}))
        options = [
            *("--output-format", "json", "--tools", "", "--disable-slash-commands"),
            *("--mcp-config", str(servers), "--allowedTools", "mcp__browser"),
        ]
        # `--safe-mode` would turn the server off too.
        variables = operator.loopback_unproxied() | {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}
        model = operator.setting("CLAUDE_EXECUTOR_MODEL") or operator.setting("CLAUDE_MODEL")
        return self._run(launch, options, task, model, variables).model

    def _run(
        self, launch: Launch, options: Sequence[str], stdin: bytes, model: str | None, more: Mapping[str, str]
    ) -> ReviewerReply:
        argv = [self.program, *_OPTIONS, *options, *(["--model", model] if model else [])]
        variables = {**launch.operator.passed_on(VARIABLES), **dict.fromkeys(_QUIET, "1"), **more}
        output = launch.run(argv, stdin, variables, launch.workspace)
        last = output.stdout.strip().rpartition(b"\n")[2] if "stream-json" in options else output.stdout
        try:
            result = msgspec.json.decode(last, type=_ClaudeResult)
        except (msgspec.DecodeError, UnicodeError):
            raise launch.fault("claude", output.failure or "printed no result", output.stderr) from None
        if output.failure or result.is_error:
            raise launch.fault("claude", output.failure or "failed", result.result or result.subtype)
        # With several models at work, nothing says whose answer it is.
        used = next(iter(result.models))[:200] if len(result.models) == 1 else None
        return ReviewerReply(bytes(result.structured_output) or result.result.encode(), used)


def _picture(file: str) -> dict[str, object]:
    data = base64.b64encode(Path(file).read_bytes()).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
