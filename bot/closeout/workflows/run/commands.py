"""Running commands from a checkout, and recording them at a sink."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from closeout.adapters.git.local_state import LocalState, Running
from closeout.adapters.git.repository import Repository
from closeout.adapters.git.worktree import Leftovers, differences
from closeout.adapters.process.environment import Environment
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.tasks import Task
from closeout.workflows.run.checkout import CheckoutRunner, RunEnvironment
from closeout.workflows.run.own_files import ignoring_leftovers, refuse_tracked
from closeout.workflows.run.session import Progress, Recorded, RunSession
from closeout.workflows.run.sinks import Plan, RunSink
from closeout.workflows.run.tasks import Selection


@contextmanager
def checkout_environment(
    repository: Repository, environment: Environment, progress: Progress, cancelled: Event
) -> Iterator[RunEnvironment]:
    state = LocalState(repository)
    leftovers = Leftovers(repository.root, state.leftovers)
    yield RunEnvironment(repository, environment, progress, cancelled, state.blobs, state.running, leftovers)


@contextmanager
def trial_environment(
    repository: Repository, environment: Environment, progress: Progress, cancelled: Event
) -> Iterator[RunEnvironment]:
    """An environment for trying a draft policy: uncommitted changes are allowed, and nothing is stored."""
    found = differences(repository)
    with TemporaryDirectory(prefix="closeout-") as scratch:
        kept = BlobFolder(Path(scratch)), Running(Path(scratch)), Leftovers(repository.root, None)
        tolerated = found.changed | found.untracked
        yield RunEnvironment(repository, environment, progress, cancelled, *kept, tolerated, trial=True)


def run(
    env: RunEnvironment, sink: RunSink, plan: Plan, selection: Selection, submit: bool = True
) -> Recorded:
    secrets = env.process.secrets
    session = RunSession(sink, plan, env.blobs, env.progress, env.cancelled, secrets, env.running, submit)
    runner = CheckoutRunner(env, session, selection.setup)

    def record(task: Task) -> None:
        refuse_tracked(env.repository, task)
        runner.record(task)

    with ignoring_leftovers(env.repository, plan.pinned.policy, session.runs):
        return session.work_through(selection, record)
