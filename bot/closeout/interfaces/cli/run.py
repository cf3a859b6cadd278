"""`closeout run`."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import click

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import exact
from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.core.kinds.browser.item import browser_items
from closeout.core.kinds.registry import tasks_by_item
from closeout.core.model.errors import CloseoutError, Unavailable, WrongUsage
from closeout.core.model.ledger import Ledger
from closeout.core.model.wording import code
from closeout.interfaces.cli.command import FILE, FLAG, Command, own_words
from closeout.interfaces.cli.console import BLOCKED, CANCELLED, FAILED, OK, Reply, has_colour
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here
from closeout.interfaces.cli.progress import LiveProgress, run_table
from closeout.interfaces.cli.sinks import open_sink
from closeout.views.escaping import plain
from closeout.workflows.gate.branch import open_branch
from closeout.workflows.gate.policies import draft_notice, draft_policy
from closeout.workflows.run import commands, partial, plan_rows, tasks
from closeout.workflows.run.session import Recorded
from closeout.workflows.run.sinks import DryRunSink, Plan, RunSink


class _RunCommand(Command):
    """Adds two forms that Click lacks: `--files A B`, and `-- COMMAND` kept apart from the items."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, words = own_words(args), list[str]()
        for word in own:
            is_another_file = words[-2:-1] == ["--files"] and not FLAG.fullmatch(word)
            words += ["--files", word] if is_another_file else [word]
        ctx.params["argv"] = args[len(own) + 1 :] if "--" in args else None
        return super().parse_args(ctx, words)


@click.command(cls=_RunCommand, on_error=lambda reasons: {"runs": [], "errors": reasons})
@click.argument("items", nargs=-1, help="default: each that applies and is not yet proven")
@click.option("--part", metavar="NAME", help="run only this one of an item's parts")
@click.option(
    "--profile",
    metavar="unit|integration|e2e|all",
    help="only that profile; `all` stops at the first that fails",
)
@click.option("--changed", is_flag=True, help="a partial run, of the files that differ from the merge base")
@click.option(
    "--files", metavar="PATH|GLOB...", type=FILE, multiple=True, help="a partial run of ITEM, of these files"
)
@click.option("--scenario", metavar="ID", multiple=True, help="a partial run, of the scenario tagged @bdd-ID")
@click.option(
    "--plan", "plan_file", metavar="FILE", type=FILE, help="a Markdown table with `ID` and `Verify`"
)
@click.option("--task", metavar="ID", help="run what this row of --plan names")
@click.option("--cucumber", metavar="FILE", type=FILE, multiple=True, help="a report that COMMAND writes")
@click.option("--policy", metavar="FILE", type=FILE, help="try a draft policy, and record nothing")
@click.option("--dry-run", is_flag=True, help="walk a browser item's cases, and record nothing")
@click.option("--no-submit", is_flag=True, help="record the runs, but do not submit them")
@click.option("--hosted", is_flag=True, help="have the App run container items of --pr, and follow the log")
@either_ledger
def run(  # noqa: C901 (one branch for each form of the command)
    items: Sequence[str],
    argv: list[str] | None,
    part: str | None,
    profile: str | None,
    changed: bool,
    files: Sequence[str],
    scenario: Sequence[str],
    plan_file: str | None,
    task: str | None,
    cucumber: Sequence[str],
    policy: str | None,
    dry_run: bool,
    no_submit: bool,
    hosted: bool,
    ledger: LedgerChoice,
) -> Reply:
    """Run the pinned policy's commands, and record them.

    `closeout run -- COMMAND...` records an ordinary command, which satisfies no item of the policy.
    """
    remote, is_partial = ledger.is_remote, bool(changed or files or scenario)
    shaped = part or policy or profile or is_partial or task
    mistakes = {
        "`--hosted` takes only items, `--pr`, `--server` and `--repo`": (
            hosted and (argv is not None or shaped or cucumber or no_submit or dry_run)
        ),
        "a command after `--` cannot go with items, `--part`, `--policy` or a selection": (
            argv is not None and (items or shaped)
        ),
        "`--plan` and `--task` go together, and with no other selection": (
            (plan_file is None) != (task is None) or (task and (profile or is_partial))
        ),
        "give only one of `--changed`, `--files` and `--scenario`": (
            sum(map(bool, (changed, files, scenario))) > 1
        ),
        "`--files` needs an item before it: `closeout run ITEM --files PATH...`": files and not items,
        "`--cucumber` goes with a command after `--`; an item has `reports` in the policy": (
            argv is None and cucumber
        ),
        "`--policy` records nothing, so it cannot go with `--server` or `--pr`": policy is not None
        and remote,
    }
    if mistake := next((text for text, made in mistakes.items() if made), None):
        raise WrongUsage(mistake)
    if hosted:
        from closeout.interfaces.cli.hosted import run_hosted

        return _reply(*run_hosted(items, ledger))

    cell = None if plan_file is None else plan_rows.verify_cell(plan_file, task or "")
    if cell and (manual := plan_rows.manual_text(cell)) is not None:
        return Reply({"runs": [], "errors": [], "manual": manual}, f"To check by hand: {plain(manual)}")

    repository, branch = here(), None
    sink: RunSink
    if policy is not None:
        sink = DryRunSink(
            draft_policy(repository.root, policy), repository.git.head(), GitCommits(repository.git)
        )
    else:
        sink, branch = open_sink(repository, ledger)

    plan = sink.plan()
    if not (plan.pinned.path or policy) and argv is None and (notice := draft_notice(repository.root)):
        if items or shaped:
            raise WrongUsage(f"the base branch has no policy yet. {notice}")
        return _reply(Recorded([], [], cancelled=False), f"The base branch has no policy yet. {notice}")
    if policy is not None:
        # A draft can be tried in a repository with no base branch, unless a run needs the merge base.
        with nullcontext() if changed or ledger.base or _needs_merge_base(plan) else suppress(CloseoutError):
            facts = open_branch(repository, ledger.base, "none").gate.source.gather(Ledger())
            plan = replace(plan, merge_base=facts.merge_base)
    walked = _browser_items(plan, items, cell, scenario, dry_run) if branch and argv is None else []
    others = [name for name in items if name not in walked]
    if dry_run and (others or not walked):
        raise WrongUsage("`--dry-run` is for browser items in a checkout; try commands with `--policy`")
    if walked and (part or profile or changed or files or no_submit):
        raise WrongUsage("of the options that shape a run, a browser item takes `--scenario` and `--dry-run`")

    def select() -> tasks.Selection:
        if walked and not others:
            return tasks.Selection()
        if cell is not None:
            return plan_rows.select_row(repository, plan, cell, others, part)
        if is_partial:
            narrow = _narrowing(repository, plan, files, scenario)
            return partial.select_partly(plan, narrow, others, part, profile)
        if argv is None:
            return tasks.select(plan, others, part, profile)
        reports = [_from_root(repository, name) for name in cucumber]
        return tasks.ordinary(argv, _from_root(repository, "."), reports)

    selection = select()
    if branch:
        branch.remember()

    open_environment = commands.trial_environment if policy is not None else commands.checkout_environment
    variables = command_environment(os.environ, reporting=remote)
    with (
        cancelled_by_signals() as cancelled,
        open_environment(repository, variables, LiveProgress(), cancelled) as environment,
    ):
        recorded = commands.run(environment, sink, plan, selection, submit=not no_submit)
    if not (items or shaped or argv or no_submit or walked) and _reply(recorded, None).status == OK:
        walked = _waiting_browser_items(sink.plan()) if branch and _waiting_browser_items(plan) else []
    if not (branch and walked) or recorded.cancelled:
        return _reply(recorded, _note(plan, recorded, draft=policy is not None, submitted=not no_submit))

    from closeout.interfaces.cli.walks import run_walks

    return run_walks(repository, branch.gate, walked, scenario, dry_run, _reply(recorded, None))


def _browser_items(
    plan: Plan, names: Sequence[str], cell: str | None, scenarios: Sequence[str], dry_run: bool
) -> list[str]:
    """Those that the arguments ask for. `--scenario` alone means them only where no command runs Cucumber."""
    policy = plan.pinned.policy
    if policy is None:
        return []
    ids = [item.id for item in browser_items(policy)]
    if cell is not None or names:
        return [id for id in ids if id in (names if cell is None else [cell.casefold()])]
    has_scripts = any(command.reports.cucumber for command in policy.commands)
    return ids if dry_run or (scenarios and not has_scripts) else []


def _waiting_browser_items(plan: Plan) -> list[str]:
    waiting = {result.id for result in plan.results if not result.satisfied}
    items = browser_items(plan.pinned.policy) if plan.pinned.policy else []
    return [item.id for item in items if item.id in waiting]


def _needs_merge_base(plan: Plan) -> bool:
    items = tasks_by_item(plan.pinned.policy) if plan.pinned.policy else {}
    return any(task.red_tests or task.keeps for own in items.values() for task in own)


def _narrowing(
    repository: Repository, plan: Plan, files: Sequence[str], scenarios: Sequence[str]
) -> partial.Narrow:
    if files:
        return partial.to_files(repository, [_from_root(repository, name) for name in files])
    if scenarios:
        return partial.to_scenarios(repository, scenarios)
    if plan.merge_base is None:
        raise Unavailable("the server does not tell the merge base, which `--changed` needs; upgrade it")
    GitCommits(repository.git).fetch(plan.merge_base)
    return partial.to_changed(repository, plan.merge_base)


def _from_root(repository: Repository, name: str) -> str:
    path = Path(os.path.normpath(Path(name).parent.resolve() / Path(name).name))
    if not path.is_relative_to(repository.root):
        raise WrongUsage(f"{code(name)} is outside the repository; name a file inside it")
    return exact(bytes(path.relative_to(repository.root)))


def _note(plan: Plan, recorded: Recorded, draft: bool, submitted: bool) -> str | None:
    if recorded.runs and draft:
        return "This tried a draft policy: nothing was recorded, and nothing is proven."
    if any(record.partial for record in recorded.runs):
        return "This was a partial run: it proves no item, and spends no attempt."
    if not submitted and (passed := [r.id for r in recorded.runs if r.state == "passed" and r.counts]):
        return f"To submit: closeout submit {' '.join(passed)}"
    if recorded.runs or recorded.refusals or recorded.cancelled:
        return None
    if plan.pinned.path is None:
        return "Nothing to run: the base branch has no policy. `closeout run -- COMMAND` records any command."
    return "Nothing to run: no command is waiting for proof. `closeout status` shows the verdict."


def _reply(recorded: Recorded, note: str | None) -> Reply:
    states = {record.state for record in recorded.runs}
    if recorded.cancelled:
        status = CANCELLED
    elif "failed" in states:
        status = FAILED
    else:
        status = BLOCKED if recorded.refusals or states - {"passed"} else OK
    runs = [
        {"id": r.id, "item": r.item, "state": r.state, "part": r.part, "summary": r.summary}
        | ({"partial": r.partial} if r.partial else {})
        | ({"mergeBase": r.merge_base, "role": r.role} if r.role else {})
        for r in recorded.runs
    ]
    document: dict[str, object] = {"runs": runs, "errors": recorded.refusals}
    if recorded.refusals:
        document["error"] = "; ".join(recorded.refusals)
    lines = [*run_table(recorded.runs, has_colour(sys.stdout)), *filter(None, [note])]
    return Reply(document, "\n".join(lines), status, recorded.refusals)
