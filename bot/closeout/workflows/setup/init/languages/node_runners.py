"""How each of JavaScript's runners is started, writes a report, and is configured."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from closeout.core.model import globs
from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.languages.node_install import top_of
from closeout.workflows.setup.init.project import Folder, Keys, Suite

_TESTS = (
    *(
        "**/test/",
        "**/tests/",
        "**/__tests__/",
        "**/__mocks__/",
        "**/__snapshots__/",
        "**/__fixtures__/",
        "spec/",
    ),
    *("**/*.test.*", "**/*.spec.*", "**/*_test.?s", "**/*-test.?s", "test.*s"),
)
# Settings of what compiles the tests, prepares them or fails them on coverage. Protected where they exist.
_BESIDE_ANY_RUNNER = (
    *("tsconfig*.json", "test*/tsconfig*.json", "babel.config.*", ".babelrc*", ".swcrc", ".env.test*"),
    *(".nycrc*", "nyc.config.*", ".c8rc*", "c8.config.*", "**/setupTests.*"),
)
_KEYS_BESIDE_ANY_RUNNER = ("babel", "nyc", "c8", "tsd", "wireit", "config", "workspaces")
_NO_PLAIN_RUN = re.compile(
    r"(^|\s)(--(watch(All)?|ui|debug|headed|inspect\S*|update\S*|dry-run|list(Tests)?|clearCache|showConfig|init"
    r"|help|version)|-u)(\s|$)|^(watch|dev|bench|list|init)(\s|$)"
)


class NodeRunner(NamedTuple):
    name: str
    package: str  # Empty for one that comes with the runtime.
    command: str
    settings: Sequence[str] = ()
    options: str = ""  # These, and `variables`, make it write `{report}`.
    variables: str = ""
    format: str = "junit"  # Empty if it can write no report.
    reporter: str = ""  # A package without which it writes none.
    clash: str = "junit"  # Matches a command whose own choice of report ours would spoil.
    keys: tuple[str, ...] = ("scripts",)  # Of package.json.
    profile: str = ""
    tests: Sequence[str] = _TESTS
    leaves: Sequence[str] = ("coverage/", ".nyc_output/")


RUNNERS = (
    NodeRunner(
        "vitest",
        "vitest",
        "vitest",
        ["vitest.*", "vite.config.*"],
        "--run --reporter=default --reporter=junit --outputFile.junit={report}",
        clash="junit|outputFile",
    ),
    NodeRunner(
        "jest",
        "jest",
        "jest",
        ["jest.config.*", "jest.setup.*", "jest-preset.*", "babel.config.*", ".babelrc*"],
        "--reporters=default --reporters=jest-junit",
        variables="JEST_JUNIT_OUTPUT_FILE={report} JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true",
        reporter="jest-junit",
        clash="JEST_JUNIT_OUTPUT",
        keys=("scripts", "jest", "jest-junit", "babel"),
    ),
    NodeRunner(
        "mocha",
        "mocha",
        "mocha",
        [".mocharc.*", "test/mocha.opts"],
        "--reporter xunit --reporter-option output={report}",
        clash="[jx]unit|reporter-option",
        keys=("scripts", "mocha"),
    ),
    NodeRunner(
        "playwright",
        "@playwright/test",
        "playwright test",
        ["playwright*.config.*"],
        "--reporter=list,junit",
        variables="PLAYWRIGHT_JUNIT_OUTPUT_FILE={report}",
        clash="--reporter",
        profile="e2e",
        tests=["**/e2e/", "**/*-snapshots/", *_TESTS],
        leaves=["test-results/"],
    ),
    NodeRunner(
        "cucumber-js",
        "@cucumber/cucumber",
        "cucumber-js",
        ["cucumber.*"],
        "--format message:{report}",
        format="cucumber",
        clash="closeout-cucumber",
        profile="integration",
        tests=["features/", "**/*.feature", "**/step_definitions/", "**/*.steps.*"],
        leaves=[],
    ),
    # Node reads no option that follows a file's name, and a script may end with one.
    NodeRunner(
        "node",
        "",
        "node --test",
        ["node.config.json"],
        variables='NODE_OPTIONS="$NODE_OPTIONS --test-reporter=spec --test-reporter-destination=stdout'
        ' --test-reporter=junit --test-reporter-destination={report}"',
        clash="--test-reporter|NODE_OPTIONS",
    ),
    NodeRunner(
        "bun", "", "bun test", options="--reporter=junit --reporter-outfile={report}", clash="--reporter"
    ),
)
UNKNOWN = NodeRunner("tests", "", "", format="")
_UNREPORTED = (
    NodeRunner("ava", "ava", "ava", ["ava.config.*"], format="", keys=("scripts", "ava")),
    NodeRunner(
        "tap", "tap", "tap", [".taprc"], format="", keys=("scripts", "tap"), leaves=[".tap/", "coverage/"]
    ),
    NodeRunner("jasmine", "jasmine", "jasmine", ["spec/support/jasmine.*", "jasmine.json"], format=""),
    NodeRunner("karma", "karma", "karma start", ["**/karma*.conf*"], format=""),
    NodeRunner("borp", "borp", "borp", [".borp.y*ml"], format=""),
    *(NodeRunner(name, name, name, format="") for name in ("tape", "uvu")),
)


def runner_of(call: Call) -> NodeRunner | None:
    """The runner that the command starts itself, if it runs the tests once."""
    if _NO_PLAIN_RUN.search(" ".join(call.arguments)):
        return None
    program = "node" if call.program == "tsx" else call.program
    for runner in (*RUNNERS, *_UNREPORTED):
        name, _, word = runner.command.partition(" ")
        is_given = call.has(word) if word.startswith("-") else call.operands[:1] == [word]
        if program == name and (not word or is_given):
            return runner
    return None


def suite_for(folder: Folder, runner: NodeRunner, run: str) -> Suite:
    manifest = folder.json("package.json")
    present = (one for one in _BESIDE_ANY_RUNNER if globs.matching(folder.files, [folder.at(one)]))
    settings = [*runner.settings, *present]
    if "workspaces" in manifest or folder.has("pnpm-workspace.yaml"):  # Each package can have its own.
        settings = [f"**/{one.removeprefix('**/')}" for one in settings]
    suite = folder.suite(runner.name, run, tests=runner.tests, protect=[".npmrc", *settings])
    beside = (key for key in _KEYS_BESIDE_ANY_RUNNER if key in manifest)
    keys = [Keys(folder.at("package.json"), (*runner.keys, *beside))]
    keys += [Keys(folder.at("bunfig.toml"), ("test", "preload"))] if runner.name == "bun" else []
    in_sources = runner.name == "vitest" and folder.mentions("includeSource", *runner.settings)
    return replace(
        suite,
        profile=runner.profile,
        protect=[*keys, *suite.protect, top_of(folder).at(".npmrc")],
        ignore=[folder.at(name) for name in ("node_modules/", *runner.leaves)],
        advice="Tests inside source files (`includeSource`) cannot be kept." if in_sources else "",
    )
