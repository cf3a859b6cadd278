"""Commands that run in the background, while the client makes other calls."""

import logging
import re
from dataclasses import replace
from threading import Event, Lock, Thread

from closeout.adapters.git.repository import Repository
from closeout.adapters.process.environment import Environment
from closeout.core.model.errors import Refused
from closeout.core.model.records import RunRecord
from closeout.core.model.wording import code
from closeout.workflows.run.commands import checkout_environment, run
from closeout.workflows.run.session import Recorded, new_id
from closeout.workflows.run.sinks import Plan, RunSink
from closeout.workflows.run.tasks import Selection

TAIL_BYTES = 8000
_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class BackgroundCommand:
    """One `start_command`: setup, then each part of an item, or else one ordinary command."""

    def __init__(self, selection: Selection) -> None:
        self.id = new_id()  # The id of the first requested run, handed out before setup starts.
        first = (selection.items or selection.setup[-1:])[:1]
        named = [replace(task, id=self.id) if task in first else task for task in selection.tasks]
        self.selection = replace(selection, tasks=named)
        self.runs: tuple[RunRecord, ...] = ()
        self.recorded: Recorded | None = None  # None until it has ended.
        self.begun = Event()  # A run has been admitted, or none will be.
        self._tail = b""
        self._kept: bytes | None = None

    def started(self, record: RunRecord) -> None:
        self.runs = (*self.runs, record)
        self._tail = b""
        self.begun.set()

    def output(self, piece: bytes) -> None:
        self._tail = (self._tail + piece)[-TAIL_BYTES:]

    def finished(self, record: RunRecord) -> None:
        self.runs = (*(other for other in self.runs if other.id != record.id), record)
        if record.state != "passed" and self._kept is None:
            self._kept = self._tail

    @property
    def log_tail(self) -> str:
        """The end of the log of the first run that did not pass, or else of the latest run."""
        tail = self._tail if self._kept is None else self._kept
        return _ESCAPE_CODE.sub("", tail.decode(errors="replace"))

    def clashes_with(self, other: "BackgroundCommand") -> bool:
        """Whether they cannot overlap: setup changes shared files, and an item's runs share their reports."""
        mine, theirs = self.selection.tasks, other.selection.tasks
        shared = {task.item for task in mine} & {task.item for task in theirs}
        return bool(shared - {None}) or any(task.kind == "setup" for task in (*mine, *theirs))


class Jobs:
    def __init__(self, repository: Repository, environment: Environment, cancelled: Event) -> None:
        self._repository, self._environment, self._cancelled = repository, environment, cancelled
        self._threads: dict[BackgroundCommand, Thread] = {}
        self._lock = Lock()

    def start(self, sink: RunSink, plan: Plan, selection: Selection, submit: bool) -> BackgroundCommand:
        """Returns once its first run is admitted. Raises Refused if none is."""
        job = BackgroundCommand(selection)
        with self._lock:
            if other := next((o for o in self._threads if o.recorded is None and job.clashes_with(o)), None):
                raise Refused(f"{code(other.id)} is still running; wait for it with `get_command`")
            thread = Thread(target=self._work, args=(job, sink, plan, submit), daemon=False)
            self._threads[job] = thread
            thread.start()
        job.begun.wait()
        if job.recorded and not job.runs:
            raise Refused(*job.recorded.refusals or ["nothing was run"])
        return job

    def find(self, id: str) -> BackgroundCommand | None:
        return next((job for job in self._begun() if id in (job.id, *(run.id for run in job.runs))), None)

    def running(self) -> list[str]:
        return [job.id for job in self._begun() if job.recorded is None]

    def end(self) -> None:
        """Ends what is running, and waits until it is recorded as cancelled."""
        self._cancelled.set()
        with self._lock:
            for thread in self._threads.values():
                thread.join()

    def _begun(self) -> list[BackgroundCommand]:
        with self._lock:
            return [job for job in self._threads if job.runs]

    def _work(self, job: BackgroundCommand, sink: RunSink, plan: Plan, submit: bool) -> None:
        try:
            with checkout_environment(self._repository, self._environment, job, self._cancelled) as env:
                job.recorded = run(env, sink, plan, job.selection, submit=submit)
        except Exception as error:  # The client must hear that it ended, whatever the cause.
            logging.getLogger(__name__).exception("A command could not be recorded")
            job.recorded = Recorded((), [f"the command could not be recorded: {error}"], False)
        finally:
            job.begun.set()
