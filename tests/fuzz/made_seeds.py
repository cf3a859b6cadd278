"""Inputs to start from that the product or its tests make, so that they follow its formats."""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path
from unittest import mock

import msgspec

from closeout.adapters.github.review_claims import Claim
from closeout.core.commands.comments import RULES
from closeout.core.model.records import ProofFile, Report
from closeout.core.model.values import digest
from closeout.formats.bundle import Manifest
from closeout.formats.github.comment_markers import PinMarker, hint_line
from tests.core.reviews import test_bots
from tests.fuzz import readers
from tests.fuzz.contract import Pull
from tests.fuzz.json_readers import ENVELOPE, KEY, STATEMENT
from tests.support.story import ADMIN, CODEX, sha


def comments():
    words = {"SHA": sha("head"), "[ITEM]": "phone", "[ITEM...]": "tests", "ITEM": "tests", "NAME": "claude"}
    words |= {"ID...": f"cmd_{1:016}", "URL": "![a](https://example.test/a.png)", "REVISION": "0" * 16}
    commands = [" ".join(words.get(word, word) for word in rule.usage.split()) for rule in RULES.values()]
    review = f"![P1 Badge](x) **Wrong total**\n**High Severity**\nReviewed commit: `{sha('head')}`"
    return [*(f"Look:\n/closeout {command}\nmore".encode() for command in commands), review.encode()]


def manifests():
    pull = Pull(readers.GATE)
    pull.run(exit_code=1, outcome={"problems": ("no report",), "log": digest(b"")}, part="linux")
    files = {"reports": (Report(path="out", format="junit", digest=digest(b"")),)}
    pull.run(outcome=files | {"captures": (ProofFile(name="a.png", digest=digest(b"")),)})
    pull.run(None, cwd="web")
    pull.start(admit=False, partial="a.py")
    return [msgspec.json.encode(Manifest(attempt=1, runs=(run.record,))) for run in pull.case().all_runs]


def archives():
    def packed(method, zip64_from=zipfile.ZIP64_LIMIT):
        file = io.BytesIO()
        with mock.patch("zipfile.ZIP64_LIMIT", zip64_from), zipfile.ZipFile(file, "w") as archive:
            for name in ("bundle.json", "files/é"):
                archive.writestr(zipfile.ZipInfo(name), b"{}" * 20, method)
        return file.getvalue()

    zips = [packed(zipfile.ZIP_STORED), packed(zipfile.ZIP_DEFLATED), packed(zipfile.ZIP_DEFLATED, 1)]
    pictures = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0\0\0\x18ftypmp42", b"<?xml?><!-- a --><svg>"]
    return [
        *zips,
        *pictures,
        _tar(tarfile.GNU_FORMAT),
        _tar(tarfile.PAX_FORMAT),
        gzip.compress(_tar(2), mtime=0),
    ]


def _tar(format):
    """A PAX header's records have no checksum, so their mutations get through."""
    header = tarfile.TarInfo(f"top/{'é' * 60}")
    header.size, header.mtime = 2, 1.5
    header.pax_headers = {"size": "2", "linkpath": "top/a", "uid": "1000", "mtime": "1.500"}
    return header.tobuf(format) + b"{}".ljust(3 * tarfile.BLOCKSIZE, b"\0")


def ledgers():
    pull = Pull(readers.GATE)
    pull.issue("@bdd-a\nScenario: a\n  Given b")
    pull.run()
    pull.run(outcome={"problems": ("long enough to be abridged " * 10,) * 16})
    pull.say(ADMIN, f"/closeout approve {sha('head')}")
    pull.review(CODEX, findings=["Why?"])
    return [b"\n".join(map(msgspec.json.encode, pull.case().ledger.entries))]


def _answers():
    said = {"explanation": "Why", "evidence": ["diff"]}
    findings = [{"severity": "P2", "location": "a.py:1", **said}]
    criteria = [{"id": f"step-{n}", "status": "met", **said} for n in (1, 2)]
    return [msgspec.json.encode({"findings": findings, "criteria": criteria, "blocked": None, "model": "m"})]


def _webhooks():
    side, run = {"sha": sha("head"), "ref": "main"}, {"head_sha": sha("head"), "status": "completed"}
    bot, repository = {"id": 1, "type": "Bot"}, {"id": 1, "full_name": "acme/shop"}
    payloads = [
        {
            "action": "opened",
            "pull_request": {"number": 1, "head": side, "base": side, "stack": {"base": side}},
        },
        {
            "action": "edited",
            "issue": {"number": 1, "pull_request": {}},
            "comment": {"body": "a", "user": bot},
        },
        {"ref": "refs/heads/main", "commits": [{"id": sha("head"), "added": ["a"], "modified": ["b"]}]},
        {
            "action": "rerequested",
            "check_run": run | {"name": "a", "conclusion": "success", "app": {"id": 1}},
        },
        {
            "action": "removed",
            "merge_group": run | {"base_ref": "main"},
            "repositories_removed": [repository],
        },
    ]
    return [each | {"installation": {"id": 1}, "repository": repository} for each in payloads]


def documents():
    key = {"id": "a", "state": "next", "publicKey": KEY.public, "retiredAt": None}
    keys = {"keys": [key | {"createdAt": "2026-01-01T00:00:00Z"}]}
    gate = Path(__file__).parents[1] / "golden/release/gate"
    index = msgspec.json.decode((gate / "index.json").read_bytes())
    states = [index | {"subjects": {name: judged}} for name, judged in index["subjects"].items()]
    made = map(msgspec.json.encode, [*_webhooks(), ENVELOPE, keys, *states[:3]])
    return [*_answers(), *made, STATEMENT, (gate / "cache.json").read_bytes()]


def reviews():
    """The texts of the bots' own tests, and what Closeout itself leaves on GitHub."""
    state = {"commit_sha": sha("head"), "status": "completed", "security_review": {"status": "completed"}}
    summary = f"<!-- codex-pull-request-review-summary -->\n| Code Review Completed | `{sha('head')}` |"
    recent = f"No actionable comments were generated.\nbetween {sha('base')} and {sha('head')}"
    comments = [
        f"Codex Review: Didn't find any issues.\nReviewed commit: `{sha('head')}`",
        f"{summary}\n<!-- codex-review-state:v1 {msgspec.json.encode(state).decode()} -->",
        f"<!-- recent_review_start -->\n{recent}\n<!-- recent_review_end -->",
    ]
    pin = PinMarker(
        commit=sha("base"), base="a" * 16, revision="b" * 16, merge_base_digest="", scenarios=True
    )
    claim = Claim(run=1, attempt=1, turn=0, pull=1, item="review", digest="abc", comment=0)
    ours = [
        f"{hint_line(pin)}\n<!-- closeout:import a/b {sha('a')} v1 -->",
        claim.url("https://github.test/a/b"),
    ]
    return [text.encode() for text in (*(row[1] for row in test_bots.REVIEWS), *comments, *ours)]
