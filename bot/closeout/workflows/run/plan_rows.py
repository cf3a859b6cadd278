"""`closeout run --plan FILE --task ID`: from a row's `Verify` cell to the commands that it names."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from closeout.adapters.git.repository import Repository
from closeout.adapters.git.worktree import present_files
from closeout.adapters.os_text import native
from closeout.core.model import globs
from closeout.core.model.errors import Unreadable, WrongUsage
from closeout.core.model.items import CommandItem
from closeout.core.model.tasks import PROFILES
from closeout.core.model.wording import code, listing
from closeout.formats.case_names import name_patterns
from closeout.formats.text import decode
from closeout.workflows.run import partial
from closeout.workflows.run.sinks import Plan
from closeout.workflows.run.tasks import Selection, select

_MANUAL = re.compile(r"[*_]{0,3}manual[*_]{0,3} ?:[*_]{0,3}", re.IGNORECASE)
_QUOTES = "\"'\u201c\u201d\u2018\u2019"
_NESTING = re.compile(f"[{_QUOTES}]? [>\u203a] [{_QUOTES}]?")  # As in "cart" > "adds an item".
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


class TestRunner(NamedTuple):
    command: str  # A regular expression that finds it in a `fileCommand`.
    endings: tuple[str, ...]  # Of its test files.
    name_option: str  # Takes a regular expression for a test's name. pytest has none.


_RUNNERS = (
    TestRunner(r"pytest", (".py",), ""),
    TestRunner(r"behave|cucumber", (".feature",), "--name"),
    TestRunner(r"jest|vitest", _SCRIPTS, "--testNamePattern"),
    TestRunner(r"mocha|playwright", _SCRIPTS, "--grep"),
    TestRunner(r"node\b.* --test|bun test", _SCRIPTS, "--test-name-pattern"),
)


def verify_cell(file: str, task: str) -> str:
    """Raises WrongUsage unless the plan has exactly one such row."""
    from closeout.formats.project.task_plan import read_rows  # Only `--plan` waits for the Markdown reader.

    try:
        rows = read_rows(Path(file).read_bytes(), code(file, 300))
    except OSError as error:
        raise Unreadable(f"the plan {code(file, 300)} cannot be read: {error.strerror}") from None
    if not rows:
        raise WrongUsage(f"{code(file, 300)} has no row in a table with the columns `ID` and `Verify`")
    id = _spelled(task.strip(), (row.id for row in rows))
    cells = list(dict.fromkeys(row.verify for row in rows if row.id == id))
    if not cells:
        raise WrongUsage(f"the plan has no row {code(task)}; it has {listing((row.id for row in rows), 100)}")
    if len(cells) > 1:
        raise WrongUsage(f"the plan has several rows {code(task)}, which name {listing(cells)}; keep one")
    return cells[0]


def manual_text(cell: str) -> str | None:
    return cell[mark.end() :].strip() if (mark := _MANUAL.match(cell)) else None


def select_row(
    repository: Repository, plan: Plan, cell: str, chosen: Sequence[str], part: str | None
) -> Selection:
    """`chosen` are the items that may run a test file. With none, it is the one that fits best."""
    if plan.pinned.errors:
        return select(plan)  # It refuses, with the policy's errors.
    if item := _spelled(cell, plan.pinned.item_digests):
        return select(plan, [item], part)
    if profile := _spelled(cell, (*PROFILES, "all")):
        return select(plan, (), part, profile)

    name, _, quoted = cell.partition(">")
    name, quoted = name.strip().removeprefix("./"), quoted.strip()
    present = present_files(repository)
    path = _spelled(name, present)
    files = [path] if path else globs.matching(present, [name, f"{name.rstrip('/')}/"])
    if not files:
        raise WrongUsage(
            f"the row's `Verify` cell, {code(cell or 'empty', 300)}, names no test file, item or profile."
            f" The items are {listing(plan.pinned.item_digests, 50) or 'none'}, and the profiles are"
            f" {listing([*PROFILES, 'all'], 4)}. Start the cell with `manual:` for a check by hand"
        )
    if not quoted:
        narrow = partial.to_files(repository, files)
    elif path is None:
        raise WrongUsage(f"{code(name)} is not one file, so it cannot go with a case")
    else:
        narrow = _to_case(repository, path, quoted[1:-1] if quoted[0] in _QUOTES else quoted)
    return partial.select_partly(plan, narrow, chosen or [_item_for(plan, files)], part, None)


def _spelled(name: str, names: Iterable[str]) -> str | None:
    """The name as the list spells it, if letter case alone differs and only one fits."""
    found = {each for each in names if each.casefold() == name.casefold()}
    return name if name in found else found.pop() if len(found) == 1 else None


def _runner(item: CommandItem) -> TestRunner | None:
    return next(
        (each for each in _RUNNERS if re.search(rf"\b({each.command})\b", item.file_command or "")), None
    )


def _item_for(plan: Plan, files: list[str]) -> str:
    def is_its_type(item: CommandItem) -> bool:
        runner = _runner(item)
        if runner is None:
            return bool(item.reports.cucumber) == any(file.endswith(".feature") for file in files)
        return any(file.endswith(runner.endings) for file in files)

    commands = plan.pinned.policy.commands if plan.pinned.policy else ()
    items = [item for item in commands if item.file_command and partial.inside(item, files)]
    preferences: list[Callable[[CommandItem], object]] = [
        is_its_type,
        lambda item: not item.paths or globs.matching(files, item.paths),
        lambda item: item.cwd != ".",
    ]
    for is_preferred in preferences:
        items = list(filter(is_preferred, items)) or items
    if not items:
        raise WrongUsage(f"no item of the pinned policy has a `fileCommand` that can run {listing(files)}")
    if len(items) > 1:
        ids = listing((item.id for item in items), 20)
        raise WrongUsage(f"{ids} can each run {listing(files)}; name one: `closeout run ITEM --plan ...`")
    return items[0].id


def _to_case(repository: Repository, path: str, case: str) -> partial.Narrow:
    source = decode((repository.root / native(path)).read_bytes(), path)
    absent = WrongUsage(f"{code(path, 300)} has no case {code(case, 300)} that can be run")

    def narrow(item: CommandItem) -> tuple[tuple[str, ...], str]:
        runner, label = _runner(item), f"{code(case)} in {code(path)}"
        if runner and runner.name_option and not item.case_command:
            innermost = _NESTING.split(case)[-1]
            patterns = name_patterns(path, source, case) or name_patterns(path, source, innermost)
            if not (innermost and patterns):
                raise absent
            return partial.file_command(item, [path], [f"{runner.name_option}={'|'.join(patterns)}"]), label
        test = case.partition("[")[0].rpartition("::")[2]
        if not test or test not in source:
            raise absent
        if item.case_command:
            return partial.case_command(item, path, case), label
        if runner is None:
            raise WrongUsage(
                f"Closeout cannot tell how {code(item.id)} picks a case; give it a `caseCommand`"
            )
        if "::" in case or re.search(rf"^(async def|def|class) {re.escape(test)}\b", source, re.MULTILINE):
            return partial.file_command(item, [f"{path}::{case}"]), label
        return partial.file_command(item, [path], ["-k", case]), label

    return narrow
