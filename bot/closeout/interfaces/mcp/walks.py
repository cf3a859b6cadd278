"""Browser items that are walked in the background, while the client makes other calls."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock, Thread

from closeout.core.model.errors import CloseoutError, Refused
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.wording import code, count
from closeout.interfaces.mcp.advice import ToolResult
from closeout.interfaces.mcp.jobs import TAIL_BYTES
from closeout.views.walks import walk_row
from closeout.workflows.browser.local import LocalWalks
from closeout.workflows.run.session import Output, new_id


@dataclass
class BackgroundWalk:
    id: str = field(default_factory=new_id)
    records: list[ReviewRecord] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    has_ended: bool = False
    tail: bytes = b""

    def output(self, piece: bytes) -> None:
        self.tail = (self.tail + piece)[-TAIL_BYTES:]

    def describe(self) -> ToolResult:
        """In the shape that `get_command` gives a command."""
        has_ended = self.has_ended  # Read first: once it is set, the rest no longer changes.
        rows = [walk_row(record) for record in self.records]
        worst = min(rows, key=lambda row: (row["state"] != "failed", row["state"] == "passed"), default=None)
        state: object = "passed"
        summary: object = f"{count(len(rows), 'case')} passed"
        if not has_ended:
            state = summary = "running"
        elif worst and worst["state"] != "passed":
            state, summary = worst["state"], worst["summary"]
        elif self.errors or not rows:
            state, summary = "refused", "; ".join(self.errors) or "no case waits to be walked"
        tail = self.tail.decode(errors="replace")
        return {"state": state, "summary": summary, "runs": rows, "errors": self.errors, "logTail": tail}


@dataclass
class Walks:
    open: Callable[[Output], LocalWalks]
    _jobs: dict[str, BackgroundWalk] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    def start(self, item: str) -> str:
        """One at a time, since items may share a port. The process waits for it to stop its site."""
        job = BackgroundWalk()
        walks = self.open(job.output)
        with self._lock:
            if running := self.running():
                raise Refused(f"{code(running[0])} is still running; wait for it with `get_command`")
            self._jobs[job.id] = job
        Thread(target=_work, args=(job, walks, item), daemon=False).start()
        return job.id

    def find(self, id: str) -> BackgroundWalk | None:
        return self._jobs.get(id)

    def running(self) -> list[str]:
        return [job.id for job in list(self._jobs.values()) if not job.has_ended]


def _work(job: BackgroundWalk, walks: LocalWalks, item: str) -> None:
    try:
        for record in walks.walk(item):
            job.records.append(record)
    except CloseoutError as error:
        job.errors.append(str(error))
    except Exception as error:  # The client must hear that it ended, whatever the cause.
        logging.getLogger(__name__).exception("A browser item could not be walked")
        job.errors.append(f"the item could not be walked: {error}")
    finally:
        job.has_ended = True
