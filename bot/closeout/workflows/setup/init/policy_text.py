"""The text of the policy, from the shipped template."""

import re
from collections.abc import Iterator, Sequence
from string import Template

from closeout.formats.github.workflows import CiChecks
from closeout.workflows.setup.init.ci_text import ci_item
from closeout.workflows.setup.init.project import Keys, Suite
from closeout.workflows.setup.init.yaml_text import block, comment, entry, listed, template


def policy(suites: Sequence[Suite], checks: CiChecks, solo: bool) -> str:
    ids = {suite.id for suite in suites}
    setup = [
        line
        for step in dict.fromkeys(step for suite in suites for step in suite.setup)
        for line in entry(id=new_id(step.id, step.folder, ids), cwd=_cwd(step.folder), run=step.run)
    ]
    commands = [
        line
        for suite in suites
        for line in _items(suite, suite.id or new_id(suite.runner, suite.folder, ids), ids)
    ]
    return Template(template("policy.yaml")).substitute(
        solo=str(solo).lower(),
        protect=block(_protect([entry for suite in suites for entry in suite.protect])),
        ignore=block(listed((path for suite in suites for path in suite.ignore), 2)),
        setup=block(setup),
        commands="\n".join(commands),
        ci="\n".join(ci_item(checks, always_tested=not all(suite.scope for suite in suites))),
    )


def _protect(entries: Sequence[str | Keys]) -> list[str]:
    whole = [one for one in entries if isinstance(one, str)]
    keys: dict[str, dict[str, None]] = {}
    for one in entries:
        if isinstance(one, Keys) and one.path not in whole:
            keys.setdefault(one.path, {}).update(dict.fromkeys(one.keys))
    sparing = {one.path for one in entries if isinstance(one, Keys) and one.except_versions}
    all_of = {one.path for one in entries if isinstance(one, Keys) and not one.keys}
    lines = listed(whole, 2)
    for path, names in keys.items():
        lines += entry(path=path) if path in all_of else _keys(path, [*names])
        lines += ["    exceptVersions: true"] if path in sparing else []
    return lines


def _keys(path: str, keys: Sequence[str]) -> list[str]:
    """On one line if Prettier would leave it so. `*`, `:` and `!` need quotes inside brackets."""
    line = "    keys: [{}]".format(", ".join(f'"{key}"' if re.search(r"[*:!]", key) else key for key in keys))
    return [*entry(path=path), *([line] if len(line) <= 80 else ["    keys:", *listed(keys, 6)])]


def _items(suite: Suite, id: str, taken: set[str]) -> Iterator[str]:
    yield from _command(suite, id)
    if suite.reports and suite.tests:
        yield from comment(
            "Each test that passed on the merge base must still pass, as it was written there.", 2
        )
        kept = new_id(f"kept-{id}", ".", taken)
        yield from entry(id=kept, kind="keptTests", command=id, tests=suite.tests, **suite.scope)


def _command(suite: Suite, id: str) -> Iterator[str]:
    yield from entry(
        id=id,
        kind="command",
        profile=suite.profile,
        cwd=_cwd(suite.folder),
        run="" if suite.shell else suite.run,
        exec=[*suite.shell, suite.run] if suite.shell else (),
        fileCommand=suite.file_command,
        parts=suite.parts,
        **suite.scope,
    )
    if suite.timeout_seconds:
        yield f"    timeoutSeconds: {suite.timeout_seconds}"
    yield from comment(suite.advice, 4)
    if "cucumber" in suite.reports:
        yield from comment("Each scenario that the linked issue tags @bdd-<id> must pass in this report.", 4)
    for format, path in suite.reports.items():
        yield from ("    reports:", f"      {format}:", *listed([path], 8))


def new_id(name: str, folder: str, taken: set[str]) -> str:
    id = stem = "-".join([name, *re.findall(r"[a-z0-9]+", folder.lower())])
    number = 1
    while id in taken:
        number += 1
        id = f"{stem}-{number}"
    taken.add(id)
    return id


def _cwd(folder: str) -> str:
    return "" if folder == "." else folder
