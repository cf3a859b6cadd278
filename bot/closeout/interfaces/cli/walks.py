"""`closeout run` for browser items."""

import os
import sys
from collections.abc import Sequence

from closeout.adapters.git.repository import Repository
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.adapters.reviewers.launch import Cancelled
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.review_records import ReviewRecord
from closeout.interfaces.cli.console import (
    BLOCKED,
    CANCELLED,
    FAILED,
    OK,
    Reply,
    has_colour,
    paint,
    plain,
    write,
)
from closeout.interfaces.cli.progress import COLOURS, LiveProgress
from closeout.views.walks import walk_row
from closeout.workflows.browser.local import LocalWalks
from closeout.workflows.gate.evaluate import Gate

_WORST_FIRST = (CANCELLED, FAILED, BLOCKED, OK)


def run_walks(
    repository: Repository,
    gate: Gate,
    ids: Sequence[str],
    scenarios: Sequence[str],
    dry_run: bool,
    commands: Reply,
) -> Reply:
    """Walks the items, and adds their results to the reply of the `commands` that ran before them."""
    records, refusals, statuses = list[ReviewRecord](), list(commands.errors), {commands.status}
    with cancelled_by_signals() as cancelled:
        walks = LocalWalks(repository, gate, os.environ, cancelled, LiveProgress().output)
        for id in ids:
            write(sys.stderr, f"> {id}: walking its cases\n")
            try:
                for record in walks.walk(id, scenarios, dry_run):
                    records.append(record)
                    statuses.add({"passed": OK, "failed": FAILED}.get(record.state, BLOCKED))
            except (Refused, Unavailable) as refusal:
                refusals += refusal.reasons if isinstance(refusal, Refused) else [str(refusal)]
                statuses.add(BLOCKED)
            except Cancelled:
                statuses.add(CANCELLED)
                break

    rows, colour = [walk_row(record) for record in records], has_colour(sys.stdout)
    lines = [commands.text] if commands.text else []
    for record, row in zip(records, rows, strict=True):
        state = paint(record.state, COLOURS.get(record.state, 33), colour)
        lines.append(f"{state}  {record.item}  {plain(str(row['summary']))}")
    if records and (dry_run or scenarios):
        lines.append(f"This was a {'partial' if scenarios else 'dry'} run: nothing was recorded or proven.")
    elif not records and statuses == {OK}:
        lines.append("No case waits to be walked. `closeout status` says why.")
    assert isinstance(commands.document, dict)
    document = commands.document | {"runs": [*commands.document["runs"], *rows], "errors": refusals}
    document |= {"error": "; ".join(refusals)} if refusals else {}
    return Reply(document, "\n".join(lines), min(statuses, key=_WORST_FIRST.index), refusals)
