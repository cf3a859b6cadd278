"""Signed webhooks, sent in order by one thread."""

import hmac
import json
import queue
import threading
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from tests.standin import payloads, shapes
from tests.standin.model.base import iso

OWNER_ONLY = ("requested", "rerequested", "requested_action")


@dataclass(eq=False)
class Event:
    name: str
    payload: dict = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def action(self):
        return self.payload.get("action")

    @cached_property
    def body(self):
        return json.dumps(self.payload, ensure_ascii=False).encode()


@dataclass
class Delivery:
    id: int
    event: Event
    status: int  # 0 when nothing answered
    redelivery: bool
    at: datetime


class Webhooks:
    secret = "standin-webhook-secret"

    def __init__(self, github):
        self.github = github
        self._queue = queue.Queue()
        threading.Thread(target=self._work, daemon=True).start()

    def reset(self):
        self.url = None
        self.wait()
        self.events, self.deliveries, self.held = [], [], []
        self._tried = set()  # The identity of each event that has a delivery.
        self._fresh = []
        self._holding = False

    def stop(self):
        self.url = None
        self._queue.put(None)

    def last(self, name, action=None):
        """The newest such event, whether or not it was sent. Its `body` makes a workflow's event file."""
        return [event for event in self.events if event.name == name and action in (None, event.action)][-1]

    def hold(self):
        """Keep new events in `held`, until `release` or `drop`."""
        self._holding = True

    def release(self, *, reverse=False, double=False):
        events = self._take_held()
        self.send(*(events[::-1] if reverse else events) * (2 if double else 1))

    def drop(self):
        """Lose the held events. GitHub lists them as failed deliveries."""
        for event in self._take_held():
            self._record(event, 0)

    @contextmanager
    def dropped(self):
        self.hold()
        try:
            yield
        finally:
            self.drop()

    def send(self, *events):
        for event in events:
            self.enqueue(event)
        self.wait()

    def wait(self):
        """Until every event so far has been answered."""
        self._queue.join()

    def headers(self, event, secret=None):
        signature = hmac.new((secret or self.secret).encode(), event.body, "sha256").hexdigest()
        return {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/standin",
            "X-GitHub-Delivery": event.guid,
            "X-GitHub-Event": event.name,
            "X-GitHub-Hook-ID": "1",
            "X-GitHub-Hook-Installation-Target-ID": str(self.github.app.id),
            "X-GitHub-Hook-Installation-Target-Type": "integration",
            "X-Hub-Signature-256": f"sha256={signature}",
        }

    def emit(self, repository, name, action, sender, parts):
        payload = (
            ({"action": action} if action else {}) | parts | {"repository": repository, "sender": sender}
        )
        if installation := repository.installation:
            payload["installation"] = {"id": installation.id, "node_id": installation.node_id}
        ours = True
        if name in ("check_run", "check_suite") and action in OWNER_ONLY:
            ours = (parts.get("check_suite") or parts["check_run"].suite).app is self.github.app
        self._add(name, payload, to_app=ours and installation and not installation.suspended_at)

    def installation(self, installation, action, repository=None):
        listed = [
            {"id": r.id, "node_id": r.node_id, "name": r.name, "full_name": r.full_name, "private": r.private}
            for r in ([repository] if repository else installation.repositories)
        ]
        payload = {"action": action, "installation": installation, "sender": installation.account}
        if repository:
            payload |= {
                "repository_selection": "selected",
                "repositories_added": [],
                "repositories_removed": [],
            }
            self._add("installation_repositories", payload | {f"repositories_{action}": listed})
        else:
            self._add("installation", payload | {"repositories": listed})

    def push(self, repository, branch, before, after, forced, by):
        git, created = repository.git, not before.strip("0")
        shas = [after] if created else git.between(before, after)
        parts = {"ref": f"refs/heads/{branch}", "before": before, "after": after, "base_ref": None}
        parts |= {"created": created, "deleted": False, "forced": forced, "pusher": {"name": by.login}}
        parts["commits"] = [payloads.pushed(git, sha) for sha in shas[-2048:]]
        self.emit(repository, "push", None, by, parts | {"head_commit": payloads.pushed(git, after)})

    def status(self, status):
        repository = status.repository
        parts = {
            name: getattr(status, name)
            for name in ("id", "sha", "context", "state", "description", "target_url")
        }
        parts |= {"name": repository.full_name, "commit": shapes.commit(repository, status.sha)}
        parts |= {"created_at": iso(status.created_at), "updated_at": iso(status.updated_at)}
        branches = [
            {"name": n, "commit": {"sha": sha}} for n, sha in repository.branches.items() if sha == status.sha
        ]
        self.emit(repository, "status", None, status.creator, parts | {"branches": branches})

    def _add(self, name, parts, to_app=True):
        event = Event(name, {key: payloads.render(key, part) for key, part in parts.items()})
        self.events.append(event)
        if to_app:
            self._fresh.append(event)

    def dispatch(self):
        """Send on the events of an action that has ended."""
        events, self._fresh = self._fresh, []
        for event in events:
            (self.held.append if self._holding else self.enqueue)(event)

    def enqueue(self, event):
        if self.url:
            self._queue.put((self.url, event))

    def _take_held(self):
        with self.github.lock:
            events, self.held, self._holding = self.held, [], False
        return events

    def _work(self):
        while job := self._queue.get():
            try:
                self._record(job[1], self._post(*job))
            finally:
                self._queue.task_done()
        self._queue.task_done()

    def _post(self, url, event):
        address = urlsplit(url)
        try:
            with closing(HTTPConnection(address.netloc, timeout=10)) as connection:
                connection.request("POST", address.path, event.body, self.headers(event))
                response = connection.getresponse()
                response.read()
                return response.status
        except (OSError, HTTPException):
            return 0

    def _record(self, event, status):
        again = id(event) in self._tried
        self._tried.add(id(event))
        self.deliveries.append(
            Delivery(2**53 + len(self.deliveries) + 1, event, status, again, datetime.now(UTC))
        )
