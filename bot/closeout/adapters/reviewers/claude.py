"""`claude -p` with tools that only read."""

import json
from dataclasses import dataclass
from typing import Self

import msgspec

from closeout.adapters.containers.files import Files
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.formats.review import ANSWER_SCHEMA, Brief, prompt

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
VARIABLES = (*_KEYS, "ANTHROPIC_BASE_URL")

_QUIET = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
    *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
)
_OPTIONS = (
    *("--print", "--output-format", "json", "--no-session-persistence"),
    *("--safe-mode", "--strict-mcp-config"),  # No hooks, plugins, skills or MCP servers.
    "--restricted",  # No settings files, and no reading outside its folder.
    *("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"),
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
        if not operator.passed_on(_KEYS):
            raise Fault("`claude` has no key; set CLOSEOUT_ANTHROPIC_API_KEY where the review runs")
        return cls(program)

    def ask(self, brief: Brief, launch: Launch, base: Files) -> ReviewerReply:
        model = launch.operator.setting("CLAUDE_MODEL")
        argv = [self.program, *_OPTIONS, "--json-schema", json.dumps(ANSWER_SCHEMA)]
        variables = launch.operator.passed_on(VARIABLES) | dict.fromkeys(_QUIET, "1")
        output = launch.run(
            argv + (["--model", model] if model else []), prompt(brief), variables, launch.workspace
        )
        try:
            result = msgspec.json.decode(output.stdout, type=_ClaudeResult)
        except (msgspec.DecodeError, UnicodeError):
            raise launch.fault("claude", output.failure or "printed no result", output.stderr) from None
        if output.failure or result.is_error:
            raise launch.fault("claude", output.failure or "failed", result.result or result.subtype)
        # With several models at work, nothing says whose answer it is.
        used = next(iter(result.models))[:200] if len(result.models) == 1 else None
        return ReviewerReply(bytes(result.structured_output) or result.result.encode(), used)
