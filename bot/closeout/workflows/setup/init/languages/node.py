"""JavaScript's runners, started directly or by a script of package.json."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.calls import Call, call_of, calls_in
from closeout.workflows.setup.init.languages.node_install import SETUP_BUN, NodeManager, manager_of, top_of
from closeout.workflows.setup.init.languages.node_runners import (
    RUNNERS,
    UNKNOWN,
    NodeRunner,
    runner_of,
    suite_for,
)
from closeout.workflows.setup.init.project import Folder, InstallStep, Keys, Suite, WorkflowStep

MANIFESTS: Sequence[str] = ("package.json",)
LOOKED_FOR: Sequence[str] = (
    *(f"{runner.name}: {runner.package} in package.json" for runner in RUNNERS if runner.package),
    "node, bun: a script in package.json, or a workflow, that runs `node --test` or `bun test`",
)
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all")
_EVERY_PACKAGE = ("-r", "--recursive", "--filter", "-F", "--workspace", "--workspaces", "-ws", "workspaces")
_DEEPEST = 4  # Scripts may call each other in a circle.


class _Start(NamedTuple):
    """A runner that a command starts."""

    runner: NodeRunner
    call: Call  # The runner's own command, which may be inside a script.
    dashes: int | None  # How many `--` carry an option to it. None if nothing does.


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    if not folder.has("package.json"):
        return
    top = top_of(folder)
    manager = manager_of(top)
    for runner in RUNNERS:
        theirs = [call for call in ci if [one.runner for one in _starts(folder, call)] == [runner]]
        guess, note = _guess(folder, runner, manager)
        is_used = runner.package in _packages(folder) if runner.package else theirs or guess
        call = theirs[0] if theirs else call_of(guess or f"{manager.execute} {runner.command}")
        if not (is_used and call and (suite := recognise(folder, call))):
            continue
        setup = [InstallStep("install-node", top.path, manager.install)]
        if runner.name == "playwright":
            browsers = f"{manager.execute} playwright install ${{CI:+--with-deps}}"
            setup.append(InstallStep("install-browsers", folder.path, browsers))
        if theirs and (
            build := next((one for one in ci if _script_name(_scripts(folder), one) == "build"), None)
        ):
            setup.append(InstallStep("build", folder.path, build.text))
        tools = [*manager.tools, *([WorkflowStep(SETUP_BUN)] if runner.name == "bun" else [])]
        advice = suite.advice if theirs else f"{note} {suite.advice}".strip()
        yield replace(suite, tools=tools, setup=setup, advice=advice)


def _guess(folder: Folder, runner: NodeRunner, manager: NodeManager) -> tuple[str | None, str]:
    """The command for the script that runs all the runner's tests, or else a note."""
    commands = {name: manager.script.format(shlex.quote(name)) for name in _scripts(folder)}
    calls = {name: call_of(command) for name, command in commands.items()}
    names = [name for name, call in calls.items() if call and _can_report(runner, _starts(folder, call))]
    if "test" in names:
        return commands["test"], ""
    if len(names) == 1 and names[0].startswith("test"):
        return commands[names[0]], ""
    if not any(runner.command in script for script in _scripts(folder).values()):
        return None, ""
    return None if runner.package else runner.command, (
        f"No script in package.json is sure to run all the tests, so this starts {runner.command} itself."
        " Add any settings that your scripts give it."
    )


def recognise(folder: Folder, call: Call) -> Suite | None:
    if call.program in _MANAGERS and call.has(*_EVERY_PACKAGE):
        suite = suite_for(folder, UNKNOWN, call.text)
        everywhere = [Keys(folder.at("**/package.json"), UNKNOWN.keys), *suite.protect]
        return replace(suite, protect=everywhere) if "test" in call.operands else None
    starts = _starts(folder, call)
    if not starts:
        scripts = _scripts(folder) if call.program in _MANAGERS else {}
        is_test = _script_name(scripts, call) == "test" and not scripts["test"].startswith("echo")
        return suite_for(folder, UNKNOWN, call.text) if is_test else None
    runner, own, dashes = next((one for one in starts if one.runner.format), starts[0])
    suite = suite_for(folder, runner, call.text)
    others = [suite_for(folder, one.runner, "") for one in starts if one.runner != runner]
    suite = replace(
        suite,
        protect=[*suite.protect, *(entry for one in others for entry in one.protect)],
        ignore=[*suite.ignore, *(entry for one in others for entry in one.ignore)],
    )
    if runner.reporter and runner.reporter not in _packages(folder) | _packages(top_of(folder)):
        return replace(
            suite, advice=f"For failing names, add {runner.reporter} and list its file in `reports.junit`."
        )
    if not _can_report(runner, starts) or re.search(runner.clash, f"{call.text} {own.text}"):
        return replace(
            suite,
            advice="For failing names and kept tests, have it write JUnit, and list that in `reports.junit`.",
        )
    report = f"closeout-{runner.name}.{'xml' if runner.format == 'junit' else 'ndjson'}"
    options, at = runner.options.format(report=report), None
    if options and dashes:  # Each npm takes one `--` for itself.
        options, at = "-- " * (dashes - call.after.count("--")) + options, len(call.after)
    run = call.adding(options, runner.variables.format(report=report), at)
    return suite.reporting(run, **{runner.format: folder.at(report)})


def _can_report(runner: NodeRunner, starts: Sequence[_Start]) -> bool:
    """The runner starts once, or it would overwrite its report, and our options reach it."""
    own = [one for one in starts if one.runner == runner]
    return bool(runner.format) and len(own) == 1 and (own[0].dashes is not None or not runner.options)


def _starts(folder: Folder, call: Call) -> list[_Start]:
    """Each script is followed once at each depth, however many others call it."""
    scripts = _scripts(folder) if call.program in (*_MANAGERS, *_SCRIPT_RUNNERS) else {}

    def of_call(call: Call, depth: int) -> list[_Start]:
        if runner := runner_of(call):
            return [_Start(runner, call, 0)]
        if depth > _DEEPEST:
            return []
        if name := _script_name(scripts, call):
            own = int(call.program == "npm")
            return [
                start if start.dashes is None else start._replace(dashes=start.dashes + own)
                for start in of_script(name, depth)
            ]
        if call.program in (*_MANAGERS, "node"):
            started = call.inner("run", "exec", "x", "dlx")
            return of_call(started, depth + 1) if started and runner_of(started) else []
        patterns = call.operands if call.program in _SCRIPT_RUNNERS else []
        several = [name for name in scripts if any(fnmatchcase(name, word) for word in patterns)]
        return [start._replace(dashes=None) for name in several for start in of_script(name, depth)]

    @cache
    def of_script(name: str, depth: int) -> list[_Start]:
        """Two starts of a runner tell as much as many. Options reach only the last command."""
        inner, found = calls_in(scripts[name]), list[_Start]()
        is_redirected = ">" in scripts[name].rpartition("&")[2]
        for one in inner:
            for start in of_call(one, depth + 1):
                if sum(earlier.runner == start.runner for earlier in found) < 2:
                    is_open = one is inner[-1] and not is_redirected
                    found.append(start if is_open else start._replace(dashes=None))
        return found

    return of_call(call, 0)


def _script_name(scripts: Collection[str], call: Call) -> str | None:
    """The script of package.json that the command runs."""
    if call.program not in _MANAGERS or call.has("--prefix", "--cwd", "-C", "--dir", "-w", *_EVERY_PACKAGE):
        return None
    match call.program, call.operands:
        case _, ["run" | "run-script", name, *_]:
            pass
        case "npm", ["test" | "t" | "it" | "cit" | "install-test", *_]:
            name = "test"
        case "pnpm" | "yarn" | "bun", [name, *_] if name != "install":
            pass
        case _:
            return None
    return name if name in scripts else None


def _scripts(folder: Folder) -> dict[str, str]:
    return {name: text(script) for name, script in table(folder.json("package.json"), "scripts").items()}


def _packages(folder: Folder) -> set[str]:
    manifest = folder.json("package.json")
    return {*table(manifest, "dependencies"), *table(manifest, "devDependencies")}
