"""For each reader: its harness, the inputs to start from, and the words of its format."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import msgspec

from closeout.core.commands.comments import RULES
from closeout.core.model.records import ProofFile, Report
from closeout.core.model.values import digest
from closeout.formats.bundle import Manifest
from tests.fuzz import mutations, readers
from tests.fuzz.contract import Pull
from tests.support.story import ADMIN, CODEX, sha

TESTS = Path(__file__).parents[1]
MARKDOWN = [
    "```",
    "````",
    "~~~",
    "`",
    "<!--",
    "-->",
    "> ",
    "- ",
    "1. ",
    "# ",
    "|",
    "\\",
    "\r",
    "\n",
    "\t",
    " ",
]
MARKDOWN += ["<b>", "**", "\xa0", "\x0c", "\x85", "\u2028", "\ufeff", "İ"]


class Target(NamedTuple):
    harness: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    words: list[str]
    mutate: Callable = mutations.text


def _files(*patterns):
    return lambda: [path.read_bytes() for pattern in patterns for path in sorted(TESTS.glob(pattern))]


def _comments():
    words = {"SHA": sha("head"), "[ITEM]": "phone", "[ITEM...]": "tests", "ITEM": "tests", "NAME": "claude"}
    words |= {"ID...": f"cmd_{1:016}", "URL": "![a](https://example.test/a.png)", "REVISION": "0" * 16}
    commands = [" ".join(words.get(word, word) for word in rule.usage.split()) for rule in RULES.values()]
    review = f"![P1 Badge](x) **Wrong total**\n**High Severity**\nReviewed commit: `{sha('head')}`"
    return [*(f"Look:\n/closeout {command}\nmore".encode() for command in commands), review.encode()]


def _manifests():
    pull = Pull(readers.GATE)
    pull.run(exit_code=1, outcome={"problems": ("no report",), "log": digest(b"")}, part="linux")
    files = {"reports": (Report(path="out", format="junit", digest=digest(b"")),)}
    pull.run(outcome=files | {"captures": (ProofFile(name="a.png", digest=digest(b"")),)})
    pull.run(None, cwd="web")
    pull.start(admit=False, partial="a.py")
    return [msgspec.json.encode(Manifest(attempt=1, runs=(run.record,))) for run in pull.case().all_runs]


def _archives():
    def packed(method, zip64_from=zipfile.ZIP64_LIMIT):
        file = io.BytesIO()
        with mock.patch("zipfile.ZIP64_LIMIT", zip64_from), zipfile.ZipFile(file, "w") as archive:
            for name in ("bundle.json", "files/é"):
                archive.writestr(zipfile.ZipInfo(name), b"{}" * 20, method)
        return file.getvalue()

    return [packed(zipfile.ZIP_STORED), packed(zipfile.ZIP_DEFLATED), packed(zipfile.ZIP_DEFLATED, 1)]


def _ledgers():
    pull = Pull(readers.GATE)
    pull.issue("@bdd-a\nScenario: a\n  Given b")
    pull.run()
    pull.say(ADMIN, f"/closeout approve {sha('head')}")
    pull.review(CODEX, findings=["Why?"])
    return [b"\n".join(map(msgspec.json.encode, pull.case().ledger.entries))]


def _answers():
    said = {"explanation": "Why", "evidence": ["diff"]}
    findings = [{"severity": "P2", "location": "a.py:1", **said}]
    criteria = [{"id": "c1", "status": "met", **said}]
    return [msgspec.json.encode({"findings": findings, "criteria": criteria, "blocked": None, "model": "m"})]


TARGETS = {
    "policy": Target(
        readers.policy,
        _files("fuzz/seeds/policy/*"),
        ["specVersion", "<<", "*base", "&a ", "!!str ", "? ", "---", "**", "not", "@a", "\\", "{", "[", ": "],
        mutations.yaml_document,
    ),
    "issue": Target(
        readers.issue,
        _files("fuzz/seeds/issue/*"),
        [
            *MARKDOWN,
            "@bdd-a",
            "@",
            '"""',
            "Feature:",
            "Rule:",
            "Examples:",
            "Given ",
            "<code>",
            "# language: ",
        ],
    ),
    "cucumber": Target(
        readers.cucumber,
        _files("formats/reports/cucumber/shop/*.ndjson"),
        [
            "PASSED",
            "FAILED",
            "SKIPPED",
            "UNDEFINED",
            "AMBIGUOUS",
            "@bdd-cart-total",
            "file:%ff",
            "[a]:",
            "0",
            "1",
        ],
        mutations.json_lines,
    ),
    "junit": Target(
        readers.junit,
        _files("fuzz/seeds/junit/*", "formats/reports/junit/fixtures/*"),
        [
            *("<testcase/>", "<failure/>", "<error/>", "<testsuite>", "</testsuite>", "<!DOCTYPE a>", "&#0;"),
            *("&#xD800;", "&lt;b>", "<![CDATA[", "]]>", ' xmlns="a"', "UTF-16", "shift_jis", "a.go:1", "`"),
        ],
    ),
    "bundle": Target(
        readers.bundle,
        _manifests,
        ["timeout", "cancelled", "fault", "lost", "phone", "review", "cucumber", sha("other")],
        mutations.json_lines,
    ),
    "archive": Target(readers.archive, _archives, ["..", "/", "\\"], mutations.overwritten),
    "comment": Target(readers.comment, _comments, [*MARKDOWN, "/closeout ", *RULES, "Nit:", "https://"]),
    "ledger": Target(readers.ledger, _ledgers, ["head", "pin", "lost", "proof"], mutations.json_lines),
    "answer": Target(readers.answer, _answers, ["P0", "not_met", "blocked"], mutations.json_lines),
}
