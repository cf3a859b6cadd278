"""`closeout status`."""

import gc
import sys
from collections.abc import Callable

from closeout.core.model.errors import WrongUsage
from closeout.core.model.verdict import Verdict
from closeout.interfaces.cli.command import BLOCKED, FAILED, OK, Reply, command, option
from closeout.interfaces.cli.console import has_colour, plain, write
from closeout.interfaces.cli.options import EITHER_LEDGER, here
from closeout.views.terminal import verdict_text
from closeout.workflows.gate.branch import open_branch
from closeout.workflows.gate.evaluate import evaluate

_UNDECIDED = {
    "decision": "blocked",
    **dict.fromkeys(("head", "revision", "policy")),
    "items": (),
    "authorDone": False,
}
_TIMEOUT = 1800


@command(
    option("--wait", None, "wait while only machines can move things on"),
    option("--timeout", "SECONDS", f"the longest wait (default: {_TIMEOUT})", type=float),
    *EITHER_LEDGER,
    on_error=lambda reasons: {**_UNDECIDED, "notices": reasons},
)
def status(wait: bool, timeout: float | None, **ledger: str | None) -> Reply:
    """Show the verdict, and what still blocks it."""
    if timeout is not None and not (wait and timeout >= 0):
        raise WrongUsage("`--timeout` goes with `--wait`, and takes a number of seconds from 0 up")
    read = verdict_reader(**ledger)
    verdict = _awaited(read, _TIMEOUT if timeout is None else timeout) if wait else read()
    exit_code = {"accepted": OK, "rejected": FAILED, "blocked": BLOCKED}[verdict.decision]
    return Reply(verdict, verdict_text(verdict, has_colour(sys.stdout)), exit_code)


def verdict_reader(
    base: str | None, issue: str | None, repo: str | None, server: str | None, pr: str | None
) -> Callable[[], Verdict]:
    if server is not None or pr is not None:
        from closeout.interfaces.cli.remote import verdict_of_pull

        return verdict_of_pull(server, pr, repo, base, issue)
    branch = open_branch(here(), base, issue, repo)

    def read() -> Verdict:
        _, verdict = evaluate(branch.gate)
        branch.remember()
        return verdict

    return read


def _awaited(read: Callable[[], Verdict], timeout: float) -> Verdict:
    from closeout.workflows.gate.wait import wait, worth_waiting

    def tell(text: str) -> None:
        write(sys.stderr, f"closeout: {plain(text)}\n")

    gc.enable()  # `main` took this for a brief command.
    verdict = wait(read, timeout, tell)
    if worth_waiting(verdict):
        tell(f"stopped waiting after {timeout:g} s")
    return verdict
