"""What the App's API asks about its callers."""

import re
from datetime import datetime

from closeout.adapters.github.client import Client, Json, Missing
from closeout.core.model.errors import WrongUsage
from closeout.core.model.facts import Account, Permission
from closeout.core.model.values import Value
from closeout.core.model.wording import code


class RepositoryInfo(Value, frozen=True, kw_only=True):
    id: int
    name: str  # Its present `owner/name`.
    private: bool
    default_branch: str


class RunInfo(Value, frozen=True, kw_only=True):
    """A workflow run, at its newest attempt."""

    id: int
    attempt: int
    head_sha: str
    head_branch: str | None
    head_repository_id: int | None  # None once a fork is deleted.
    event: str
    path: str
    created_at: datetime
    started_at: datetime  # Of this attempt.
    completed: bool
    conclusion: str | None


def repository_path(name: str) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", name, re.ASCII):
        raise WrongUsage(f"{code(name)} is not a repository's `owner/name`")
    return f"/repos/{name}"


def rest_account(user: Json) -> Account | None:
    if not user:
        return None
    return Account(user["id"], user["login"].removesuffix("[bot]"), user["type"] == "Bot")


def user(client: Client) -> Account:
    """Whose token the client holds. Raises BadCredentials, or Denied if it is not a person's."""
    found = client.get("/user")
    return Account(found["id"], found["login"])


def own_permission(client: Client, name: str) -> Permission:
    """What the holder of the client's token may do in a repository, asked with that token."""
    try:
        rights = client.get(repository_path(name)).get("permissions") or {}
    except Missing:
        return "none"
    return "admin" if rights.get("admin") else "write" if rights.get("push") else "read"


def repository(client: Client, name: str) -> RepositoryInfo:
    return repository_info(client.get(repository_path(name)))


def repository_info(found: Json) -> RepositoryInfo:
    return RepositoryInfo(
        id=found["id"],
        name=found["full_name"],
        private=found["private"],
        default_branch=found["default_branch"],
    )


def workflow_run(client: Client, name: str, run: int) -> RunInfo:
    return run_info(client.get(f"{repository_path(name)}/actions/runs/{run}"))


def run_info(found: Json) -> RunInfo:
    return RunInfo(
        id=found["id"],
        attempt=found.get("run_attempt", 1),
        head_sha=found["head_sha"],
        head_branch=found["head_branch"],
        head_repository_id=(found.get("head_repository") or {}).get("id"),
        event=found["event"],
        path=found["path"].partition("@")[0],
        created_at=datetime.fromisoformat(found["created_at"]),
        started_at=datetime.fromisoformat(found.get("run_started_at") or found["created_at"]),
        completed=found["status"] == "completed",
        conclusion=found["conclusion"],
    )
