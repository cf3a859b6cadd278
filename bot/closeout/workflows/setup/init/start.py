"""Looks at a repository, and writes the files that it lacks."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from closeout.adapters.app_client.server import check_address
from closeout.adapters.git.checkout import current_branch, find_base
from closeout.adapters.git.local_state import replace_file
from closeout.adapters.git.repository import Git, Repository
from closeout.adapters.github.checks import GATE_WORKFLOW, RECORD_WORKFLOW, SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.adapters.installed import installed
from closeout.adapters.os_text import exact, native, readable
from closeout.core.model.errors import Refused, Unreadable, WrongUsage
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import code, short
from closeout.formats.github.jobs import allowed_to_fail
from closeout.formats.github.workflows import ci_checks, is_workflow, read_workflows, selects
from closeout.formats.loose import texts
from closeout.workflows.setup.doctor.uses import find_uses
from closeout.workflows.setup.init import policy_text, workflow_text
from closeout.workflows.setup.init.adopt import not_copied
from closeout.workflows.setup.init.adopt.adoption import Adoption, TeamCi, adopt, lines_to_paste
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
    adoption: Adoption = field(default_factory=Adoption)


def start(
    repository: Repository,
    is_solo: Callable[[], bool],
    action: str | None,
    server: str | None,
    run: str | None,
    adopts: bool | Callable[[Adoption], bool] = False,
) -> Started:
    """`is_solo` is asked only if a policy is to be written. `run` takes the place of the runners found.

    `adopts` says whether to record inside the team's own workflow, or is asked that if it can be done.
    """
    _check(action, server, run)
    root, base = repository.root, _base(repository.git)
    listed = repository.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    project = Folder(root, frozenset(path for path in listed if (root / native(path)).is_file()))
    theirs = [path for path in project.files if is_workflow(path) and path not in _OURS]
    stored = {readable(path): (root / native(path)).read_bytes() for path in theirs}
    others, unreadable = read_workflows(stored)
    ci = TeamCi(project, base, others, {path: exact(content) for path, content in stored.items()})
    checks = ci_checks(others, base)._replace(allowed_to_fail=allowed_to_fail(ci.jobs))
    notes = [f"A workflow was passed over: {error}" for error in unreadable]

    # Only the first policy path that exists is ever read.
    kept = [path for path in POLICY_PATHS if _exists(root / path)][:1]
    action, remark = (action, None) if action else _installed_action()
    is_adopted = any(use.mode == "record" for use in find_uses(others))
    in_the_way = [path for path in (*kept, RECORD_WORKFLOW) if _exists(root / path)]
    adoption = Adoption()
    if adopts and not is_adopted:
        adoption = _adoption(ci, adopts, in_the_way, action, remark, server, run)
    suites = adoption.suites or find_suites(project)
    if run and not adoption.suites:
        suites = [_own_command(run, suites)]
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

    workflows = workflow_text.workflows(suites, others, action or "", server)
    if is_adopted or adoption.suites:
        del workflows[RECORD_WORKFLOW]
        notes += [*adoption.notes, *_unheard(root, adoption)]
    elif wanted and (step := ci.main_step):
        notes.append(not_copied.note(step))
    kept += [path for path in workflows if _exists(root / path)]
    lacking = {path: text for path, text in workflows.items() if path not in kept}
    errors = [adoption.refusal] if adoption.refusal else []
    if lacking and remark:
        (notes if action else errors).append(remark)
    if action:
        wanted |= lacking
    _write(root, wanted, adoption.edited)
    return Started(
        base=base,
        suites=suites,
        checks=checks.names,
        action=action,
        written=list(wanted),
        kept=kept,
        notes=notes,
        errors=errors,
        adoption=adoption,
    )


def _adoption(
    ci: TeamCi,
    adopts: bool | Callable[[Adoption], bool],
    in_the_way: Sequence[str],
    action: str | None,
    remark: str | None,
    server: str | None,
    run: str | None,
) -> Adoption:
    if callable(adopts):
        offer = adopt(ci, action, server, run) if action and not in_the_way else Adoption()
        return offer if offer.edited and adopts(offer) else Adoption()
    if action is None:
        raise Refused(str(remark).replace("closeout init", "closeout init --adopt"))
    if in_the_way:
        raise Refused(
            "`--adopt` writes a new policy, and needs no closeout-record.yml, so nothing was changed;"
            f" delete {' and '.join(in_the_way)}, run this again, and copy your own rules back",
            *lines_to_paste(action, server),
        )
    adoption = adopt(ci, action, server, run)
    if adoption.refusal and not adoption.suites:
        raise Refused(
            f"{adoption.refusal}, so nothing was written. Name that step's command with `--run COMMAND`,"
            " or leave `--adopt` out to record in a workflow of Closeout's own",
            *lines_to_paste(action, server),
        )
    return adoption


def _unheard(root: Path, adoption: Adoption) -> Iterator[str]:
    """A gate workflow that is kept may be older than the workflow that now records."""
    gate = root / GATE_WORKFLOW
    for one in read_workflows({GATE_WORKFLOW: gate.read_bytes()} if gate.is_file() else {})[0]:
        heard = texts(one.on.get("workflow_run", {}).get("workflows"))
        for started in (step.job.chain[0].workflow for step in adoption.steps):
            if not selects(heard, started.name):
                yield f"Add {code(started.filter)} to `workflow_run.workflows` in {GATE_WORKFLOW}."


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


def _write(root: Path, contents: Mapping[str, str], edited: Mapping[str, str]) -> None:
    """Writes all the files or none, since a later `init` would keep a half-written one."""
    for name in (*contents, *edited):
        if (root / name).resolve() != root / name:
            raise Refused(
                f"{name} or a folder of it is a link, and in a commit a link has no files; replace it"
            )
    made, before = [], {root / native(name): (root / native(name)).read_bytes() for name in edited}
    try:
        for name, text in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("xb") as file:
                made.append(root / name)
                file.write(text.encode())
        for path, text in zip(before, edited.values(), strict=True):
            replace_file(path, text.encode(errors="surrogateescape"))
    except BaseException:
        for path, content in before.items():
            if path.read_bytes() != content:
                replace_file(path, content)
        for path in made:
            path.unlink()
        raise
