"""What the App's jobs and requests share."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection

from closeout.adapters.containers import Engine
from closeout.adapters.database import queue, subscriptions
from closeout.adapters.database.connection import Database, LockLost
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import head_topic
from closeout.adapters.github import lookups
from closeout.adapters.github.app import App
from closeout.adapters.github.oidc import Issuer
from closeout.adapters.process.live_logs import LiveLogs
from closeout.adapters.reviewers.launch import Operator
from closeout.adapters.storage.blobs import Blobs
from closeout.workflows.github.repository import GatedRepository

INTERNAL_ERROR = "Closeout met an error of its own, which is in the App's log"


@dataclass(frozen=True, kw_only=True)
class HostedResources:
    """What the operator lets hosted runs use."""

    slots: int  # How many run at once; 0 when hosted runs are off.
    engine: Engine
    network: bool
    logs: LiveLogs
    reviewers: tuple[str, ...]  # By provider.
    operator: Operator
    wake: threading.Event = field(default_factory=threading.Event)  # Tells the pool to look at its queue.


@dataclass(frozen=True)
class Context:
    database: Database
    github: App
    issuer: Issuer
    blobs: Callable[[int], Blobs]  # By a repository's id.
    public_url: str
    host: HostedResources
    sweep_minutes: float  # 0 turns the sweep and redelivery off.
    retention_days: int  # 0 keeps every file.
    wake: threading.Event = field(default_factory=threading.Event)  # Tells the scheduler to look for work.
    stopping: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def lock(self, subject: Subject) -> Iterator[None]:
        try:
            with self.database.lock(subject.key):
                yield
        except LockLost:
            self.make_due(subject)  # Without the lock, this thread may have overwritten a newer verdict.
            raise

    def make_due(self, subject: Subject) -> None:
        with self.database.writing() as connection:
            queue.add(connection, subject, time.time())

    @contextmanager
    def repository(
        self, installed: InstalledRepository, on_append: Callable[[Connection], None] = lambda _: None
    ) -> Iterator[GatedRepository]:
        def pulls_at(head: str) -> list[int]:
            with self.database.reading() as connection:
                found = subscriptions.following(connection, head_topic(installed.id, head))
            return [subject.number for subject in found if subject.number]

        with self.github.client(installed.installation) as client:
            yield GatedRepository(
                github=self.github.remote(client, installed.id, installed.name),
                ledger=lambda name: LedgerRows(self.database, Subject(installed.id, name), on_append),
                blobs=self.blobs_of(installed),
                lock=lambda head: self.database.lock(head_topic(installed.id, head)),
                pulls_at=pulls_at,
                proof_url=lambda subject: f"{self.public_url}/{installed.name}/{subject}",
                server=self.public_url,
                hosting=self.host.slots > 0,
                hosted_reviewers=self.host.reviewers,
            )

    def blobs_of(self, installed: InstalledRepository) -> Blobs:
        """Each repository has its own store, so knowing a digest gives no access to another's file."""
        return self.blobs(installed.id)

    def look_up(self, name: str) -> InstalledRepository:
        """Asks GitHub for the repository. Raises Missing if the App is not installed there."""
        installation = self.github.installation_of(name)
        with self.github.client(installation) as client:
            found = lookups.repository(client, name)
        return InstalledRepository(found.id, installation, found.name, found.default_branch, found.private)
