"""What every core value shares."""

import hashlib

import msgspec


class Value(msgspec.Struct, frozen=True, rename="camel"):
    """Immutable, comparable, and JSON with camelCase keys."""


def digest(content: object) -> str:
    """`sha256:<hex>` of bytes, or of anything else as canonical JSON."""
    data = content if isinstance(content, bytes) else msgspec.json.encode(content, order="sorted")
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
