"""Vitest, Jest, Mocha, Playwright and cucumber-js, under npm, pnpm, Yarn or Bun."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from closeout.formats.loose import table, text
from closeout.workflows.setup.init.project import Folder, Install, Suite, Tool

MANIFESTS = ("package.json",)
_SETUP_NODE = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0"
_SETUP_PNPM = "pnpm/action-setup@fc06bc1257f339d1d5d8b3a19a8cae5388b55320 # v5.0.0"
_SETUP_BUN = "oven-sh/setup-bun@0c5077e51419868618aeaa5fe8019c62421857d6 # v2.2.0"
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_NO_PLAIN_RUN = re.compile(
    r"\b(watch(All)?|ui|debug|headed|inspect|bench|update\w*|dry-run)\b|\s-[wu]\b"
    r"|(\s--|vitest\s+)(list(Tests)?|clearCache|showConfig|init|help|version)\b"
)
# What may stand before the command word: variables, and programs that only start it.
_LAUNCHERS = r"""(\w+=("[^"]*"|'[^']*'|[^\s"']*)\s+|(cross-env|npx|nyc|c8|node)\s+(--\S+\s+)*)*"""


class _Runner(NamedTuple):
    name: str
    package: str
    program: str
    settings: Sequence[str]
    options: str  # These, and `variables`, make it write `{report}`.
    variables: str = ""
    format: str = "junit"
    reporter: str = ""  # A package without which it writes none.
    profile: str = ""
    leaves: Sequence[str] = ("coverage/",)


RUNNERS = (
    _Runner(
        "vitest",
        "vitest",
        "vitest",
        ["vitest.*", "vite.config.*"],
        "--run --reporter=default --reporter=junit --outputFile.junit={report}",
    ),
    _Runner(
        "jest",
        "jest",
        "jest",
        ["jest.config.*"],
        "--reporters=default --reporters=jest-junit",
        variables="JEST_JUNIT_OUTPUT_FILE={report} JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true",
        reporter="jest-junit",
    ),
    _Runner(
        "mocha",
        "mocha",
        "mocha",
        [".mocharc.*"],
        "--reporter xunit --reporter-option output={report}",
        leaves=["coverage/", ".nyc_output/"],
    ),
    _Runner(
        "playwright",
        "@playwright/test",
        "playwright test",
        ["playwright.config.*"],
        "--reporter=list,junit",
        variables="PLAYWRIGHT_JUNIT_OUTPUT_FILE={report}",
        profile="e2e",
        leaves=["test-results/"],
    ),
    _Runner(
        "cucumber-js",
        "@cucumber/cucumber",
        "cucumber-js",
        ["cucumber.*"],
        "--format message:{report}",
        format="cucumber",
        profile="integration",
        leaves=[],
    ),
)


class _NodeManager(NamedTuple):
    tools: Sequence[Tool]
    install: str
    execute: str  # Starts an installed program, and never downloads one.
    script: str  # Starts the script `{}`, which gets the words that follow.


def suites(folder: Folder) -> Iterator[Suite]:
    manifest = folder.json("package.json")
    packages = {*table(manifest, "dependencies"), *table(manifest, "devDependencies")}
    # In a workspace, everything is installed from the folder with the lock file.
    top = next((above for above in folder.upwards() if above.first(*_LOCKS)), folder)
    for runner in (runner for runner in RUNNERS if runner.package in packages):
        manager, (script, note) = _manager(top), _script(folder, runner)
        start = (
            manager.script.format(shlex.quote(script)) if script else f"{manager.execute} {runner.program}"
        )
        setup = [Install("install-node", top.path, manager.install)]
        if runner.name == "playwright":
            browsers = f"{manager.execute} playwright install ${{CI:+--with-deps}}"
            setup.append(Install("install-browsers", folder.path, browsers))
        suite = Suite(
            runner=runner.name,
            folder=folder.path,
            run=start.removesuffix(" --"),
            profile=runner.profile,
            tools=manager.tools,
            setup=setup,
            advice=note,
            protect=[*map(folder.at, ("package.json", ".npmrc", *runner.settings)), top.at(".npmrc")],
            ignore=[folder.at(name) for name in ("node_modules/", *runner.leaves)],
        )
        if runner.reporter and runner.reporter not in packages:
            advice = f"For failing names, add {runner.reporter} and list its file in `reports.junit`."
            yield replace(suite, advice=f"{note} {advice}".strip())
        else:
            report = f"closeout-{runner.name}.{'xml' if runner.format == 'junit' else 'ndjson'}"
            words = [runner.variables.format(report=report), start, runner.options.format(report=report)]
            yield replace(suite, run=" ".join(words).strip(), reports={runner.format: folder.at(report)})


def _script(folder: Folder, runner: _Runner) -> tuple[str | None, str]:
    """The package.json script that runs all the tests, or else a note. It must end with the runner."""
    program = re.escape(runner.program)
    ends_with_it = re.compile(rf"(^|&&|;)\s*{_LAUNCHERS}(\S*/)?{program}(\.js)?(\s[^&|;>]*)?$")
    scripts = {name: text(script) for name, script in table(folder.json("package.json"), "scripts").items()}
    runs = {name: script for name, script in scripts.items() if not _NO_PLAIN_RUN.search(script)}
    names = [name for name, script in runs.items() if ends_with_it.search(script)]
    if "test" in names:
        return "test", ""
    if len(names) == 1 and names[0].startswith("test"):
        return names[0], ""
    if not any(runner.program in script for script in scripts.values()):
        return None, ""
    return None, (
        f"No script in package.json is sure to run all the tests, so this starts {runner.program} itself."
        " Add any settings that your scripts give it."
    )


def _manager(folder: Folder) -> _NodeManager:
    manifest, lock = folder.json("package.json"), folder.first(*_LOCKS)
    named, _, version = text(manifest.get("packageManager")).partition("@")
    node = _setup_node(folder)
    frozen = " --frozen-lockfile" if lock else ""
    match named or _LOCKS.get(lock or ""):
        case "pnpm":
            old = re.match(r"lockfileVersion: '?6", folder.text("pnpm-lock.yaml"))
            given = {"package_json_file": folder.at("package.json")}
            pnpm = Tool(_SETUP_PNPM, given if named else {"version": "8" if old else "10"})
            return _NodeManager([pnpm, node], f"pnpm install{frozen}", "pnpm exec", "pnpm run {}")
        case "yarn" if folder.has(".yarnrc.yml") or (version and not version.startswith("1.")):
            install = "yarn install --immutable" if lock else "yarn install --no-immutable"
            return _NodeManager([node, Tool(run="corepack enable")], install, "yarn run", "yarn run {}")
        case "yarn":
            return _NodeManager([node], f"yarn install{frozen}", "yarn run", "yarn run {}")
        case "bun":
            return _NodeManager([node, Tool(_SETUP_BUN)], f"bun install{frozen}", "bun run", "bun run {}")
    install = "npm ci" if lock else "npm install --no-package-lock"
    return _NodeManager([node], install, "npx --no-install", "npm run {} --")


def _setup_node(folder: Folder) -> Tool:
    # Its cache turns itself on when package.json names npm, and fails unless the root has a lock file.
    return Tool(_SETUP_NODE, {**_node_version(folder), "package-manager-cache": "false"})


def _node_version(folder: Folder) -> dict[str, str]:
    for above in folder.upwards():
        if name := above.first(".nvmrc", ".node-version"):
            return {"node-version-file": above.at(name)}
    if "node" in table(folder.json("package.json"), "engines"):
        return {"node-version-file": folder.at("package.json")}
    return {"node-version": "24"}
