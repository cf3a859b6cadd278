"""The bodies of the App's API that are not core values themselves."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from closeout.core.model.errors import Unreadable
from closeout.core.model.values import Digest, Sha, Value
from closeout.core.model.verdict import PinnedPolicy
from closeout.formats.media import Attachment

T = TypeVar("T")


class CurrentPin(Value, frozen=True, kw_only=True):
    """What a recorder needs before it starts: the commit to test, and the commit to read the policy at."""

    head: str
    base: str
    revision: str
    policy: PinnedPolicy


class NewSubmission(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`commit` and `revision` default to the current ones. `streams` has each Cucumber file's digest."""

    ids: Annotated[tuple[str, ...], Meta(max_length=1000)]
    commit: str | None = None
    revision: str | None = None
    streams: dict[str, Digest] | None = None


class ProofSet(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Links and uploaded files for a commit. The App works out each file's content type."""

    commit: Sha
    attachments: Annotated[tuple[Attachment, ...], Meta(min_length=1, max_length=1000)]


class Failure(Value, frozen=True):
    """Why a request was turned down."""

    reasons: tuple[str, ...]


def decode(data: bytes, kind: type[T], name: str) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(f"{name} cannot be read: {error}") from None
