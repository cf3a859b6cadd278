"""The body of a signed acceptance."""

from closeout.core.model.values import Value


class EnvelopeSignature(Value, frozen=True):
    keyid: str
    sig: str


class SignedAcceptance(Value, frozen=True):
    """A DSSE envelope. Its payload is an in-toto Statement, in base64."""

    payload: str
    payload_type: str
    signatures: tuple[EnvelopeSignature, ...]
