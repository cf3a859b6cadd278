"""Opening an envelope. A deploy job does this, so it needs none of the App's libraries."""

import re
from typing import Any

import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import Key, SSlibKey  # type: ignore[attr-defined]

from closeout.core.model.acceptance import Acceptance, PublishedKeys
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.values import Value
from closeout.core.model.wording import code, listing
from closeout.formats.api.bodies import decode
from closeout.formats.api.signed import SignedAcceptance

PAYLOAD_TYPE = "application/vnd.in-toto+json"
PREDICATE_TYPE = "urn:closeout:acceptance:v1"
_PUBLIC_KEY = re.compile(r"-----BEGIN PUBLIC KEY-----[^-]*-----END PUBLIC KEY-----")


class NotProof(Refused):
    """The envelope can be read, but is not an acceptance that one of the keys signed."""


class _Statement(Value, frozen=True):
    predicate_type: str
    predicate: dict[str, Any]


def read_keys(text: str, name: str) -> list[Key]:
    """Public keys as PEM, or the list that the App publishes."""
    if text.lstrip().startswith("{"):
        text = "".join(key.public_key for key in decode(text.encode(), PublishedKeys, name).keys)
    if not (blocks := _PUBLIC_KEY.findall(text)):
        raise Unreadable(f"{name} holds no public key; the App publishes its own at /api/v1/keys")
    try:
        return [SSlibKey.from_crypto(load_pem_public_key(block.encode())) for block in blocks]
    except (ValueError, UnsupportedAlgorithm):
        raise Unreadable(f"{name} holds a public key that is damaged, or is not the App's kind") from None


def open_envelope(text: str, name: str, keys: list[Key]) -> tuple[Acceptance, str]:
    """The acceptance, and the id of the key that signed it. Nothing of it is read before that is checked."""
    signed = decode(text.encode(), SignedAcceptance, name)
    try:
        envelope = Envelope.from_dict(msgspec.to_builtins(signed))
    except ValueError as error:
        raise Unreadable(f"{name} is not a DSSE envelope: {error}") from None
    try:
        [key_id] = envelope.verify(keys, threshold=1)
    except VerificationError:
        if envelope.signatures.keys() & {key.keyid for key in keys}:
            raise NotProof("its signature does not match, so it was changed after it was signed") from None
        signers = listing(envelope.signatures) or "no key"
        raise NotProof(f"it is signed by {signers}, not by {listing(key.keyid for key in keys)}") from None
    if envelope.payload_type != PAYLOAD_TYPE:
        raise NotProof(f"it holds {code(envelope.payload_type)}, not an in-toto Statement")
    statement = decode(envelope.payload, _Statement, f"the statement in {name}")
    if statement.predicate_type != PREDICATE_TYPE:
        raise NotProof(
            f"it states {code(statement.predicate_type)}, not an acceptance that this Closeout knows"
        )
    try:
        # Not strict, since protobuf can write a whole number as 12.0.
        return msgspec.convert(statement.predicate, Acceptance, strict=False), key_id
    except msgspec.ValidationError as error:
        raise Unreadable(f"the acceptance in {name} cannot be read: {error}") from None
