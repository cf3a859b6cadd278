"""What the last evaluation of a subject found, so that an event is routed without asking GitHub."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from closeout.adapters.database import bulk
from closeout.adapters.database.subjects import Subject, bound_rows
from closeout.adapters.database.tables import topics, watches
from closeout.core.model.audit import Standing
from closeout.core.model.values import Value
from closeout.core.model.verdict import Verdict

_SAME = (topics.c.repository == watches.c.repository) & (topics.c.subject == watches.c.subject)
_FOLLOWED = exists().where(_SAME)  # Only an open subject follows topics.
OPEN = _FOLLOWED | watches.c.verdict.is_(None)  # Before its first verdict, a subject follows none yet.
_ALL = select(watches.c.repository, watches.c.subject, watches.c.watch)
_FIND = select(watches.c.watch).where(bound_rows(watches))
_FIND_ALL = """WITH wanted (repository, subject) AS (VALUES {rows})
    SELECT repository, subject, watch FROM wanted JOIN watches USING (repository, subject)"""
_AMEND = update(watches).where(bound_rows(watches))
_PUT_ALL = """INSERT INTO watches (repository, subject, watch) VALUES {rows}
    ON CONFLICT (repository, subject) DO UPDATE SET watch = excluded.watch"""
_TOPICS = select(topics.c.topic).where(bound_rows(topics))
_FOLLOWING = _ALL.join(topics, _SAME).where(topics.c.topic == bindparam("topic"))


class About(Value, frozen=True, kw_only=True):
    """What a page says of a pull request, and whom it concerns. Logins are in lower case."""

    title: str = ""
    author: str = ""
    requesters: tuple[str, ...] = ()
    allow_author: bool = False
    only: tuple[str, ...] = ()  # The policy's maintainers, where it names every one.


class Subscription(Value, frozen=True, kw_only=True):
    """The events that could change a subject's verdict. The defaults heed every event."""

    head: str
    base: str
    open: bool = True
    accepted: bool = True
    held_back: bool = False  # Only another pull request with this head keeps it from being accepted.
    heeds_checks: bool = True
    heeds_workflows: bool = True  # If not, only their ends, which may bring bundles.
    stalled: bool = True  # CI or a run waits for a person, and a workflow that starts shows that they acted.
    restartable: frozenset[str] | None = None  # The checks whose start would show that. None for any.
    awaits_runs: bool = True  # An item lacks a run, which the end of any workflow may bring.
    awaited: frozenset[str] = frozenset()  # Names of pending checks. CI cannot pass until all have ended.
    settles_at: float = 0  # The earliest time at which CI can pass.
    policy_files: tuple[str, ...] = ("**",)
    commits: frozenset[str] | None = (
        None  # Its own. If the base gains one, the diff changes. None if unknown.
    )
    about: About = About()
    policy_blob: str | None = None  # The pinned policy's text, so the proof page needs no request.
    standing: Standing | None = None  # Of a pull request, as of its last verdict while it was open.


def head_topic(repository: int, head: str) -> str:
    return f"head:{repository}:{head}"


def base_topic(repository: int, branch: str) -> str:
    return f"base:{repository}:{branch}"


def issue_topic(repository: str, number: int | None = None) -> str:
    """With no number, any issue of that repository."""
    return f"issue:{repository.lower()}#{number or ''}"


def find(connection: Connection, subject: Subject) -> Subscription | None:
    data = connection.scalar(_FIND, subject.bound)
    return msgspec.json.decode(data, type=Subscription) if data else None


def find_all(connection: Connection, subjects: Iterable[Subject]) -> dict[Subject, Subscription]:
    return _decoded(bulk.execute(connection, _FIND_ALL, list(subjects)))


def topics_of(connection: Connection, subject: Subject) -> set[str]:
    return set(connection.scalars(_TOPICS, subject.bound))


def verdict(connection: Connection, subject: Subject) -> Verdict | None:
    data = connection.scalar(select(watches.c.verdict).where(subject.rows(watches)))
    return msgspec.json.decode(data, type=Verdict) if data else None


def unaccepted(connection: Connection) -> dict[Subject, Subscription]:
    """The open pull requests that something blocks."""
    found = _decoded(connection.execute(_ALL.where(_FOLLOWED, watches.c.subject.startswith("pull/"))))
    return {subject: each for subject, each in found.items() if each.open and not each.accepted}


def open_in(connection: Connection, repository: int) -> dict[Subject, Subscription]:
    return _decoded(connection.execute(_ALL.where(watches.c.repository == repository, OPEN)))


def following(connection: Connection, topic: str) -> dict[Subject, Subscription]:
    return _decoded(connection.execute(_FOLLOWING, {"topic": topic}))


def _decoded(rows: Iterable[Row[Any]]) -> dict[Subject, Subscription]:
    return {Subject(*row[:2]): msgspec.json.decode(row.watch, type=Subscription) for row in rows}


def save(
    connection: Connection,
    subject: Subject,
    subscription: Subscription,
    followed: Iterable[str],
    verdict: Verdict | None,
) -> None:
    forget(connection, subject)
    values = {"watch": msgspec.json.encode(subscription), "verdict": verdict and msgspec.json.encode(verdict)}
    connection.execute(insert(watches), {**subject.columns, **values})
    if rows := [{**subject.columns, "topic": topic} for topic in set(followed)]:
        connection.execute(insert(topics), rows)


def amend(connection: Connection, subject: Subject, subscription: Subscription) -> None:
    connection.execute(_AMEND, {**subject.bound, "watch": msgspec.json.encode(subscription)})


def put_all(connection: Connection, changed: Mapping[Subject, Subscription]) -> None:
    """Adds or amends subscriptions, and leaves their topics and verdicts as they are."""
    rows = [(*subject, msgspec.json.encode(each)) for subject, each in changed.items()]
    bulk.execute(connection, _PUT_ALL, rows)


def forget(connection: Connection, subject: Subject) -> None:
    for table in (watches, topics):
        connection.execute(delete(table).where(subject.rows(table)))
