"""The text of the policy and of the workflows, from the shipped templates."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template
from textwrap import wrap

import yaml

from closeout.adapters.github.checks import GATE_WORKFLOW, RECORD_WORKFLOW, SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.formats.github.workflows import CiChecks, Workflow
from closeout.workflows.setup.init.project import Suite, Tool


def policy(suites: Sequence[Suite], checks: CiChecks, solo: bool) -> str:
    ids: set[str] = set()
    setup = [
        line
        for step in dict.fromkeys(step for suite in suites for step in suite.setup)
        for line in _entry(id=_new_id(step.id, step.folder, ids), cwd=_cwd(step.folder), run=step.run)
    ]
    commands = [
        line for suite in suites for line in _command(suite, _new_id(suite.runner, suite.folder, ids))
    ]
    return Template(_template("policy.yaml")).substitute(
        solo=str(solo).lower(),
        protect=_block(_listed((path for suite in suites for path in suite.protect), 2)),
        ignore=_block(_listed((path for suite in suites for path in suite.ignore), 2)),
        setup=_block(setup),
        commands="\n".join(commands),
        ci="\n".join(_ci(checks)),
    )


def workflows(
    suites: Sequence[Suite], others: Sequence[Workflow], action: str, server: str | None
) -> dict[str, str]:
    """The workflows' texts, by path. With a `server`, the App is the gate, so only recording is needed."""

    def shipped(path: str) -> str:
        template = _template(f"workflows/{path.rpartition('/')[2]}")
        return re.sub(r"YOUR-ORG/closeout@.*", lambda _: action, template)

    record = shipped(RECORD_WORKFLOW)
    # The runner has one version of each tool on its PATH, so the first project's decides.
    tools = {tool.uses or tool.run: tool for suite in reversed(suites) for tool in suite.tools}
    order = dict.fromkeys(tool.uses or tool.run for suite in suites for tool in suite.tools)
    if steps := [line for key in order for line in _step(tools[key])]:
        record = _replace(record, r" *# Set up your language.*", "\n".join(steps))
    if server:
        record = _replace(record, r"(?=    steps:)", "      id-token: write # to report to the App\n")
        return {RECORD_WORKFLOW: f"{record}        with:\n          server: {_scalar(server)}\n"}
    names = ["Closeout record", "Closeout wake", "Closeout schedule", "Closeout review"]
    names += [one.filter for one in others if one.reports_on_pulls]
    gate = _replace(shipped(GATE_WORKFLOW), r"(?<=workflows:) \[.*", _block(_listed(names, 6)))
    return {
        RECORD_WORKFLOW: record,
        WAKE_WORKFLOW: shipped(WAKE_WORKFLOW),
        GATE_WORKFLOW: gate,
        SCHEDULE_WORKFLOW: shipped(SCHEDULE_WORKFLOW),
    }


def _command(suite: Suite, id: str) -> Iterator[str]:
    yield from _entry(
        id=id,
        kind="command",
        profile=suite.profile,
        cwd=_cwd(suite.folder),
        run=suite.run,
        fileCommand=suite.file_command,
    )
    yield from _comment(suite.advice, 4)
    if "cucumber" in suite.reports:
        yield from _comment("Each scenario that the linked issue tags @bdd-<id> must pass in this report.", 4)
    for format, path in suite.reports.items():
        yield from ("    reports:", f"      {format}:", *_listed([path], 8))


def _ci(checks: CiChecks) -> Iterator[str]:
    if not checks.names:
        yield from _comment("Every check on the head commit must be complete, and none failed.", 2)
        yield from _entry(id="ci", kind="ci")
        return
    yield from _comment("These checks must succeed. Rename one here when you rename its job.", 2)
    yield from (*_entry(id="ci", kind="ci"), "    checks:", *_listed(checks.names, 6))
    for name, reason in checks.left_out.items():
        yield from _comment(f"Not {name}: {reason}.", 6)


def _step(tool: Tool) -> Iterator[str]:
    yield f"      - uses: {tool.uses}" if tool.uses else f"      - run: {_scalar(tool.run)}"
    if tool.inputs:
        yield "        with:"
        yield from (f"          {name}: {_scalar(value)}" for name, value in tool.inputs.items())


def _new_id(name: str, folder: str, taken: set[str]) -> str:
    id = stem = "-".join([name, *re.findall(r"[a-z0-9]+", folder.lower())])
    number = 1
    while id in taken:
        number += 1
        id = f"{stem}-{number}"
    taken.add(id)
    return id


def _cwd(folder: str) -> str:
    return "" if folder == "." else folder


def _entry(**values: str) -> list[str]:
    first, *rest = (f"{key}: {_scalar(value)}" for key, value in values.items() if value)
    return [f"  - {first}", *(f"    {line}" for line in rest)]


def _listed(values: Iterable[str], indent: int) -> list[str]:
    return [f"{' ' * indent}- {_scalar(value)}" for value in dict.fromkeys(values)]


def _block(lines: Sequence[str]) -> str:
    return "".join(f"\n{line}" for line in lines) or " []"


def _comment(text: str, indent: int) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return [f"{' ' * indent}# {line}" for line in wrap(printable, 100, break_on_hyphens=False)]


def _scalar(text: str) -> str:
    """The text as a one-line YAML scalar, quoted only where needed."""
    style = None if text.isprintable() else '"'
    return yaml.safe_dump([text], default_style=style, width=math.inf, allow_unicode=True)[2:-1]


def _replace(template: str, pattern: str, text: str) -> str:
    return re.sub(pattern, lambda _: text, template, count=1)


def _template(name: str) -> str:
    return files("closeout").joinpath(f"templates/{name}").read_text(encoding="utf-8")
