"""What every core value shares."""

import hashlib
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

CommandId = Annotated[str, Meta(pattern=r"^cmd_[a-z0-9]{16,64}\Z")]
Sha = Annotated[str, Meta(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?\Z")]
Digest = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
Instant = Annotated[datetime, Meta(tz=True)]


class Value(msgspec.Struct, frozen=True, rename="camel"):
    """Immutable, comparable, and JSON with camelCase keys."""


def digest(content: object) -> str:
    """`sha256:<hex>` of bytes, or of anything else as canonical JSON."""
    data = content if isinstance(content, bytes) else msgspec.json.encode(content, order="sorted")
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
