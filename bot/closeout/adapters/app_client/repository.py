"""A client of the App's operations on a whole repository."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from closeout.adapters.app_client.server import check_address, check_repository, request
from closeout.core.audit.report import Audit
from closeout.formats.api.bodies import decode
from closeout.formats.api.signed import SignedAcceptance


@dataclass(frozen=True)
class RepositoryServer:
    url: str
    token: Callable[[], str | None]
    repository: str

    def __post_init__(self) -> None:
        check_address(self.url)
        check_repository(self.repository)

    def audit(self, since: datetime | None) -> Audit:
        answer = self._get("audit", {"since": since.isoformat()} if since else None)
        return decode(answer, Audit, f"the audit from {self.url}")

    def acceptance(self, target: int | str) -> SignedAcceptance:
        """Of a pull request's head by its number, or of a commit."""
        path = f"pulls/{target}" if isinstance(target, int) else f"commits/{target}"
        return decode(self._get(f"{path}/acceptance"), SignedAcceptance, f"the envelope from {self.url}")

    def _get(self, path: str, query: Mapping[str, str] | None = None) -> bytes:
        url = f"{self.url.rstrip('/')}/api/v1/repos/{self.repository}/{path}"
        return request("GET", url, self.token(), query=query)
