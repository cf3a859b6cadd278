"""The harness for the readers of one JSON document. Each input goes to all of them."""

import base64
from contextlib import suppress
from types import SimpleNamespace

import msgspec
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner

from closeout.adapters.github.kept_cache import KeptCache
from closeout.adapters.signing.envelope import PAYLOAD_TYPE, open_envelope, read_keys
from closeout.adapters.signing.signer import new_key, sign
from closeout.core.kinds.browser import judgement
from closeout.core.model.browser_cases import BrowserCase, CaseStep
from closeout.core.model.errors import CloseoutError, Unreadable
from closeout.core.model.records import ProofFile
from closeout.core.model.review_records import Identity, ObservedStep, ReviewRecord, Walk
from closeout.core.model.values import digest
from closeout.formats.github.webhook import WebhookEvent, read_event
from closeout.formats.review import read_answer
from closeout.views import comment
from closeout.views.escaping import fit, inline
from closeout.workflows.action import state
from tests.core.audit.test_acceptance import accepted

KEY, ACCEPTANCE = new_key(), accepted()
ENVELOPE = sign(ACCEPTANCE, KEY.private)
STATEMENT = base64.b64decode(ENVELOPE.payload)
_KEYS, _SIGNER = read_keys(KEY.public, "the key"), CryptoSigner(load_pem_private_key(KEY.private, None))
EVENTS = (
    *("pull_request", "pull_request_review", "issue_comment", "issues", "push", "check_run", "check_suite"),
    *("workflow_run", "status", "merge_group", "installation", "installation_repositories", "repository"),
)
# The executor stopped after the first of two steps.
_WALK = Walk(
    case=BrowserCase(
        id="a", name="a", place="a.feature:1", steps=(CaseStep("When a", True, "When "),) * 2, role=None
    ),
    url="http://localhost",
    executor=Identity("claude"),
    steps=(ObservedStep(observed=ProofFile(name="a", digest=digest(b"")), picture=None, actions=1),),
)


def document(data):
    _answer(data)
    _webhook(data)
    _envelope(data)
    _gate_state(data)


def _answer(data):
    """A reviewer's, and a browser case's validator's."""
    try:
        read = read_answer(data)
    except CloseoutError as error:
        inline(fit(str(error), 500))
        return
    names = dict.fromkeys(("id", "item", "item_digest", "commit", "revision"), "x")
    record = ReviewRecord(**names, fail_on="P1", reviewer=Identity("codex"), answer=read)
    assert msgspec.json.decode(msgspec.json.encode(record), type=ReviewRecord) == record
    assert "\n" not in inline(fit(record.summary, 500))
    assert record.state != "passed" or all(finding.severity > "P1" for finding in read.findings)
    judgement.flaws(read, _WALK)
    statuses = {each.status for each in judgement.corrected(read, _WALK).criteria if each.id == "step-2"}
    assert statuses == {"blocked"}, "a step that was not carried out counts"


def _webhook(data):
    for name in EVENTS:
        try:
            event = read_event(name, data, 1)
        except Unreadable:
            continue
        assert msgspec.json.decode(msgspec.json.encode(event), type=WebhookEvent | None) == event


def _envelope(data):
    """As a list of keys, as an envelope, and as the statement in an envelope that is truly signed."""
    text = data.decode(errors="replace")
    with suppress(Unreadable):
        assert read_keys(text, "the keys")
    with suppress(CloseoutError):
        assert open_envelope(text, "it", _KEYS)[0] == ACCEPTANCE, "a changed acceptance counts as signed"
    if b"predicate" in data:
        envelope = Envelope(data, PAYLOAD_TYPE, {})
        envelope.sign(_SIGNER)
        with suppress(CloseoutError):
            open_envelope(msgspec.json.encode(envelope.to_dict()).decode(), "it", _KEYS)


def _gate_state(data):
    KeptCache(data).dump()
    with suppress(CloseoutError):
        subjects = state._index(SimpleNamespace(read=lambda name, most: data)).subjects
        for subject in subjects:
            assert len(comment.comment(state.verdict_of(subjects, subject)).encode()) <= 65_535
