"""Making keys, and signing an acceptance."""

from dataclasses import dataclass, field

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_private_key
from google.protobuf.json_format import MessageToDict
from in_toto_attestation.v1.resource_descriptor import ResourceDescriptor  # type: ignore[import-untyped]
from in_toto_attestation.v1.statement import Statement  # type: ignore[import-untyped]
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner  # type: ignore[attr-defined]

from closeout.adapters.signing.envelope import PAYLOAD_TYPE, PREDICATE_TYPE
from closeout.core.model.acceptance import Acceptance
from closeout.formats.api.signed import SignedAcceptance


@dataclass(frozen=True)
class KeyPair:
    id: str
    public: str
    private: bytes = field(repr=False)


def new_key() -> KeyPair:
    key = Ed25519PrivateKey.generate()
    signer, public = (
        CryptoSigner(key),
        key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
    )
    return KeyPair(signer.public_key.keyid, public.decode(), signer.private_bytes)


def sign(acceptance: Acceptance, private_key: bytes) -> SignedAcceptance:
    """One acceptance and one key always give the same envelope."""
    subjects = [
        ResourceDescriptor(name=acceptance.repository, digest=digest).pb
        for digest in ({"gitCommit": acceptance.commit}, {"gitTree": acceptance.tree})
    ]
    statement = Statement(subjects, PREDICATE_TYPE, msgspec.json.decode(msgspec.json.encode(acceptance)))
    statement.validate()
    envelope = Envelope(msgspec.json.encode(MessageToDict(statement.pb), order="sorted"), PAYLOAD_TYPE, {})
    envelope.sign(CryptoSigner(load_pem_private_key(private_key, password=None)))
    return msgspec.convert(envelope.to_dict(), SignedAcceptance)
