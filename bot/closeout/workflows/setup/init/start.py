"""Looks at a repository, and writes the files that it lacks."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from closeout.adapters.app_client.server import check_address
from closeout.adapters.git.repository import Repository
from closeout.adapters.github.checks import GATE_WORKFLOW, RECORD_WORKFLOW
from closeout.adapters.os_text import exact, native, readable
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import code
from closeout.formats.github.jobs import allowed_to_fail
from closeout.formats.github.workflows import ci_checks, is_workflow, read_workflows, selects
from closeout.formats.project.loose import texts
from closeout.workflows.gate.policies import draft_policy
from closeout.workflows.setup.action_ref import check_action, installed_action
from closeout.workflows.setup.doctor.uses import find_uses
from closeout.workflows.setup.init import headers, policy_text, protection, workflow_text
from closeout.workflows.setup.init.adopt import file_checks, not_copied
from closeout.workflows.setup.init.adopt.adoption import Adoption, adopt, lines_to_paste
from closeout.workflows.setup.init.adopt.team_ci import TeamCi
from closeout.workflows.setup.init.options import InitOptions, option_notes, skill_files, with_options
from closeout.workflows.setup.init.project import Folder, Suite
from closeout.workflows.setup.init.runners import LOOKED_FOR, find_suites
from closeout.workflows.setup.init.workflow_text import OUR_WORKFLOWS, Wiring
from closeout.workflows.setup.schedule import DAILY, cron_for
from closeout.workflows.setup.work_tree import base_name, write_files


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
    observes: bool  # The policy has `mode: observe`.
    adoption: Adoption = field(default_factory=Adoption)


def start(
    repository: Repository,
    is_solo: Callable[[], bool],
    action: str | None,
    server: str | None,
    run: str | None,
    adopts: bool | Callable[[Adoption], bool],
    options: InitOptions,
) -> Started:
    """`is_solo` is asked only if a policy is to be written. `run` takes the place of the runners found.

    `adopts` says whether to record inside the team's own workflow, or is asked that if it can be done.
    """
    _check(action, server, run)
    root, base = repository.root, base_name(repository.git)
    listed = repository.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    project = Folder(root, frozenset(path for path in listed if (root / native(path)).is_file()))
    theirs = [path for path in project.files if is_workflow(path) and path not in OUR_WORKFLOWS]
    stored = {readable(path): (root / native(path)).read_bytes() for path in theirs}
    others, unreadable = read_workflows(stored)
    ci = TeamCi(project, base, others, {path: exact(content) for path, content in stored.items()})
    passed_over = [f"A workflow was passed over: {error}" for error in unreadable]
    notes = list(passed_over)

    # Only the first policy path that exists is ever read.
    kept = [path for path in POLICY_PATHS if _exists(root / path)][:1]
    action, remark = (action, None) if action else installed_action("init", "no workflow was written")
    recorders = [use.workflow for use in find_uses(others) if use.mode == "record"]
    in_the_way = [path for path in (*kept, RECORD_WORKFLOW) if _exists(root / path)]
    adoption = Adoption()
    if adopts and not recorders:
        ours = [
            POLICY_PATHS[0],
            *(one for one in OUR_WORKFLOWS if one != RECORD_WORKFLOW),
            *skill_files(options),
        ]

        def plan(action: str) -> Adoption:
            found = adopt(ci, action, server, run)
            return file_checks.with_exceptions(found, project, repository.git, ours) if found.steps else found

        adoption = _adoption(plan, adopts, in_the_way, action, remark, server, passed_over)
    ci = adoption.ci or ci
    checks = ci_checks(ci.workflows, base)._replace(allowed_to_fail=allowed_to_fail(ci.jobs))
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
        protecting = [protection.completed(project, suite) for suite in suites]
        wanted[POLICY_PATHS[0]] = with_options(policy_text.policy(protecting, checks, is_solo()), options)
        notes += [f"Left {code(name)} out of `checks`: {why}." for name, why in checks.left_out.items()]
        notes += [f"{suite.runner}: {suite.advice}" for suite in suites if suite.advice]

    policy = draft_policy(root, None).policy if kept else None
    observes = policy.mode == "observe" if policy else options.observe and not kept
    notes += option_notes(options, next(iter(kept), None), policy)

    recorders += [step.job.chain[0].workflow for step in adoption.steps]
    wiring = Wiring(
        action=action or "",
        others=ci.workflows,
        recorders=recorders if recorders or adoption.suites else None,
        server=server,
        cron=cron_for(policy) if kept else DAILY,
        review=options.review,
    )
    workflows, skills = workflow_text.workflows(suites, wiring), skill_files(options)
    if wiring.recorders is not None:
        notes += [*adoption.notes, *_unheard(root, adoption)]
    elif wanted and (step := ci.main_step):
        notes.append(not_copied.note(step))
    kept += [path for path in (*workflows, *skills) if _exists(root / path)]
    wanted |= {path: text for path, text in skills.items() if path not in kept}
    if workflows.keys() & kept or (recorders and not adoption.steps):
        notes.append("Your workflows keep their pins. `closeout upgrade` moves those, and updates our files.")
    lacking = {path: text for path, text in workflows.items() if path not in kept}
    errors = [adoption.refusal] if adoption.refusal else []
    if lacking and remark:
        (notes if action else errors).append(remark)
    if action:
        wanted |= lacking
    wanted = headers.headed(project, wanted)
    edited = {path: text for path, text in adoption.edited.items() if _exists(root / path)}
    write_files(
        root, wanted | {path: adoption.edited[path] for path in adoption.edited.keys() - edited}, edited
    )
    notes += _ignored(repository, list(wanted))
    return Started(
        base=base,
        suites=suites,
        checks=checks.names,
        action=action,
        written=list(wanted),
        kept=kept,
        notes=notes,
        errors=errors,
        observes=observes,
        adoption=adoption,
    )


def _adoption(
    plan: Callable[[str], Adoption],
    adopts: bool | Callable[[Adoption], bool],
    in_the_way: Sequence[str],
    action: str | None,
    remark: str | None,
    server: str | None,
    passed_over: Sequence[str],
) -> Adoption:
    if callable(adopts):
        offer = plan(action) if action and not in_the_way else Adoption()
        return offer if offer.edited and adopts(offer) else Adoption()
    if action is None:
        raise Refused(str(remark).replace("closeout init", "closeout init --adopt"))
    if in_the_way:
        raise Refused(
            "`--adopt` writes a new policy, and needs no closeout-record.yml, so nothing was changed;"
            f" delete {' and '.join(in_the_way)}, run this again, and copy your own rules back",
            *lines_to_paste(action, server),
        )
    adoption = plan(action)
    if adoption.refusal and not adoption.suites:
        raise Refused(
            f"{adoption.refusal}, so nothing was written. Name that step's command with `--run COMMAND`,"
            " or leave `--adopt` out to record in a workflow of Closeout's own",
            *passed_over,
            *lines_to_paste(action, server),
        )
    return adoption


def _ignored(repository: Repository, written: Sequence[str]) -> Iterator[str]:
    """`git add --all` would leave these out without a word."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *written)
    if written and (paths := repository.git.fields(*listing)):
        yield f"Git ignores some of these files. Add them with `git add --force {' '.join(paths)}`."


def _unheard(root: Path, adoption: Adoption) -> Iterator[str]:
    """A gate workflow that is kept may be older than the workflow that now records."""
    gate = root / GATE_WORKFLOW
    for one in read_workflows({GATE_WORKFLOW: gate.read_bytes()} if gate.is_file() else {})[0]:
        heard = texts(one.on.get("workflow_run", {}).get("workflows"))
        for started in (step.job.chain[0].workflow for step in adoption.steps):
            if not selects(heard, started.name):
                yield f"Add {code(started.filter)} to `workflow_run.workflows` in {GATE_WORKFLOW}."


def _check(action: str | None, server: str | None, run: str | None) -> None:
    check_action(action)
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


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()
