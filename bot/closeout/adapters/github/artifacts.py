"""Artifacts of workflow runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from tempfile import TemporaryFile

from closeout.adapters.github.client import Json, Missing, download
from closeout.adapters.github.remote import Remote
from closeout.adapters.storage.zip_file import MAX_BYTES, Archive, open_archive
from closeout.core.model.errors import Unreadable
from closeout.core.model.values import Value


class Artifact(Value, frozen=True, kw_only=True):
    id: int
    name: str
    size: int
    created_at: datetime
    expires_at: datetime
    run: int | None
    head_branch: str | None
    head_repository_id: int | None


def of_run(remote: Remote, run: int) -> list[Artifact]:
    """The artifacts of all the run's attempts, oldest first."""
    listed = remote.client.pages(remote.path(f"actions/runs/{run}/artifacts"), "artifacts")
    return sorted(map(_artifact, listed), key=lambda artifact: (artifact.created_at, artifact.id))


def named(remote: Remote, name: str) -> Iterator[Artifact]:
    """The repository's artifacts of that name, from any run, recent ones first. Pages are read lazily."""
    return map(_artifact, remote.client.pages(remote.path("actions/artifacts"), "artifacts", name=name))


@contextmanager
def opened(remote: Remote, artifact: Artifact, limit: int = MAX_BYTES) -> Iterator[Archive]:
    """Raises Unreadable if it is gone, damaged or too large, and Unavailable if trying again can help."""
    too_large = Unreadable(f"it is over the limit of {limit // 2**30} GB")
    if artifact.size > limit:
        raise too_large
    try:
        url = remote.client.location(remote.path(f"actions/artifacts/{artifact.id}/zip"))
    except Missing:
        raise Unreadable("it has expired or was deleted") from None
    with TemporaryFile() as file:
        for chunk in download(url, "artifact storage"):
            file.write(chunk)
            if file.tell() > limit:
                raise too_large
        with open_archive(file, limit) as archive:
            yield archive


def _artifact(found: Json) -> Artifact:
    run = found.get("workflow_run") or {}
    return Artifact(
        id=found["id"],
        name=found["name"],
        size=found["size_in_bytes"],
        created_at=datetime.fromisoformat(found["created_at"]),
        expires_at=datetime.fromisoformat(found["expires_at"] or found["created_at"]),
        run=run.get("id"),
        head_branch=run.get("head_branch"),
        head_repository_id=run.get("head_repository_id"),
    )
