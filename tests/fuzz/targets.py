"""For each reader: its harness, the inputs to start from, and the words of its format."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from closeout.core.commands.comments import RULES
from tests.fuzz import json_readers, made_seeds, mutations, readers, repository_readers, text_readers
from tests.support.story import sha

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

GHERKIN = ["@", '"""', "Feature:", "Rule:", "Background:", "Examples:", "Given ", "# language: "]
SHELL = ["'", '"', "\\", "\\\n", "$(", ")", "${", "}", "`", " && ", " | ", ";", " > ", "#", " ", "\n", " -- "]
SHELL += ["env ", "npx ", "npm run test", "pytest", "make ", "cd ", "A=b ", " -p ", "=", "²"]
WORKFLOW = ["${{ ", " }}", "${{ matrix.os }}", "fromJSON('", "format('{0}', ", "(", "!", "[0]", ".*", "1e999"]
WORKFLOW += [
    "&a ",
    "*a",
    "<<: ",
    "? ",
    ": ",
    "- ",
    "[",
    "{",
    "**",
    "+",
    "2026-13-01",
    "include",
    "needs",
    "uses",
]


class Target(NamedTuple):
    harness: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    words: list[str]
    mutate: Callable = mutations.text


def _files(*patterns):
    return lambda: [path.read_bytes() for pattern in patterns for path in sorted(TESTS.glob(pattern))]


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
        [*MARKDOWN, *GHERKIN, "@bdd-a", "<code>"],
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
        made_seeds.manifests,
        ["timeout", "cancelled", "fault", "lost", "phone", "review", "cucumber", sha("other")],
        mutations.json_lines,
    ),
    "archive": Target(
        readers.archive,
        made_seeds.archives,
        ["..", "/", "\\", "nan", "inf", "-1", "9e99"],
        mutations.overwritten,
    ),
    "comment": Target(
        readers.comment, made_seeds.comments, [*MARKDOWN, "/closeout ", *RULES, "Nit:", "https://"]
    ),
    "ledger": Target(
        readers.ledger, made_seeds.ledgers, ["head", "pin", "lost", "proof"], mutations.json_lines
    ),
    "json": Target(
        json_readers.document,
        made_seeds.documents,
        ["P0", "not_met", "blocked", "step-2", "created", "deleted", "pull/", "pull/a", "=", "/closeout"],
        mutations.json_lines,
    ),
    "bot": Target(
        text_readers.bot,
        made_seeds.reviews,
        [
            *MARKDOWN,
            "<summary>",
            "</details>",
            "![",
            "](",
            "🔴",
            "Open",
            " (1)",
            "Bugbot",
            "/actions/runs/1?",
        ],
    ),
    "cases": Target(
        text_readers.cases,
        _files("fuzz/seeds/cases/*"),
        [*MARKDOWN, *GHERKIN, "@browser", "it(", "'", '"', "/*", "${", "%s", "<a>", "[", "_"],
    ),
    "secrets": Target(
        text_readers.secrets,
        _files("fuzz/seeds/secrets/*"),
        [
            text_readers.SECRET,
            "s3cret-",
            "ghp_",
            "eyJ",
            "://",
            "@",
            ":",
            "?token=",
            '"',
            "\\",
            " ",
            "%20",
            ".",
        ],
    ),
    "workflow": Target(
        repository_readers.workflow,
        _files("fuzz/seeds/workflow/*", "golden/release/init/gate/*"),
        [*WORKFLOW, *SHELL],
        mutations.yaml_document,
    ),
    "init": Target(repository_readers.init, _files("fuzz/seeds/init/*"), [*WORKFLOW, *SHELL]),
    "project": Target(
        repository_readers.project,
        _files("fuzz/seeds/project/*"),
        [*SHELL, "*", "**/", "?", "/", "[", "<a>", " @a", ".", "FROM ", "ARG ", "<<EOF", "--from=", ".git#"],
    ),
}
