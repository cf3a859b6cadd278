"""`closeout runs`."""

import re
import shlex
import sys
from collections.abc import Iterator

import click
import msgspec

from closeout.adapters.storage.blobs import Blobs
from closeout.core.kinds.kept_tests.wording import lost_test
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.runs import Run, runs_in
from closeout.core.model.wording import code, listing, short
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply, has_colour, paint, plain
from closeout.interfaces.cli.options import LedgerChoice, local_ledger
from closeout.interfaces.cli.progress import COLOURS, ESCAPE_CODE, run_name
from closeout.workflows.gate.evaluate import load_case, now


@click.command(cls=Command)
@click.argument("action", type=click.Choice(["list", "show", "logs"]), default="list", help="default: list")
@click.argument("target", required=False, help="a command ID or its start, or an item for its latest run")
@local_ledger
def runs(action: str, target: str | None, ledger: LedgerChoice) -> Reply:
    """List this branch's runs, or show one run or its log.

    With no ID or item, `show` and `logs` take the latest run.
    """
    branch = ledger.branch()
    found = _matching(load_case(branch.gate, branch.gate.store.read()).all_runs[::-1], target)
    branch.remember()
    if action == "list":
        return Reply({"runs": list(map(_row, found))}, "\n".join(_table(found)) or "No runs on this branch.")
    if not found:
        raise Refused("this branch has no runs yet")
    run = next((run for run in found if _has_its_own_log(run, target)), found[0])
    if action == "logs":
        log = _log(run, branch.gate.blobs)
        return Reply({"id": run.id, "log": log}, "\n".join(map(_inert, log.splitlines())))
    whole = runs_in(branch.gate.store.read(run.record.commit), (), now())  # With an earlier head's scenarios.
    record = next(each.record for each in whole if each.id == run.id)
    return Reply({**msgspec.to_builtins(record), **_row(run)}, "\n".join(map(plain, _facts(run))))


def _items(run: Run) -> list[str | None]:
    return [run.record.item, *([run.record.kept.item] if run.record.kept else [])]


def _has_its_own_log(run: Run, target: str | None) -> bool:
    """A command's name means a run of its own, and a `keptTests` item's a kept run that ran something."""
    kept = run.record.kept
    if kept and target in (None, kept.item):
        return kept.stand_in is None
    return not kept and (target is None or run.record.baseline is None)


def _matching(newest_first: list[Run], target: str | None) -> list[Run]:
    if target is None:
        return newest_first
    if not target.startswith("cmd_"):
        found = [run for run in newest_first if target in _items(run)]
    elif len(found := [run for run in newest_first if run.id.startswith(target)]) > 1:
        raise WrongUsage(f"{code(target)} could be {listing(run.id for run in found)}")
    if not found:
        raise WrongUsage(f"this branch has no run of {code(target)}; `closeout runs list` shows those it has")
    return found


def _row(run: Run) -> dict[str, object]:
    record = run.record
    return {
        "id": run.id,
        "item": record.item,
        "part": record.part,
        "state": run.state,
        "summary": run.summary,
        "commit": record.commit,
        "startedAt": record.started_at,
        "submitted": run.submitted,
        "partial": record.partial,
        "mergeBase": record.merge_base,
        "role": record.role,
    }


def _table(found: list[Run]) -> Iterator[str]:
    names = [plain(run_name(run.record))[:60] for run in found]
    width, colour = max(map(len, names), default=0), has_colour(sys.stdout)
    for run, name in zip(found, names, strict=True):
        state = paint(f"{run.state:9}", COLOURS.get(run.state, 33), colour)
        when = f"{run.at.astimezone():%Y-%m-%d %H:%M}"
        yield f"{run.id}  {when}  {short(run.record.commit)}  {state}  {name:{width}}  {plain(run.summary)}"


def _facts(run: Run) -> Iterator[str]:
    record, outcome = run.record, run.record.outcome
    failures = [*(test for report in record.reports for test in report.failures), *record.comparison.tests]
    rows = {
        "run": [f"{run.id}, {run_name(record)}"],
        "state": [f"{run.state}: {run.summary}"],
        "command": [shlex.join(record.argv)],
        "folder": [record.cwd],
        "commit": [record.commit],
        "revision": [record.revision],
        "started": [f"{run.at.astimezone():%Y-%m-%d %H:%M:%S %Z}"],
        "submitted": ["yes" if run.submitted else "no"],
        "laid over": record.red.files if record.red else (),
        "report": [f"{r.path}: {r.counts}" for r in record.reports],
        "failed": [f"{test.name}: {test.message}" for test in failures],
        "lost": list(map(lost_test, record.kept_comparison.tests)),
        "capture": [file.name for file in outcome.captures] if outcome else (),
    }
    yield from (f"{name:10} {value}" for name, values in rows.items() for value in values)


def _log(run: Run, blobs: Blobs) -> str:
    outcome = run.record.outcome
    if outcome is None or outcome.log is None:
        raise Refused(f"{code(run.id)} is {run.state}, and a log is kept only when a run ends")
    if not blobs.has(outcome.log):
        raise Refused(f"the log of {code(run.id)} has been deleted")
    with blobs.open(outcome.log) as content:
        return content.read().decode(errors="replace")


def _inert(line: str) -> str:
    """The line without escape codes, `::` or `##[`, which a terminal or an Actions runner would obey."""
    return re.sub(r"^(\s*:)(?=:)|(##)(?=\[)", r"\g<0> ", plain(ESCAPE_CODE.sub("", line)))
