"""What an item or a setup step of a policy can say. The descriptions become the editors' schema."""

from collections.abc import Collection, Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from closeout.core.model import policy_values as v

PROVIDERS = ("codex", "claude", "copilot", "cursor", "devin", "coderabbit", "human")
# Attributes of `ReviewItem` that only the open format can set, by their key.
OPEN_FORMAT_KEYS = {"differentSession": "different_session", "differentModel": "different_model"}


Severity = Literal["P0", "P1", "P2", "P3"]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", alias_generator=to_camel, validate_by_name=True, defer_build=True
    )


class Runnable(Model):
    run: v.Script | None = Field(None, description="A command, run through `sh -c`.")
    exec: v.Argv | None = Field(None, description="A program and its arguments, run with no shell.")
    timeout_seconds: v.Seconds = Field(1800, description="The command is stopped, and fails, after this.")
    cwd: v.FolderPath = Field(".", description="The folder to run in, from the repository's root.")

    @model_validator(mode="after")
    def _has_one_command(self) -> Self:
        if (self.run is None) == (self.exec is None):
            raise ValueError("needs exactly one of `run` and `exec`")
        return self

    @property
    def argv(self) -> tuple[str, ...]:
        return ("sh", "-c", self.run) if self.run else self.exec or ()


class SetupStep(Runnable):
    """A command that runs before the items, and may leave files behind."""

    id: v.Id = Field(description="A name that no other step or item has.")
    paths: v.Some[v.Pattern] = Field((), description="The step runs only if a changed file matches.")


class Reports(Model):
    cucumber: tuple[v.Pattern, ...] = Field((), description="Cucumber Messages (NDJSON) files.")
    junit: tuple[v.Pattern, ...] = Field((), description="JUnit XML files.")


# Where features and steps usually are. `**/features/` would take in `src/features/`, which is often code.
_SCENARIO_FILES = (
    *("**/*.feature", "**/*.feature.md", "**/steps.*", "**/*.steps.*"),
    *("**/steps/", "**/step_definitions/", "**/step-definitions/", "**/test/", "**/tests/", "**/e2e/"),
)


class RedGreen(Model):
    tests: v.Some[v.Pattern] = Field((), description="Which changed files are tests. One test must fail.")
    scenarios: bool = Field(False, description="Each declared scenario that the change adds must fail.")

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not (self.tests or self.scenarios):
            raise ValueError("needs `tests`, `scenarios: true`, or both")
        return self

    @property
    def rule(self) -> Literal["tests", "scenarios", "both"]:
        return "tests" if not self.scenarios else "both" if self.tests else "scenarios"


class Service(Model):
    image: v.Text = Field(description="The service's image.")
    env: Mapping[v.Text, str] = Field({}, description="Its environment variables.")
    command: v.Argv | None = Field(None, description="Replaces the image's command.")
    healthcheck: v.Script | None = Field(None, description="A shell command that exits 0 once it is ready.")


class Container(Model):
    image: v.Text | None = Field(None, description="The image to run in.")
    dockerfile: v.FilePath | None = Field(
        None, description="A Dockerfile to build, read from the pinned commit."
    )
    network: Literal["none", "bridge"] = Field("none", description="`bridge` allows outside connections.")
    memory: v.Memory | None = Field(None, description="A memory limit, such as `512m` or `2g`.")
    cpus: float | None = Field(None, gt=0, le=1024, description="A limit on CPU cores, such as 1.5.")
    services: Mapping[v.Id, Service] = Field({}, description="Containers started beside it, by host name.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.image is None) == (self.dockerfile is None):
            raise ValueError("needs exactly one of `image` and `dockerfile`")
        return self


class BaseItem(Model):
    """The keys of every item. Each kind in `core.kinds` adds its own.

    Only `command` and `review` have theirs here, since runs, reviews and hosted runs read them too.
    """

    id: v.Id = Field(description="The item's name: lower-case words joined by hyphens.")
    kind: str
    hint: str | None = Field(None, description="Advice shown while the item is not satisfied.")
    paths: v.Some[v.Pattern] = Field((), description="The item applies only if a changed file matches.")
    except_paths: v.Some[v.Pattern] = Field((), description="Changed files that do not make the item apply.")
    phase: str | None = Field(None, description="A label. It changes nothing in the verdict.")
    except_authors: tuple[v.Login, ...] = Field((), description="Bots whose own commits skip this item.")

    @property
    def executors(self) -> tuple[str, ...]:
        """The providers that Closeout may start to carry out its cases."""
        return ()

    def is_walked_by(self, hosted: Collection[str]) -> bool:
        """Whether an App that can start those providers can carry out its cases."""
        return False

    def relies_on(self, command: "CommandItem") -> bool:
        """Whether it is judged from that command's runs. The command then applies wherever this item does."""
        return False


class CommandItem(Runnable, BaseItem):
    """A command that must exit 0 on the clean head commit."""

    kind: Literal["command"] = "command"
    parts: v.Some[v.Text] = Field((), description="Matrix legs or shards, each of which must pass.")
    file_command: v.FileCommand | None = Field(None, description="The command for a partial run of {files}.")
    case_command: v.CaseCommand | None = Field(None, description="The command for one {case} of {files}.")
    profile: Literal["unit", "integration", "e2e"] = Field("unit", description="The group it runs in.")
    requires: tuple[v.Url, ...] = Field((), description="URLs that must already answer.")
    reports: Reports = Field(Reports.model_construct(), description="Reports it writes.")
    captures: tuple[v.Pattern, ...] = Field((), description="Files it writes that are kept as proof.")
    red_green: RedGreen | None = Field(None, description="Changed tests must fail on the merge base.")
    container: Container | None = Field(None, description="Run in a fresh container.")
    scope: Literal["project", "worktree"] = Field(
        "project", description="`worktree` runs draft scripts that git ignores. It proves only `evidence`."
    )
    sources: v.Some[v.Pattern] = Field((), description="A draft's scripts. Absent: those its command names.")

    @model_validator(mode="after")
    def _fits_its_scope(self) -> Self:
        if self.scope == "worktree" and (self.container or self.red_green):
            raise ValueError(
                "cannot have `scope: worktree` with `container` or `redGreen`, which run commits"
            )
        if self.scope == "project" and self.sources:
            raise ValueError("can have `sources` only with `scope: worktree`")
        return self

    @model_validator(mode="after")
    def _reports_its_scenarios(self) -> Self:
        if self.red_green and self.red_green.scenarios and not self.reports.cucumber:
            raise ValueError(
                "`redGreen.scenarios` needs `reports.cucumber`, which tells each scenario's tags"
            )
        return self

    @property
    def red_tests(self) -> tuple[str, ...]:
        """The head's files that a red run lays over the merge base."""
        if self.red_green is None:
            return ()
        features = "features/" if self.cwd == "." else f"{self.cwd.rstrip('/')}/features/"
        return self.red_green.tests or (features, *_SCENARIO_FILES)


class ReviewItem(BaseItem):
    """A review of the head commit, by a person or an agent."""

    kind: Literal["review"] = "review"
    skill: v.FilePath | None = Field(
        None,
        description="The reviewer's instructions: a name in .agents/skills or .acpdash/skills, or a path.",
    )
    providers: v.Some[v.Id] = Field(
        ("human",), description=f"Who may review: {', '.join(PROVIDERS)}, or a provider from `agents`."
    )
    different_provider: bool = Field(False, description="The implementer's provider may not review.")
    fail_on: Severity = Field("P1", description="A finding this bad or worse fails the item. P0 is worst.")
    count: v.Count = Field(1, description="How many distinct reviewers are needed.")
    users: v.Some[v.Login] = Field((), description="Only these people, and `teams`, count.")
    teams: v.Some[v.Team] = Field((), description="Only members of these teams, and `users`, count.")
    code_owners: bool = Field(
        False, description="Each changed file needs an approval from one of its owners."
    )
    allow_contributors: bool = Field(True, description="Someone who wrote its commits counts as a reviewer.")
    carry_over: bool = Field(False, description="Keep an approval while the diff stays identical.")
    receipts: bool = Field(False, description="Accept findings submitted by someone other than the author.")
    when: v.When = Field("always", description="`always`, `on-failure`, or `sampled:N` for N percent.")
    reviewer: v.Argv | None = Field(
        None, description="A program that reads a JSON brief and prints findings."
    )
    parallel: bool = Field(False, description="Start the reviewer without waiting for the commands to pass.")
    different_session: bool = False
    different_model: bool = False
