"""How a branch and the App are set up on GitHub."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from closeout.adapters.github.client import Client, Denied, Json
from closeout.adapters.github.lookups import repository_path


class Required(NamedTuple):
    name: str
    app: int | None  # The only App whose result counts.


class BranchRules(NamedTuple):
    tip: str
    required: Sequence[Required]
    merge_queue: bool


class AppPermissions(NamedTuple):
    """What an App asks for, or what an installation has accepted."""

    id: int
    permissions: Mapping[str, str]
    events: Sequence[str]
    suspended: bool


def branch_rules(client: Client, repository: str, branch: str) -> BranchRules:
    """Rulesets and classic protection together. Read access is enough for both."""
    place, name = repository_path(repository), quote(branch)
    found = client.get(f"{place}/branches/{name}")
    classic = (found.get("protection") or {}).get("required_status_checks") or {}
    checks = classic.get("checks") or [{"context": context} for context in classic.get("contexts") or ()]
    required = [] if classic.get("enforcement_level") == "off" else [_required(c, "app_id") for c in checks]
    try:
        rules = list(client.pages(f"{place}/rules/branches/{name}"))
    except Denied as error:
        if "Upgrade to GitHub" not in str(error):  # On this plan, a private repository has no rulesets.
            raise
        rules = []
    for rule in rules:
        checks = (rule.get("parameters") or {}).get("required_status_checks", ())
        required += [_required(check, "integration_id") for check in checks]
    return BranchRules(found["commit"]["sha"], required, any(rule["type"] == "merge_queue" for rule in rules))


def registration(client: Client) -> AppPermissions:
    return _grant(client.get("/app"))


def installation(client: Client, repository: str) -> AppPermissions:
    """Raises Missing if the App is not installed there."""
    return _grant(client.get(f"{repository_path(repository)}/installation"))


def _required(check: Json, key: str) -> Required:
    app = check.get(key) or 0
    return Required(check["context"], app if app > 0 else None)  # -1 also stands for any source.


def _grant(found: Json) -> AppPermissions:
    return AppPermissions(found["id"], found["permissions"], found["events"], bool(found.get("suspended_at")))
