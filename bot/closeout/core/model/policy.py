"""What a repository requires of a pull request. The descriptions become the editors' schema."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator
from pydantic.alias_generators import to_camel

from closeout.core.model import policy_values as v
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.imports import PinnedImport
from closeout.core.model.values import Value, digest

POLICY_PATHS = (".acpdash/closeout.yaml", ".agents/closeout.yaml")
PROVIDERS = ("codex", "claude", "copilot", "cursor", "devin", "coderabbit", "human")
ANY_PROVIDER = "any"
# Attributes of `ReviewItem` that only the open format can set, by their key.
OPEN_FORMAT_KEYS = {"differentSession": "different_session", "differentModel": "different_model"}
NO_POLICY_DIGEST = digest({})

Severity = Literal["P0", "P1", "P2", "P3"]
Medium = Literal["image", "video", "markdown", "html", "file", "link"]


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


class Retry(Model):
    max_failed_attempts_per_item: v.Count | None = Field(
        None, description="Failed runs of an item before a maintainer must give feedback. Absent: no limit."
    )
    max_failed_review_attempts: v.Count | None = Field(
        None, description="Failed reviews of an item before a maintainer must give feedback."
    )
    scope: Literal["task", "candidate"] = Field(
        "task", description="Count failures over the pull request (`task`) or for each head (`candidate`)."
    )


class Maintainers(Model):
    allow_author: bool = Field(False, description="The author may act as a maintainer.")
    users: v.Some[v.Login] = Field((), description="Only these writers, and `teams`, are maintainers.")
    teams: v.Some[v.Team] = Field(
        (), description="Only writers in these teams, and `users`, are maintainers."
    )


class AgentAccounts(Model):
    """GitHub accounts of a coding agent, added to the built-in ones."""

    provider: v.Id = Field(description="A built-in provider or a new name.")
    authors: tuple[v.AccountId, ...] = Field((), description="Numeric ids of accounts that write code.")
    reviewers: tuple[v.AccountId, ...] = Field((), description="Numeric ids of accounts that review.")
    clean: v.Some[v.Mark] = Field((), description="Texts, any of which shows that its review is clean.")
    findings: Mapping[Severity, v.Some[v.Mark]] = Field(
        {}, description="Texts that mark a finding, by severity."
    )

    @model_validator(mode="after")
    def _is_not_reserved(self) -> Self:
        if self.provider in (ANY_PROVIDER, "human"):
            raise ValueError(f"cannot name its provider `{self.provider}`, which is reserved")
        return self


class ProtectedKeys(Model):
    """Keys of a settings file. The rest of it may change with no approval."""

    path: v.Pattern = Field(
        description="The file, or a pattern. Its ending gives its format; JSON by default."
    )
    keys: v.Some[v.Text] = Field(description="Keys such as `scripts`, or `tool.pytest` for a nested one.")


Protected = Annotated[
    Annotated[v.Pattern, Tag("[pattern]")] | Annotated[ProtectedKeys, Tag("[keys]")],
    Discriminator(lambda entry: "[keys]" if isinstance(entry, dict | ProtectedKeys) else "[pattern]"),
]


class Import(Model):
    path: v.FilePath = Field(description="A file of items, from the repository's root.")
    as_: v.Id = Field(alias="as", description="The prefix of its ids: `quality` gives `quality/lint`.")
    repository: v.RepositoryName | None = Field(
        None, description="Another repository that has it: `owner/name`."
    )
    ref: v.Ref | None = Field(None, description="Its branch, tag or commit. Absent: its default branch.")

    @model_validator(mode="after")
    def _ref_has_a_repository(self) -> Self:
        if self.ref and not self.repository:
            raise ValueError("needs `repository` to go with `ref`")
        return self


class Policy(Model):
    """What Closeout requires of a pull request."""

    version: Annotated[Literal[1], BeforeValidator(lambda text: 1 if text == "1" else text)] = Field(
        1, description="The version of this format."
    )
    mode: Literal["enforce", "observe"] = Field("enforce", description="`observe` reports and never blocks.")
    pin: Literal["revision", "latest"] = Field(
        "revision", description="Hold the policy for each issue revision, or follow the base branch."
    )
    revisions: Literal["carry", "strict"] = Field(
        "carry", description="With `strict`, a revised issue makes all proof stale."
    )
    retry: Retry = Field(Retry.model_construct(), description="The limit on failed runs.")
    trust: v.Some[Literal["host", "actions", "local"]] = Field(
        ("host", "actions"), description="Whose records of a run count on GitHub."
    )
    maintainers: Maintainers = Field(
        Maintainers.model_construct(), description="Who may approve and give feedback."
    )
    agents: tuple[AgentAccounts, ...] = Field((), description="More accounts of coding agents.")
    protect: tuple[Protected, ...] = Field(
        (), description="More files, or keys of files, whose change a maintainer must approve."
    )
    ignore: tuple[v.Pattern, ...] = Field((), description="Untracked files that do not make a run dirty.")
    imports: tuple[Import, ...] = Field((), description="Other files whose items are required too.")
    setup: tuple[SetupStep, ...] = Field((), description="Commands that run first, in order.")
    items: tuple[BaseItem, ...] = ()  # `formats.policy.document.PolicyFile` reads each as its kind.

    @property
    def commands(self) -> list[CommandItem]:
        return [item for item in self.items if isinstance(item, CommandItem) and item.scope == "project"]

    @property
    def drafts(self) -> list[CommandItem]:
        return [item for item in self.items if isinstance(item, CommandItem) and item.scope == "worktree"]

    @property
    def reviews(self) -> list[ReviewItem]:
        return [item for item in self.items if isinstance(item, ReviewItem)]

    @property
    def has_reviewers(self) -> bool:
        """Whether an item names a review or a browser check that Closeout could start."""
        reviews = any(item.skill or item.reviewer for item in self.reviews)
        return reviews or any(item.executors for item in self.items)


class Problem(Value, frozen=True):
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class LoadedPolicy:
    """A repository's policy with its imports merged in, or why it has none. The default is "no policy"."""

    path: str | None = None
    policy: Policy | None = None
    """None when absent or invalid; `errors` tells the two apart."""
    errors: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    digest: str = NO_POLICY_DIGEST
    files: tuple[str, ...] = ()
    """Patterns for the imports, skills and Dockerfiles that it names, whether or not they exist."""
    item_digests: Mapping[str, str] = field(default_factory=dict)
    """By the id of an item or setup step."""
    item_files: Mapping[str, str] = field(default_factory=dict)
    """The path of each item's pinned file, such as a skill, by item id."""
    item_cases: Mapping[str, tuple[BrowserCase, ...]] = field(default_factory=dict)
    """The cases in each browser item's files, by item id."""
    imports: tuple[PinnedImport, ...] = ()
    """The other repositories that it was read from."""
    item_imports: Mapping[str, PinnedImport] = field(default_factory=dict)
    """By item id, where its pinned file is, if that is one of those."""
    lacks_access: bool = False
    """Whether another repository could not be read, so that the policy itself may be fine."""
    absent_files: Mapping[str, Problem] = field(default_factory=dict)
    """The warning for each item whose pinned file does not exist, by item id."""
    ignored: str | None = None
    """The other policy file, if the repository has both."""
    without_folders: "LoadedPolicy | None" = None
    """The same policy with digests that cover only the `SKILL.md` of each skill, if a folder holds more."""
    older_digests: bool = False
    """Whether this is another policy's `without_folders`."""

    def known_as(self, *digests: str) -> "LoadedPolicy":
        """This policy under the digests of an older pin, if one of `digests` is such a pin's.

        The first release left the rest of a skill's folder out. Its pins and reviews must keep counting.
        """
        older = self.without_folders
        return older if older and older.digest in digests else self
