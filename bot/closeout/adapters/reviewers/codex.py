"""`codex exec` in its sandbox, which can read the review's folder and the system's programs, and no more."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from closeout.adapters.containers.files import Files
from closeout.adapters.reviewers.launch import Fault, Launch, Operator, ReviewerReply
from closeout.formats.review import ANSWER_SCHEMA, Brief, prompt

VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL")

# Each reaches another service, starts other programs, or saves the environment to a file.
_FEATURES_OFF = (
    *("apps", "plugins", "remote_plugin", "tool_suggest", "skill_mcp_dependency_install", "hooks"),
    *("browser_use", "computer_use", "image_generation", "multi_agent", "goals", "shell_snapshot"),
    *("daemon_auto_start", "daemon_updates", "in_app_updates", "api_key_model_discovery"),
    "unbounded_connection_retries",
)
# No `--sandbox read-only`: it would replace the profile below, and can read the whole machine.
_OPTIONS = ("exec", "--skip-git-repo-check", "--ephemeral", "--color", "never")
_SETTINGS = """\
model_provider = "closeout"
model_reasoning_effort = "high"
default_permissions = "review"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
allow_login_shell = false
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
        home, schema = launch.folder("home/.codex"), launch.scratch / "schema.json"
        (home / "config.toml").write_text(self._settings(launch.workspace), encoding="utf-8")
        schema.write_text(json.dumps(ANSWER_SCHEMA))
        # Codex starts in the folder above the head's copy, so it reads no settings from the head.
        folder, variables = launch.workspace, {"CODEX_HOME": str(home)}

        # Codex goes on when its sandbox does not start, and the model would answer without the files.
        trial = launch.run(
            [self.program, "sandbox", "--", "test", "-r", brief.diff_file], b"", variables, folder
        )
        if trial.failure:
            advice = (
                "cannot start its sandbox, which on Linux needs user namespaces (on Ubuntu 24.04,"
                " `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`)"
            )
            raise launch.fault("codex", advice, trial.stderr)

        model = launch.operator.setting("CODEX_MODEL")
        argv = [
            self.program,
            *_OPTIONS,
            "--output-schema",
            str(schema),
            *(["--model", model] if model else []),
        ]
        output = launch.run([*argv, "-"], prompt(brief), variables | {"CODEX_API_KEY": self.key}, folder)
        if output.failure:
            raise launch.fault("codex", output.failure, output.stderr)
        header = re.search(r"^model: (\S{1,200})$", output.stderr, re.M)
        return ReviewerReply(output.stdout, header[1] if header else model)

    def _settings(self, workspace: Path) -> str:
        # Its sandbox runs its own binary, which npm keeps in another package than the `codex` script.
        program = Path(self.program).resolve()
        packages = [folder for folder in program.parents if folder.name == "node_modules"]
        texts = {"url": self.url, "workspace": workspace, "installed": packages[-1] if packages else program}
        return _SETTINGS.format(
            features=", ".join(f"{name} = false" for name in _FEATURES_OFF),
            **{name: json.dumps(str(text), ensure_ascii=False) for name, text in texts.items()},
        )
