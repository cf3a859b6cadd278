"""A client of the App's hosted runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from closeout.adapters.app_client.server import Server
from closeout.formats.api.bodies import decode
from closeout.formats.api.hosted import HostedProgress, HostedRuns, NewHostedRuns


@dataclass(frozen=True)
class HostingServer(Server):
    def start(self, items: Sequence[str] = ()) -> HostedRuns:
        answer = self._call("POST", "hosted-runs", msgspec.json.encode(NewHostedRuns(items=tuple(items))))
        return decode(answer, HostedRuns, f"the runs from {self.url}")

    def progress(self, id: str, offset: int = 0) -> HostedProgress:
        answer = self._call("GET", f"hosted-runs/{id}?offset={offset}")
        return decode(answer, HostedProgress, f"the run from {self.url}")
