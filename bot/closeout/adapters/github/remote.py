"""One repository on GitHub, as one job sees it."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from closeout.adapters.github.cache import Cache
from closeout.adapters.github.client import Client, Json, Missing
from closeout.adapters.github.pace import Write
from closeout.core.model.facts import Account
from closeout.core.model.policy import Import
from closeout.core.model.values import Value
from closeout.core.model.wording import code

T = TypeVar("T")


class OwnAccount(Value, frozen=True):
    """Who Closeout is on GitHub. An App publishes check runs; a workflow, with no `app_id`, statuses."""

    slug: str
    app_id: int | None = None

    def wrote(self, author: Account | None) -> bool:
        """A bot's login is its App's slug, which no other bot can take."""
        return author is not None and author.bot and author.login == self.slug


ACTIONS = OwnAccount("github-actions")


@dataclass
class Remote:
    client: Client
    id: int
    name: str  # `owner/name`. Each query brings it up to date, so that a rename costs no redirects.
    identity: OwnAccount
    cache: Cache = field(default_factory=Cache)
    gate_workflow: str | None = None  # The gate workflow's path, where it is not the usual one.
    may_write: Callable[[Write], bool] = lambda _: True  # Asked before each write of a verdict, to pace them.
    required_policy: Import | None = None  # What the App's operator requires of this repository.
    policy_client: Client | None = None  # Reads other repositories' policies, where `client` may not.
    for_this_job: Cache = field(default_factory=Cache)  # What must not change within a job, nor outlive it.

    def path(self, rest: str) -> str:
        return f"/repos/{self.name}/{rest}"

    def query(self, text: str, optional: str | None = None, **variables: Json) -> Json:
        """The `repository` of a query that `queries.of_repository` made."""
        owner, name = self.name.split("/")
        found = self.client.query(text, {"owner": owner, "name": name, **variables}, optional)["repository"]
        if found["databaseId"] != self.id:
            raise Missing(f"{code(self.name)} is now the name of another repository")
        self.name = found["nameWithOwner"]
        return found

    def cached(self, key: Hashable, load: Callable[[], T], max_age: float = math.inf) -> T:
        return self.cache.get((self.id, key), load, max_age)
