"""What a recording job leaves behind for a gate. Whoever wrote the pull request may have written it too.

A bundle is an artifact that holds `bundle.json` and, under `files/`, each log and report by its digest.
The review workflow leaves `reviews.json` in an artifact of its own.
"""

import base64
import re
import zlib
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from closeout.core.model.errors import Unreadable
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.values import CommandId, Digest, Value
from closeout.formats.api import bodies

PREFIX = "closeout-run-"
MANIFEST = "bundle.json"
MAX_MANIFEST_BYTES = 4 * 2**20
MAX_RUNS = 1000
# Limits for one workflow run. A matrix has at most 256 jobs, and each may be run again.
MAX_BUNDLES, MAX_TOTAL_BYTES = 512, 4 * 2**30
REVIEWS = "reviews.json"
MAX_REVIEWS_BYTES = 64 * 2**20
NOTE_TITLE = "Closeout record"
_NAME = re.compile(r"(.+)-attempt-([0-9]{1,9})-\w+")
_NOTE_BYTES = 4000  # A runner cuts an annotation at 4,096 characters.


class Manifest(Value, frozen=True, kw_only=True):
    version: Literal[1] = 1
    attempt: int
    runs: Annotated[tuple[RunRecord, ...], Meta(max_length=MAX_RUNS)]


class FailedRun(Value, frozen=True, kw_only=True):
    """What is needed to count a failed attempt. An annotation holds it, since a bundle can be deleted."""

    id: CommandId
    pull: int | None
    revision: str
    item: str | None
    item_digest: Digest | None
    part: str | None
    job: str


class LeftReview(Value, frozen=True, kw_only=True):
    claim: str  # The link of the status that was posted before the reviewer started.
    base: str
    observing: bool = False  # The policy's `mode` is `observe`, so no status may fail.
    review: ReviewRecord


def reviews_name(attempt: int) -> str:
    return f"closeout-reviews-attempt-{attempt}"


def decode_reviews(data: bytes) -> list[LeftReview]:
    return bodies.decode(data, list[LeftReview], f"its {REVIEWS}")


def artifact_name(job: str, attempt: int, unique: str) -> str:
    """The name of a bundle's artifact. `unique` tells apart two uses of the action in one job."""
    return f"{PREFIX}{re.sub(r'[^A-Za-z0-9_-]', '-', job)[:100]}-attempt-{attempt}-{unique}"


def is_replaced(name: str, others: Iterable[str]) -> bool:
    """Whether the job that uploaded that artifact left another in a later attempt."""
    own, matches = _NAME.fullmatch(name), filter(None, map(_NAME.fullmatch, others))
    return own is not None and any(m[1] == own[1] and int(m[2]) > int(own[2]) for m in matches)


def file_name(digest: str) -> str:
    return f"files/{digest.removeprefix('sha256:')}"


def files_of(record: RunRecord) -> list[str]:
    return record.outcome.files if record.outcome else []


def decode(data: bytes) -> Manifest:
    manifest = bodies.decode(data, Manifest, f"its {MANIFEST}")
    if len({record.id for record in manifest.runs}) < len(manifest.runs):
        raise Unreadable("it has two runs with one command ID")
    return manifest


def note(records: Iterable[RunRecord]) -> str | None:
    """The annotation that lists failed runs: one for each item, since its parts share an attempt."""
    failed = {record.item: record for record in records if record.state == "failed" and record.counts}
    runs = [msgspec.convert(record, FailedRun, from_attributes=True) for record in failed.values()]
    while len(_packed(runs)) > _NOTE_BYTES:
        runs.pop()
    return _packed(runs) if runs else None


def read_note(message: str) -> list[FailedRun]:
    """Earlier recorders wrote plain JSON."""
    data = message[:_NOTE_BYTES].encode(errors="replace")
    try:
        data = data if data.startswith(b"[") else zlib.decompress(base64.b64decode(data, validate=True))
        return bodies.decode(data, list[FailedRun], "the annotation")
    except (Unreadable, ValueError, zlib.error):
        return []


def _packed(runs: list[FailedRun]) -> str:
    """Text with no brackets or braces. A runner masks each line of a secret, and those are lines of JSON."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(runs))).decode()
