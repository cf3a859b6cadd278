"""A step's surroundings on a GitHub Actions runner."""

import json
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from closeout.adapters.github.client import Client
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import code
from closeout.interfaces.cli.console import write
from closeout.views import workflow_commands as commands

NO_ARTIFACTS = "upload-artifact refuses to run on Enterprise Server, so Closeout needs its App there"


@dataclass(frozen=True)
class Runner:
    variables: Mapping[str, str]

    def __getitem__(self, name: str) -> str:
        if not (value := self.variables.get(name)):
            raise WrongUsage(f"{name} is not set; this runs only as a step of a GitHub Actions job")
        return value

    def input(self, name: str) -> str | None:
        """An input of the action. Its `CLOSEOUT_` prefix keeps it out of recorded commands' environments."""
        return self.variables.get(f"CLOSEOUT_INPUT_{name.upper().replace('-', '_')}", "").strip() or None

    def flag(self, name: str) -> bool:
        value = (self.input(name) or "false").lower()
        if value not in ("true", "false"):
            raise WrongUsage(f"`{name}` is `true` or `false`, not {code(value)}")
        return value == "true"

    @property
    def token(self) -> str:
        if token := self.input("token"):
            return token
        raise WrongUsage("`token` is empty; leave it out to use the job's own")

    @cached_property
    def event(self) -> Any:
        return json.loads(Path(self["GITHUB_EVENT_PATH"]).read_bytes())

    @property
    def workflow(self) -> str:
        """The path in `owner/name/.github/workflows/file.yml@ref`."""
        return self.variables.get("GITHUB_WORKFLOW_REF", "").partition("@")[0].split("/", 2)[-1]

    @property
    def repository_url(self) -> str:
        return f"{self['GITHUB_SERVER_URL']}/{self['GITHUB_REPOSITORY']}"

    @property
    def has_artifacts(self) -> bool:
        """False on Enterprise Server, which alone has its API at this path."""
        return not self["GITHUB_API_URL"].rstrip("/").endswith("/api/v3")

    @contextmanager
    def remote(self, kind: type[Client]) -> Iterator[Remote]:
        url, policy_token = self["GITHUB_API_URL"], self.input("policy-token")
        for_policies = kind(url, policy_token) if policy_token else nullcontext()
        with kind(url, self.token) as client, for_policies as policy_client:
            id, name = int(self["GITHUB_REPOSITORY_ID"]), self["GITHUB_REPOSITORY"]
            yield Remote(client, id, name, ACTIONS, gate_workflow=self.workflow, policy_client=policy_client)

    def new_folder(self) -> Path:
        return Path(mkdtemp(prefix="closeout-", dir=self["RUNNER_TEMP"]))

    def command(self, line: str) -> None:
        write(sys.stdout, f"{line}\n")

    def say(self, text: str) -> None:
        self.command(commands.log_line(text))

    def annotate(self, level: commands.Level, message: str, title: str = "Closeout") -> None:
        self.command(commands.annotation(level, message, title=title))

    @contextmanager
    def commands_stopped(self) -> Iterator[None]:
        """Disables workflow commands in test output. Stderr joins stdout, to stay between the markers."""
        key = secrets.token_hex(16)
        self.command(f"::stop-commands::{key}")
        try:
            with redirect_stderr(sys.stdout):
                yield
        finally:
            self.command(f"::{key}::")

    def output(self, **values: str) -> None:
        lines = (commands.output(name.replace("_", "-"), value) for name, value in values.items())
        self._append("GITHUB_OUTPUT", "".join(lines))

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", f"\n{markdown}\n")

    def _append(self, variable: str, text: str) -> None:
        with Path(self[variable]).open("ab") as file:
            file.write(text.encode(errors="replace"))
