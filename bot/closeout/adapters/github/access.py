"""People's permissions and teams."""

import time
from dataclasses import dataclass, field
from urllib.parse import quote

from closeout.adapters.github.cache import MINUTES
from closeout.adapters.github.client import Denied, Missing
from closeout.adapters.github.remote import Remote
from closeout.core.model.facts import Account, Permission

_PERMISSIONS: dict[str, Permission] = {"admin": "admin", "write": "write", "read": "read"}


@dataclass(frozen=True)
class Access:
    """Looks up permissions and teams for one evaluation. `fresh` ignores answers cached before it began."""

    remote: Remote
    began: float = field(default_factory=time.monotonic)

    def permission(self, account: Account, fresh: bool) -> Permission:
        def load() -> Permission:
            login = quote(f"{account.login}[bot]" if account.bot else account.login)
            try:
                found = self.remote.client.get(self.remote.path(f"collaborators/{login}/permission"))
            except Missing:
                return "none"
            # A login that was given up can be taken by somebody else.
            same = (found["user"] or {}).get("id") == account.id
            return _PERMISSIONS.get(found["permission"], "none") if same else "none"

        key = ("permission", account.id, account.login)
        return self.remote.cached(key, load, self._max_age(fresh))

    def may_write(self, login: str, fresh: bool) -> bool:
        """For somebody who is known only by name."""

        def load() -> bool:
            try:
                found = self.remote.client.get(self.remote.path(f"collaborators/{quote(login)}/permission"))
            except Missing:
                return False
            return found["permission"] in ("admin", "write")

        return self.remote.cached(("may write", login), load, self._max_age(fresh))

    def members(self, team: str, fresh: bool) -> tuple[int, ...] | None:
        members = self.team(team, fresh)
        return None if members is None else tuple(members)

    def team(self, team: str, fresh: bool) -> dict[int, str] | None:
        """The logins in the team `org/slug`, or the repository owner's `slug`, by id. None if unreadable."""
        organisation, _, slug = team.rpartition("/")
        path = f"/orgs/{organisation or self.remote.name.partition('/')[0]}/teams/{slug}/members"

        def load() -> dict[int, str] | None:
            try:
                return {member["id"]: member["login"] for member in self.remote.client.pages(path)}
            except (Missing, Denied):
                return None

        return self.remote.cached(path, load, self._max_age(fresh))

    def _max_age(self, fresh: bool) -> float:
        return time.monotonic() - self.began if fresh else MINUTES
