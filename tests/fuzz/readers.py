"""One harness for each reader. Each takes any bytes, and raises only if the reader breaks its contract."""

import hashlib
import io
import tempfile
from contextlib import suppress

import msgspec

from closeout.adapters.storage.zip_file import open_archive
from closeout.core.model.errors import CloseoutError, Unreadable
from closeout.core.model.records import Report
from closeout.core.model.scenarios import source_digest
from closeout.core.model.values import digest
from closeout.core.runs import admission
from closeout.formats import bundle as bundles
from closeout.formats import ledger as ledgers
from closeout.formats import media
from closeout.formats.archives import is_inside, read_tar
from closeout.formats.issue import read_issue_file
from closeout.formats.policy import load_policy
from closeout.formats.policy.shared import SharedFiles, SharedPolicies
from closeout.formats.reports import summary
from closeout.formats.reports.cucumber.sources import read_sources
from tests.fuzz.contract import Pull, stores_and_shows
from tests.support import story
from tests.support.story import ADMIN, CODEX, POLICY, READER

GATE = story.load(
    story.policy(
        "{id: tests, kind: command, run: make test, reports: {cucumber: [out]}}",
        "{id: phone, kind: manual}",
        "{id: review, kind: review, providers: [codex, human]}",
        top="retry: {maxFailedAttemptsPerItem: 2}",
    )
)
_NEIGHBOURS = {
    "more.yaml": b"items: [{id: lint, kind: command, exec: [lint]}]",
    "Dockerfile": b"FROM scratch",
    "a.feature": b"Feature: a\nScenario: b\nGiven c",
}


def policy(data):
    """The text is also `shared.yaml` in every other repository."""
    other = SharedFiles(story.sha("shared"), (_NEIGHBOURS | {"shared.yaml": data}).get, lambda folder: {})
    loaded = load_policy(
        (_NEIGHBOURS | {POLICY: data}).get,
        list_files=lambda patterns: ["a.feature"],
        shared=SharedPolicies(lambda *_: other),
    )
    assert (loaded.policy is None) == bool(loaded.errors)
    assert all(problem.line >= 1 and problem.message.isprintable() for problem in loaded.errors)
    verdict = stores_and_shows(Pull(loaded))
    assert loaded.policy or verdict.decision != "accepted"


def issue(data):
    try:
        read = read_issue_file("issue.md", data)
    except CloseoutError:
        return
    pull = Pull(GATE)
    pull.set(issues=(read,))
    verdict = stores_and_shows(pull)
    assert any(item.kind == "bdd" for item in verdict.blockers) == bool(read.scenarios or read.problems)


def cucumber(data):
    _report("cucumber", data)
    with suppress(Unreadable):
        for source in read_sources(io.BytesIO(data), "out"):
            source_digest(source)


def junit(data):
    _report("junit", data)


def _report(format, data):
    report = summary.summarise(Report(path="out", format=format, digest=digest(data)), io.BytesIO(data))
    try:
        results = summary.test_results(format, io.BytesIO(data), "out")
    except Unreadable:
        assert report.problem
    else:
        msgspec.json.encode(results)
    pull = Pull(GATE)
    if format == "cucumber":
        pull.set(issues=(_DECLARES,))
    pull.run(outcome={"reports": (report,)})
    tests = next(item for item in stores_and_shows(pull).items if item.id == "tests")
    assert not tests.satisfied or (report.passed and not report.failed and not report.problem)


_DECLARES = read_issue_file("issue.md", b"@bdd-cart-total")


def bundle(data):
    """Its manifest, and the annotation that outlives it."""
    msgspec.json.encode(bundles.read_note(data.decode(errors="surrogateescape")))
    try:
        manifest = bundles.decode(data)
    except CloseoutError:
        return
    pull = Pull(GATE)
    pull.case()
    for record in manifest.runs:
        entries = [admission.started(record, story.actions(1), pull.now)]
        if record.outcome:
            # A receiver works summaries out afresh, from the files.
            bare = [Report(path=r.path, format=r.format, digest=r.digest, passed=1) for r in record.reports]
            outcome = msgspec.structs.replace(record.outcome, reports=tuple(bare))
            entries.append(admission.finished(record.id, outcome, pull.now))
            entries.append(admission.submitted([record.id], record.commit, record.revision, pull.now))
        pull.ledger = pull.ledger.plus(entries)
    pull.workflow(1, "success")
    stores_and_shows(pull)


def archive(data):
    """As the zip file around a bundle, as a container's tar stream, and as a proof file."""
    assert media.content_type(io.BytesIO(data)) or not data.strip(b"\0")[:1].isalnum()
    with suppress(Unreadable):
        for member in read_tar([data[:100], data[100:]], 2**20, 100):
            assert is_inside(member.path)
            assert sum(map(len, member.content)) == member.size <= 2**20
    # On disk, a wild offset fails otherwise than in memory.
    with tempfile.TemporaryFile() as file:
        file.write(data)
        with suppress(Unreadable), open_archive(file) as opened:
            for name in opened.names():
                assert len(opened.read(name, 2**20)) <= 2**20


def comment(data):
    """The same text as an admin's command, a stranger's command, and an agent's review."""
    text, pull = data.decode(errors="replace"), Pull(GATE)
    before = len(pull.case().ledger.entries)
    answer = pull.say(READER, text)
    assert pull.ledger.entries[before:] in ((), (answer,)), "a stranger's comment changed something"
    answer = pull.say(ADMIN, text)
    assert "\0" in text or "\0" not in ((answer and answer.reply) or "")
    pull.review(CODEX, "COMMENTED", text, [text])
    stores_and_shows(pull)


def ledger(data):
    """As it is, and as entries with the right checksums, which no mutation would find."""
    lines, chain = [], ""
    for entry in data.splitlines():
        chain = hashlib.sha256(chain.encode() + entry).hexdigest()
        lines.append(b'{"v":1,"sum":"%s","entry":%s}' % (chain.encode(), entry))
    for candidate in (data.splitlines(), lines):
        for line in candidate:
            ledgers.is_whole(line)
        try:
            entries = ledgers.decode(candidate, "the ledger")
        except CloseoutError:
            continue
        assert ledgers.decode(ledgers.encode(entries, None), "the ledger") == entries
        abridged = ledgers.read(candidate, dict(enumerate(candidate, 1)).get, "the ledger", None)
        assert [entry.key for entry in abridged.entries] == [*dict.fromkeys(entry.key for entry in entries)]
