"""Partial runs: some of an item's files or scenarios. They are not proof, and spend no attempt."""

import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from closeout.adapters.git.repository import Repository
from closeout.adapters.git.worktree import changed_since, present_files
from closeout.adapters.os_text import native
from closeout.core.model import globs
from closeout.core.model.errors import Refused
from closeout.core.model.items import CommandItem
from closeout.core.model.scenarios import ID_TAG
from closeout.core.model.wording import code, count, listing
from closeout.formats.reports.feature_lines import tagged_lines
from closeout.formats.text import decode
from closeout.workflows.run.sinks import Plan
from closeout.workflows.run.tasks import Selection, select

_PLACEHOLDER = re.compile(r"""(["']?)\{files\}\1""")
_CASE = re.compile(r"""(["']?)\{case\}\1""")
_TAKES_TAGS = re.compile(r"[^;&|<>#\n]*\b(behave|cucumber(-js)?)(?![^ ])[^;&|<>#\n]*")

# Gives an item's narrowed command and a label for it. Raises Refused if the item cannot be narrowed.
Narrow = Callable[[CommandItem], tuple[tuple[str, ...], str]]


def select_partly(
    plan: Plan, narrow: Narrow, names: Sequence[str], part: str | None, profile: str | None
) -> Selection:
    """Narrowed tasks for the named items, or else for every item that `narrow` fits, proven or not."""
    exhausted = [result for result in plan.results if result.state == "exhausted"]
    whole = select(replace(plan, results=exhausted), names, part, profile)
    commands = {item.id: item for item in plan.pinned.policy.commands} if plan.pinned.policy else {}
    tasks = []
    reasons: list[str] = []
    for task in (task for task in whole.items if task.item in commands):
        try:
            argv, label = narrow(commands[task.item or ""])
            tasks.append(
                replace(task, argv=argv, partial=label, captures=(), red_tests=(), keeps=(), reusable=())
            )
        except Refused as refusal:
            reasons += refusal.reasons
    if not tasks or (names and reasons):
        reasons = [*whole.refusals, *dict.fromkeys(reasons)]
        return Selection(refusals=reasons or ["the selection is empty: there is no command item in it"])
    setup = [replace(step, partial="setup") for step in whole.setup]
    return replace(whole, tasks=[*setup, *tasks])


def to_changed(repository: Repository, merge_base: str) -> Narrow:
    """Files that differ from the merge base, committed or not, and that match the item's `paths`."""
    changed = sorted(changed_since(repository, merge_base).intersection(present_files(repository)))

    def narrow(item: CommandItem) -> tuple[tuple[str, ...], str]:
        written = ("**/__pycache__/", *item.reports.junit, *item.reports.cucumber, *item.captures)
        files = globs.matching(changed, item.paths) if item.paths else inside(item, changed)
        files = [path for path in files if not globs.matches(path, written)]
        if not files:
            raise Refused(f"the selection is empty: no changed file belongs to {code(item.id)}")
        return file_command(item, files), count(len(files), "changed file")

    return narrow


def to_files(repository: Repository, wanted: Sequence[str]) -> Narrow:
    """Selects files by name, folder or pattern, each relative to the repository's root."""
    present, found = present_files(repository), []
    for name in wanted:
        patterns = ["**"] if name == "." else [name, f"{name}/"]
        if not (matched := [name] if name in present else globs.matching(present, patterns)):
            raise Refused(f"the selection is empty: no file matches {code(name, 300)}")
        found += matched
    files = list(dict.fromkeys(found))
    return lambda item: (file_command(item, files), count(len(files), "file"))


def to_scenarios(repository: Repository, ids: Sequence[str]) -> Narrow:
    """Selects scenarios as FILE:LINE for `fileCommand`, or else by `--tags` for behave or Cucumber."""
    tags = [ID_TAG + id.removeprefix("@").removeprefix(ID_TAG[1:]) for id in dict.fromkeys(ids)]
    features = [path for path in present_files(repository) if path.endswith(".feature")]
    texts = {path: decode((repository.root / native(path)).read_bytes(), path) for path in features}
    places = []
    for tag in tags:
        found = [
            f"{path}:{n}" for path, text in texts.items() if tag in text for n in tagged_lines(text, tag)
        ]
        if not found:
            raise Refused(f"the selection is empty: no valid feature file has a scenario tagged {code(tag)}")
        places += found

    def narrow(item: CommandItem) -> tuple[tuple[str, ...], str]:
        label, script = listing(tags), (item.run or shlex.join(item.argv)).strip()
        takes_tags = _TAKES_TAGS.fullmatch(script)
        if not (item.reports.cucumber or takes_tags):
            raise Refused(f"{code(item.id)} has no Cucumber report, so it runs no scenarios")
        if not (own := inside(item, places)):
            raise Refused(f"the selection is empty: {label} is outside the folder of {code(item.id)}")
        if takes_tags and not item.file_command:
            return ("sh", "-c", f'{script} "$@"', "sh", "--tags", " or ".join(tags)), label
        return file_command(item, own), label

    return narrow


def inside(item: CommandItem, paths: Sequence[str]) -> list[str]:
    return [path for path in paths if item.cwd == "." or path.startswith(f"{item.cwd}/")]


def file_command(item: CommandItem, paths: Sequence[str], options: Sequence[str] = ()) -> tuple[str, ...]:
    """The item's `fileCommand`. Paths are passed as arguments, so none can become shell code or an option."""
    if item.file_command is None:
        raise Refused(f"{code(item.id)} has no `fileCommand` in the pinned policy, so it can only run whole")
    names = [_argument(item, path) for path in paths]
    return ("sh", "-c", _PLACEHOLDER.sub('"$@"', item.file_command), "sh", *options, *names)


def case_command(item: CommandItem, path: str, case: str) -> tuple[str, ...]:
    script = _CASE.sub('"$2"', _PLACEHOLDER.sub('"$1"', item.case_command or ""))
    return ("sh", "-c", script, "sh", _argument(item, path), case)


def _argument(item: CommandItem, path: str) -> str:
    name = posixpath.relpath(f"/{path}", f"/{item.cwd}")
    return f"./{name}" if name.startswith(("-", "+", "@")) else name
