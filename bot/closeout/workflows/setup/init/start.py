"""Looks at a repository, and writes the files that it lacks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from closeout.adapters.app_client.server import check_address
from closeout.adapters.git.checkout import current_branch, find_base
from closeout.adapters.git.repository import Git, Repository
from closeout.adapters.github.checks import GATE_WORKFLOW, RECORD_WORKFLOW, SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.adapters.installed import installed
from closeout.adapters.os_text import native, readable
from closeout.core.model.errors import Refused, Unreadable, WrongUsage
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import code, short
from closeout.formats.github.workflows import ci_checks, is_workflow, read_workflows
from closeout.workflows.setup.init import policy_text, workflow_text
from closeout.workflows.setup.init.project import Folder, Suite
from closeout.workflows.setup.init.runners import LOOKED_FOR, find_suites

_OURS = (RECORD_WORKFLOW, WAKE_WORKFLOW, GATE_WORKFLOW, SCHEDULE_WORKFLOW)


@dataclass(frozen=True, kw_only=True)
class Started:
    base: str
    suites: Sequence[Suite]
    checks: Sequence[str]
    action: str | None
    written: Sequence[str]
    kept: Sequence[str]
    notes: Sequence[str]
    errors: Sequence[str]


def start(
    repository: Repository,
    is_solo: Callable[[], bool],
    action: str | None,
    server: str | None,
    run: str | None,
) -> Started:
    """`is_solo` is asked only if a policy is to be written. `run` takes the place of the runners found."""
    _check(action, server, run)
    root, base = repository.root, _base(repository.git)
    listed = repository.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    project = Folder(root, frozenset(path for path in listed if (root / native(path)).is_file()))
    suites = find_suites(project)
    if run:
        suites = [_own_command(run, suites)]
    theirs = [path for path in project.files if is_workflow(path) and path not in _OURS]
    others, unreadable = read_workflows(
        {readable(path): (root / native(path)).read_bytes() for path in theirs}
    )
    checks = ci_checks(others, base)
    notes = [f"A workflow was passed over: {error}" for error in unreadable]

    # Only the first policy path that exists is ever read.
    kept = [path for path in POLICY_PATHS if _exists(root / path)][:1]
    wanted = {}
    if not kept:
        if not suites:
            raise Refused(
                "found no test runner here or two folders down, so nothing was written;"
                " give your test command with `--run COMMAND`. It looked for:",
                *LOOKED_FOR,
            )
        wanted[POLICY_PATHS[0]] = policy_text.policy(suites, checks, is_solo())
        notes += [f"Left {code(name)} out of `checks`: {why}." for name, why in checks.left_out.items()]
        notes += [f"{suite.runner}: {suite.advice}" for suite in suites if suite.advice]

    action, remark = (action, None) if action else _installed_action()
    workflows = workflow_text.workflows(suites, others, action or "", server)
    kept += [path for path in workflows if _exists(root / path)]
    lacking = {path: text for path, text in workflows.items() if path not in kept}
    errors: list[str] = []
    if lacking and remark:
        (notes if action else errors).append(remark)
    if action:
        wanted |= lacking
    _write(root, wanted)
    return Started(
        base=base,
        suites=suites,
        checks=checks.names,
        action=action,
        written=list(wanted),
        kept=kept,
        notes=notes,
        errors=errors,
    )


def _check(action: str | None, server: str | None, run: str | None) -> None:
    if action is not None and not re.fullmatch(r"[\w-]+/[\w.-]+@[0-9a-f]{40}", action, re.ASCII):
        raise WrongUsage(f"`--action-ref` takes OWNER/REPO@SHA, with all 40 digits, and got {code(action)}")
    if server is not None:
        check_address(server)
    if run is not None and not run.strip():
        raise WrongUsage("`--run` needs a command")


def _own_command(run: str, found: Sequence[Suite]) -> Suite:
    """A suite for `--run`. The command probably starts the detected runners, so it inherits their setup."""
    return Suite(
        runner="tests",
        run=run,
        advice="Check that `setup` and the recording workflow install all that this command needs.",
        tools=[tool for suite in found for tool in suite.tools],
        setup=[step for suite in found for step in suite.setup],
        protect=[*_makefiles(run), *(path for suite in found for path in suite.protect)],
        ignore=[path for suite in found for path in suite.ignore],
    )


def _makefiles(run: str) -> list[str]:
    """Patterns that protect every makefile if the command uses make, which has three names and any folder."""
    if not re.search(r"(^|[\s;&|(/])g?make($|[\s;&|)])", run):
        return []
    named = re.findall(r"\s(?:-f\s*|--(?:make)?file[=\s])(?:\./)?(\w[\w.-]*(?:/\w[\w.-]*)*)", run)
    return [f"**/{name}" for name in ("GNUmakefile", "makefile", "Makefile", "*.mk", *named)]


def _base(git: Git) -> str:
    try:
        return readable(find_base(git, None)[0])
    except Unreadable:
        return readable(current_branch(git)) or "main"


def _installed_action() -> tuple[str | None, str | None]:
    """The action, and what the user must know about it."""
    repository, commit, pushed = installed()
    if repository and commit:
        unseen = f"Push Closeout's commit {short(commit)} to {repository}: the workflows fetch it from there."
        return f"{repository}@{commit}", None if pushed else unseen
    unknown = "repository" if commit else "commit"
    return None, (
        f"no workflow was written, since this copy of Closeout does not say which {unknown} it came from."
        f" Run `closeout init --action-ref OWNER/REPO@{commit or 'SHA'}`,"
        " naming a copy of Closeout on GitHub that your workflows can read"
    )


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _write(root: Path, contents: Mapping[str, str]) -> None:
    """Writes all the files or none, since a later `init` would keep a half-written one."""
    for name in contents:
        if (root / name).resolve() != root / name:
            raise Refused(f"a folder of {name} is a link, and in a commit a link has no files; replace it")
    made = []
    try:
        for name, text in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("xb") as file:
                made.append(root / name)
                file.write(text.encode())
    except BaseException:
        for path in made:
            path.unlink()
        raise
