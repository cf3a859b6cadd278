"""`closeout run --hosted`."""

import sys
from collections.abc import Sequence
from threading import Event

from msgspec.structs import astuple

from closeout.adapters.app_client.hosted import HostingServer
from closeout.adapters.app_client.server import BadRequest
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.core.model.errors import Unavailable, WrongUsage
from closeout.formats.api.hosted import HostedProgress, HostedRun
from closeout.interfaces.cli.console import plain, write
from closeout.interfaces.cli.options import LedgerChoice
from closeout.interfaces.cli.progress import LiveProgress
from closeout.interfaces.cli.remote import connect
from closeout.workflows.run.session import Recorded

# Seconds between polls. The wait grows, because each poll spends the caller's rate limit on GitHub.
SHORTEST_WAIT, LONGEST_WAIT = 0.2, 5
MOST_SILENCES = 12  # Unanswered polls in a row: enough time for the App to restart.


def run_hosted(items: Sequence[str], ledger: LedgerChoice) -> tuple[Recorded, str | None]:
    """Starts the runs and follows their logs. Returns what was recorded, and a note for the user."""
    if ledger.pr is None:
        raise WrongUsage("`--hosted` needs `--pr NUMBER`")
    server = HostingServer(**vars(connect(ledger)))
    try:
        runs, waiting = astuple(server.start(items))
    except BadRequest as error:  # Such as an item that the App cannot run.
        raise WrongUsage(str(error)) from None
    for run in runs:
        write(sys.stderr, plain(f"{run.state}  {_name(run)}  {run.id}") + "\n")
    with cancelled_by_signals() as cancelled:
        followed = [last for run in runs if (last := _follow(server, run, cancelled))]
    records = [record for last in followed for record in last.records]
    refusals = [f"{_name(last.run)}: {last.run.reason}" for last in followed if last.run.reason]
    refusals += [
        f"{item} has no attempt free; the App runs it once another run has ended" for item in waiting
    ]
    recorded = Recorded(records, refusals, cancelled.is_set())
    if cancelled.is_set():
        return recorded, "Stopped following. The runs go on, and `closeout status --pr` shows how they end."
    return recorded, None if runs or waiting else "Nothing to run: no item is waiting for a hosted run."


def _follow(server: HostingServer, run: HostedRun, cancelled: Event) -> HostedProgress | None:
    shown, last, wait, silences = LiveProgress(), None, SHORTEST_WAIT, 0
    write(sys.stderr, plain(f"> {_name(run)}") + "\n")
    while not cancelled.is_set():
        try:
            last, silences = server.progress(run.id, last.offset if last else 0), 0
        except Unavailable:
            if (silences := silences + 1) == MOST_SILENCES:
                raise
            cancelled.wait(LONGEST_WAIT)
            continue
        shown.output(last.log.encode())
        if last.run.state == "ended":
            break
        cancelled.wait(wait := min(wait * 1.2, LONGEST_WAIT))
    for record in last.records[-1:] if last else ():
        shown.finished(record)
    return last


def _name(run: HostedRun) -> str:
    return f"{run.item} ({run.part})" if run.part else run.item
