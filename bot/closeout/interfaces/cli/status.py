"""`closeout status`."""

import sys
from collections.abc import Callable

import click
from msgspec.structs import replace

from closeout.core.model.errors import WrongUsage
from closeout.core.model.verdict import Verdict
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import BLOCKED, FAILED, OK, Reply, has_colour, plain, write
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here
from closeout.views.terminal import verdict_text
from closeout.workflows.gate.evaluate import evaluate
from closeout.workflows.gate.policies import draft_notice

_UNDECIDED = {
    "decision": "blocked",
    **dict.fromkeys(("head", "revision", "policy")),
    "items": (),
    "authorDone": False,
}
_TIMEOUT = 1800


@click.command(cls=Command, on_error=lambda reasons: {**_UNDECIDED, "notices": reasons})
@click.option("--wait", is_flag=True, help="wait while only machines can move things on")
@click.option("--timeout", metavar="SECONDS", type=float, help=f"the longest wait (default: {_TIMEOUT})")
@either_ledger
def status(wait: bool, timeout: float | None, ledger: LedgerChoice) -> Reply:
    """Show the verdict, and what still blocks it."""
    if timeout is not None and not (wait and timeout >= 0):
        raise WrongUsage("`--timeout` goes with `--wait`, and takes a number of seconds from 0 up")
    read = verdict_reader(ledger)
    verdict = _awaited(read, _TIMEOUT if timeout is None else timeout) if wait else read()
    exit_code = {"accepted": OK, "rejected": FAILED, "blocked": BLOCKED}[verdict.decision]
    return Reply(verdict, verdict_text(verdict, has_colour(sys.stdout)), exit_code)


def verdict_reader(ledger: LedgerChoice) -> Callable[[], Verdict]:
    if ledger.is_remote:
        from closeout.interfaces.cli.remote import verdict_of_pull

        return verdict_of_pull(ledger)
    branch = ledger.branch()

    def read() -> Verdict:
        _, verdict = evaluate(branch.gate)
        branch.remember()
        if verdict.policy and not verdict.policy.path and (notice := draft_notice(here().root)):
            return replace(verdict, notices=(*verdict.notices, notice))
        return verdict

    return read


def _awaited(read: Callable[[], Verdict], timeout: float) -> Verdict:
    from closeout.workflows.gate.wait import wait, worth_waiting

    def tell(text: str) -> None:
        write(sys.stderr, f"closeout: {plain(text)}\n")

    verdict = wait(read, timeout, tell)
    if worth_waiting(verdict):
        tell(f"stopped waiting after {timeout:g} s")
    return verdict
