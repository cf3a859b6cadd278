"""What a repository requires of a pull request. The descriptions become the editors' schema."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from closeout.core.model import policy_values as v
from closeout.core.model.items import BaseItem, CommandItem, Model, ReviewItem, SetupStep, Severity

POLICY_PATHS = (".acpdash/closeout.yaml", ".agents/closeout.yaml")
ANY_PROVIDER = "any"

Medium = Literal["image", "video", "markdown", "html", "file", "link"]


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
    """Keys of a settings file, or all of a file but its versions. The rest may change with no approval."""

    path: v.Pattern = Field(
        description="The file, or a pattern. Its ending gives its format; JSON by default."
    )
    keys: v.Some[v.Text] = Field(
        (), description="Keys such as `scripts`, or `tool.pytest` for a nested one. `!` leaves one out."
    )
    except_versions: bool = Field(False, description="A change to version numbers alone needs no approval.")

    @property
    def compared(self) -> tuple[str, ...]:
        """Equal for two entries only if they read the same values. No key is empty."""
        return (*self.keys, "") if self.except_versions else self.keys

    @model_validator(mode="after")
    def _protects_something(self) -> Self:
        if all(key[0] == "!" for key in self.keys) and (self.keys or not self.except_versions):
            raise ValueError("needs `keys` to protect, or else `exceptVersions`")
        return self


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
