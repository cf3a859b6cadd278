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


@dataclass(frozen=True, kw_only=True)
class HostedResources:
    """What the operator lets hosted runs use."""

    slots: int  # How many run at once. None do while they are off.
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
            # What this thread published may have landed after a newer verdict, so it is looked at again.
            with self.database.writing() as connection:
                queue.add(connection, subject, time.time())
            raise

    @contextmanager
    def repository(
        self, known: InstalledRepository, on_append: Callable[[Connection], None] = lambda _: None
    ) -> Iterator[GatedRepository]:
        def pulls_at(head: str) -> list[int]:
            with self.database.reading() as connection:
                found = subscriptions.following(connection, head_topic(known.id, head))
            return [subject.number for subject in found if subject.number]

        with self.github.client(known.installation) as client:
            yield GatedRepository(
                github=self.github.remote(client, known.id, known.name),
                ledger=lambda name: LedgerRows(self.database, Subject(known.id, name), on_append),
                blobs=self.blobs_of(known),
                lock=lambda head: self.database.lock(head_topic(known.id, head)),
                pulls_at=pulls_at,
                proof_url=lambda subject: f"{self.public_url}/{known.name}/{subject}",
                server=self.public_url,
                hosting=self.host.slots > 0,
                hosted_reviewers=self.host.reviewers,
            )

    def blobs_of(self, known: InstalledRepository) -> Blobs:
        """Apart, so that knowing a digest gives no use of another repository's file."""
        return self.blobs(known.id)

    def look_up(self, name: str) -> InstalledRepository:
        """As GitHub has it now. Raises Missing if the App is not installed there."""
        installation = self.github.installation_of(name)
        with self.github.client(installation) as client:
            found = lookups.repository(client, name)
        return InstalledRepository(found.id, installation, found.name, found.default_branch, found.private)
