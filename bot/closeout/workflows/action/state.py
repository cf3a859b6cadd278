"""What the gate knows of a repository, carried in an artifact of its own runs."""

import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec

from closeout.adapters.github import artifacts, diffs, lookups, pulls
from closeout.adapters.github.artifacts import Artifact
from closeout.adapters.github.checks import GATE_EVENTS, GATE_WORKFLOW
from closeout.adapters.github.client import PAGE, Client, Missing
from closeout.adapters.github.kept_cache import KeptCache
from closeout.adapters.github.lookups import RunInfo
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.adapters.storage.zip_file import Archive
from closeout.core.decide import held_back, undecided
from closeout.core.model.audit import Standing
from closeout.core.model.errors import Refused, Unavailable, Unreadable
from closeout.core.model.next_steps import wait
from closeout.core.model.values import Value
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code, short
from closeout.formats.api import bodies

ARTIFACT = "closeout-state"
VERSION = 1
KEPT_CLOSED = timedelta(days=30)  # Reopened later than this, a pull request needs a `repin`.
_INDEX, _CACHE = "index.json", "cache.json"
_LEDGER = re.compile(r"(pull/\d+|group/[0-9a-f]+)\.jsonl")
_MAX_BYTES = 4 * 2**30  # Twice the room for ledgers, so that a state which is too full still opens.
_MAX_INDEX_BYTES = 256 * 2**20
_MOST_LISTED = 10 * PAGE
_SubjectName = Annotated[str, msgspec.Meta(pattern=r"^(pull/[0-9]{1,10}|group/[0-9a-f]+)\Z")]


class JudgedSubject(Value, frozen=True, kw_only=True):
    """A pull request or merge group, as it was last judged."""

    verdict: Verdict
    judged_at: datetime
    fingerprint: str | None = None  # None until GitHub has been seen to show this verdict.
    closed_at: datetime | None = None
    base_tip: str | None = None  # The verdict's diff is known to hold against this tip of the base.
    commits: frozenset[str] | None = None  # Its own, if known. If the base gains one, the diff changes.
    standing: Standing | None = None  # Of a pull request, for an audit.


class _Index(Value, frozen=True):
    version: Literal[1]
    subjects: dict[_SubjectName, JudgedSubject]
    costly: tuple[str, ...] = ()


class _Versioned(Value, frozen=True):
    version: int


@dataclass
class GateState:
    folder: Path
    subjects: dict[str, JudgedSubject] = field(default_factory=dict)
    cache: KeptCache = field(default_factory=KeptCache)
    source: Artifact | None = None
    costly: set[str] = field(default_factory=set)  # Subjects that used up the hour's requests.
    unusable: str | None = None  # Why the newest state could not be restored.

    def ledger(self, subject: str) -> LedgerFile:
        return LedgerFile(self.folder / f"{subject}.jsonl")

    def forget(self, subject: str) -> None:
        self.subjects.pop(subject, None)
        self.ledger(subject).path.unlink(missing_ok=True)

    def forget_unjudged(self, open_subjects: Collection[str], before: datetime) -> None:
        """Drops the old ledgers of closed pull requests that were only read to inherit from."""
        for path in self.folder.glob("pull/*.jsonl"):
            subject = f"pull/{path.stem}"
            if subject not in self.subjects and subject not in open_subjects:
                with suppress(Unreadable):
                    if any(entry.at > before for entry in self.ledger(subject).read().entries):
                        continue
                self.forget(subject)

    def ledger_sizes(self) -> dict[str, int]:
        """In bytes, by subject."""
        return {
            f"{path.parent.name}/{path.stem}": path.stat().st_size for path in self.folder.glob("*/*.jsonl")
        }

    def is_ageing(self, now: datetime) -> bool:
        source = self.source
        return source is not None and now - source.created_at > (source.expires_at - source.created_at) / 10

    def substance(self) -> object:
        """The parts whose change calls for a new upload. Ledgers only grow, so their sizes stand for them."""
        subjects = {
            name: (k.verdict, k.fingerprint, k.closed_at, k.standing) for name, k in self.subjects.items()
        }
        return subjects, set(self.costly), self.ledger_sizes()

    def save(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / _INDEX).write_bytes(msgspec.json.encode(_Index(1, self.subjects, tuple(self.costly))))
        (self.folder / _CACHE).write_bytes(self.cache.dump())


def restore(remote: Remote, default_branch: str, folder: Path, workflows: Collection[str]) -> GateState:
    """Downloads the newest state, or starts an empty one. Each pull request detects its own lost ledger."""
    if source := _newest(remote, default_branch, workflows):
        try:
            with artifacts.opened(remote, source, _MAX_BYTES) as archive:
                index, cache = _index(archive), KeptCache(archive.read(_CACHE, 2**24))
                state = GateState(folder, index.subjects, cache, source, set(index.costly))
                for name in filter(_LEDGER.fullmatch, archive.names()):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(name, _MAX_BYTES) as content, (folder / name).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                return state
        except Unreadable as error:
            shutil.rmtree(folder, ignore_errors=True)
            return GateState(folder, unusable=str(error))
    return GateState(folder)


def verdict_of(subjects: dict[str, JudgedSubject], subject: str) -> Verdict:
    """The subject's verdict, held back by any unaccepted open pull request with the same head."""
    verdict = subjects[subject].verdict
    others = [
        int(name.removeprefix("pull/"))
        for name, other in subjects.items()
        if name.startswith("pull/") and other.closed_at is None
        if other.verdict.head == verdict.head and other.verdict.decision != "accepted"
    ]
    return held_back(verdict, others)


def verdict_from_artifact(api_url: str, token: str | None, repository: str, number: int) -> Verdict:
    """The gate workflow's last verdict on a pull request of `owner/name`, or a block if that is outdated."""
    with Client(api_url, token) as client:
        about = lookups.repository(client, repository)
        remote = Remote(client, about.id, about.name, ACTIONS)
        at = pulls.position(remote, number)
        source = _newest(remote, about.default_branch, [GATE_WORKFLOW])
        if source is None:
            raise Refused(
                f"{code(GATE_WORKFLOW)} has left no verdict in {about.name}; for an App, give `--server`"
            )
        try:
            with artifacts.opened(remote, source, _MAX_BYTES) as archive:
                subjects = _index(archive).subjects
        except Unreadable as error:
            raise Unreadable(f"the gate's artifact is unusable: {error}") from None
    judged = subjects.get(f"pull/{number}")
    if judged and (judged.verdict.head, judged.verdict.base) == (at.head, at.base):
        return verdict_of(subjects, f"pull/{number}")
    step = wait("wait for the gate workflow, or `/closeout recheck`")
    return undecided(at.head, at.base, f"the gate has not judged {short(at.head)} yet", step)


def _index(archive: Archive) -> _Index:
    data = archive.read(_INDEX, _MAX_INDEX_BYTES)
    # Refuse a newer state. Starting empty would block every pull request, and upgrading fixes this.
    if bodies.decode(data, _Versioned, _INDEX).version > VERSION:
        raise Refused("the gate's artifact was written by a newer Closeout; upgrade this one")
    return bodies.decode(data, _Index, _INDEX)


def _newest(remote: Remote, default_branch: str, workflows: Collection[str]) -> Artifact | None:
    """The gate's newest state. Any run, even a fork's `main`, can upload that name, so check its origin."""
    for page in _pages(remote):
        for artifact in sorted(page, key=lambda artifact: (artifact.created_at, artifact.id), reverse=True):
            origin = artifact.head_repository_id, artifact.head_branch
            if artifact.run and origin == (remote.id, default_branch):
                with suppress(Missing):
                    run = lookups.workflow_run(remote.client, remote.name, artifact.run)
                    if run.path in workflows and _is_the_default_branchs(remote, run, default_branch):
                        return artifact
    return None


def _pages(remote: Remote) -> Iterator[list[Artifact]]:
    listed = artifacts.named(remote, ARTIFACT)
    for _ in range(_MOST_LISTED // PAGE):
        if not (page := list(islice(listed, PAGE))):
            return
        yield page
    raise Unavailable(
        f"the newest {_MOST_LISTED:,} artifacts named {ARTIFACT} are not the gate's; delete them"
    )


def _is_the_default_branchs(remote: Remote, run: RunInfo, default_branch: str) -> bool:
    origin = run.head_repository_id, run.head_branch
    if origin != (remote.id, default_branch) or run.event not in GATE_EVENTS:
        return False
    if run.event != "workflow_dispatch":
        return True
    # A manual run can start from a tag named like the default branch, so check the commit.
    tip = remote.client.get(remote.path(f"git/ref/heads/{quote(default_branch)}"))["object"]["sha"]
    return diffs.is_ancestor(remote, run.head_sha, tip)
