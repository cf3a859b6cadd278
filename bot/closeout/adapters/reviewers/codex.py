"""`codex exec` in its sandbox, which can read the review's folder and the system's programs, and no more."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from closeout.adapters.containers.files import Files
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.formats.review import ANSWER_SCHEMA, Brief, prompt
from closeout.formats.walk import WalkBrief, validator_prompt

KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")
VARIABLES = (*KEYS, "OPENAI_BASE_URL")

# Each reaches another service, starts other programs, or saves the environment to a file.
_FEATURES_OFF = (
    *("apps", "plugins", "remote_plugin", "tool_suggest", "skill_mcp_dependency_install", "hooks"),
    *("browser_use", "computer_use", "image_generation", "multi_agent", "goals", "shell_snapshot"),
    *("daemon_auto_start", "daemon_updates", "in_app_updates", "api_key_model_discovery"),
    "unbounded_connection_retries",
)
_OWN_TOOLS = ("shell_tool", "unified_exec", "view_image", "sleep_tool", "model_catalog_lookup")
# Codex's catalogue gives each model more tools, which no setting turns off, such as scripts and patches.
_WITHOUT_MODEL_TOOLS: dict[str, object] = {
    **dict.fromkeys(["tool_mode", "multi_agent_version", "apply_patch_tool_type"]),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_WITHOUT_TOOLS = """\
model_catalog_json = {catalogue}
tools = {{ update_plan.enabled = false, experimental_request_user_input.enabled = false }}
"""
# No `--sandbox read-only`: it would replace the profile below, and can read the whole machine.
_OPTIONS = ("exec", "--skip-git-repo-check", "--ephemeral", "--color", "never")
# `multi_agent = false` leaves a model its sub-agents; only `agents.enabled` takes them away.
_SETTINGS = """\
model_provider = "closeout"
model_reasoning_effort = "high"
default_permissions = "review"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
allow_login_shell = false
agents.enabled = false
project_root_markers = []
project_doc_max_bytes = 0
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none", trace_exporter = "none" }}
shell_environment_policy.include_only = ["PATH", "HOME", "LANG", "LC_ALL"]
features = {{ {features} }}

[permissions.review.filesystem]
":minimal" = "read"
{workspace} = "read"
{installed} = "read"

[model_providers.closeout]
name = "OpenAI"
base_url = {url}
env_key = "CODEX_API_KEY"
wire_api = "responses"
"""
_TOOL_SERVER = """
[mcp_servers.browser]
url = {url}
required = true
startup_timeout_sec = 60
tool_timeout_sec = 120
default_tools_approval_mode = "approve"
"""


@dataclass(frozen=True)
class Codex:
    program: str
    key: str
    url: str

    @classmethod
    def find(cls, operator: Operator) -> Self:
        program = operator.program("codex", "install it with `npm install -g @openai/codex`")
        given = operator.passed_on(VARIABLES)
        if not (key := given.get("CODEX_API_KEY") or given.get("OPENAI_API_KEY")):
            raise Fault("`codex` has no key; set CLOSEOUT_OPENAI_API_KEY where the review runs")
        return cls(program, key, given.get("OPENAI_BASE_URL", "https://api.openai.com/v1"))

    def ask(self, brief: Brief, launch: Launch, base: Files) -> ReviewerReply:
        variables = self._configure(launch, self._settings(launch.workspace, _FEATURES_OFF))
        # Codex goes on when its sandbox does not start, and the model would answer without the files.
        trial = launch.run(
            [self.program, "sandbox", "--", "test", "-r", brief.diff_file], b"", variables, launch.workspace
        )
        if trial.failure:
            advice = (
                "cannot start its sandbox, which on Linux needs user namespaces (on Ubuntu 24.04,"
                " `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`)"
            )
            raise launch.fault("codex", advice, trial.stderr)
        model = launch.operator.setting("CODEX_MODEL")
        return self._run(launch, _answering(launch), prompt(brief), model, variables)

    def validate(self, brief: WalkBrief, launch: Launch) -> ReviewerReply:
        """It has no tools, and gets the pictures attached."""
        variables = self._configure(launch, self._without_tools(launch))
        options = [*(f"--image={file}" for file in brief.pictures), *_answering(launch)]
        model = launch.operator.setting("CODEX_MODEL")
        return self._run(launch, options, validator_prompt(brief), model, variables)

    def carry_out(self, task: bytes, tools: str, launch: Launch) -> str | None:
        """Runs with the tools of that MCP server and no others. Returns only the model's name."""
        operator, server = launch.operator, _TOOL_SERVER.format(url=json.dumps(tools))
        variables = self._configure(launch, self._without_tools(launch) + server)
        model = operator.setting("CODEX_EXECUTOR_MODEL") or operator.setting("CODEX_MODEL")
        return self._run(launch, [], task, model, variables | operator.loopback_unproxied()).model

    def _without_tools(self, launch: Launch) -> str:
        settings = self._settings(launch.workspace, (*_FEATURES_OFF, *_OWN_TOOLS))
        argv, catalogue = [self.program, "debug", "models", "--bundled"], launch.scratch / "models.json"
        listed = launch.run(argv, b"", self._configure(launch, settings), launch.workspace)
        try:
            models = [model | _WITHOUT_MODEL_TOOLS for model in json.loads(listed.stdout)["models"]]
        except (ValueError, KeyError, TypeError):
            raise launch.fault("codex", "cannot list its models; upgrade it", listed.stderr) from None
        catalogue.write_text(json.dumps({"models": models}))
        return _WITHOUT_TOOLS.format(catalogue=json.dumps(str(catalogue), ensure_ascii=False)) + settings

    def _configure(self, launch: Launch, settings: str) -> dict[str, str]:
        """Writes the settings, and returns the variable that names their folder."""
        home = launch.folder("home/.codex")
        (home / "config.toml").write_text(settings, encoding="utf-8")
        return {"CODEX_HOME": str(home)}

    def _run(
        self,
        launch: Launch,
        options: Sequence[str],
        stdin: bytes,
        model: str | None,
        variables: dict[str, str],
    ) -> ReviewerReply:
        argv = [self.program, *_OPTIONS, *options, *(["--model", model] if model else []), "-"]
        # Codex starts in the folder above the head's copy, so it reads no settings from the head.
        output = launch.run(argv, stdin, variables | {"CODEX_API_KEY": self.key}, launch.workspace)
        if output.failure:
            raise launch.fault("codex", output.failure, output.stderr)
        header = re.search(r"^model: (\S{1,200})$", output.stderr, re.M)
        return ReviewerReply(output.stdout, header[1] if header else model)

    def _settings(self, workspace: Path, features_off: Sequence[str]) -> str:
        # Its sandbox runs its own binary, which npm keeps in another package than the `codex` script.
        program = Path(self.program).resolve()
        packages = [folder for folder in program.parents if folder.name == "node_modules"]
        texts = {"url": self.url, "workspace": workspace, "installed": packages[-1] if packages else program}
        return _SETTINGS.format(
            features=", ".join(f"{name} = false" for name in features_off),
            **{name: json.dumps(str(text), ensure_ascii=False) for name, text in texts.items()},
        )


def _answering(launch: Launch) -> list[str]:
    schema = launch.scratch / "schema.json"
    schema.write_text(json.dumps(ANSWER_SCHEMA))
    return ["--output-schema", str(schema)]
