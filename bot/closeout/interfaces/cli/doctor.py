"""`closeout doctor`."""

import os
import sys

import click

from closeout import __version__
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import count
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, has_colour, paint, plain
from closeout.interfaces.cli.options import here

_COLOURS = {"ok": 32, "warning": 33, "problem": 31, "unchecked": 35}
_ASSUMPTION_COLOURS = {"holds": 32, "differs": 31, "not_shown": 33}


@click.command(cls=Command, on_error=lambda _: {"ok": False, "findings": []})
@click.option("--base", metavar="REF", help="the branch that pull requests merge into")
@click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
@click.option("--pr", metavar="NUMBER|URL", help="instead, test Closeout's assumptions about GitHub on it")
def doctor(base: str | None, repo: str | None, pr: str | None) -> Reply:
    """Check the policy, the workflows, the App and the branch's rules."""
    if pr is None:
        return _set_up(base, repo)
    if base is not None:
        raise WrongUsage("`--base` does not go with `--pr`; a pull request has its own")
    return _assumptions(pr, repo)


def _assumptions(pr: str, repo: str | None) -> Reply:
    from closeout.interfaces.cli.remote import named_pull
    from closeout.workflows.setup.doctor.assumptions import probe_pull

    tested = probe_pull(*named_pull(pr, repo))
    colour, lines = has_colour(sys.stdout), []
    for one in tested:
        state = paint(f"{one.state.replace('_', ' '):9}", _ASSUMPTION_COLOURS[one.state], colour)
        lines += [f"{state}  {plain(one.assumption)}", f"{'':13}{plain(one.detail)}"]
    states: list[str] = [one.state for one in tested]
    totals = (f"{state.replace('_', ' ')}: {states.count(state)}" for state in _ASSUMPTION_COLOURS)
    lines += ["", ", ".join(totals)]
    if not (ok := "differs" not in states):
        lines.append("Please report what differs, with the output of `--json`. It holds nothing private.")
    answer = {"ok": ok, "version": __version__, "assumptions": tested}
    return Reply(answer, "\n".join(lines), OK if ok else BLOCKED)


def _set_up(base: str | None, repo: str | None) -> Reply:
    from closeout.workflows.setup.doctor.examine import examine
    from closeout.workflows.setup.doctor.findings import healthy

    findings = examine(here(), base, repo, os.environ)
    colour, lines = has_colour(sys.stdout), []
    for finding in findings:
        state = paint(f"{finding.state:9}", _COLOURS[finding.state], colour)
        lines.append(f"{state}  {finding.check:11}  {plain(finding.message)}")
        if finding.fix:
            lines.append(f"{'':24}Fix: {plain(finding.fix)}")
    states = [finding.state for finding in findings]
    totals = [count(states.count(state), state) for state in ("problem", "warning")]
    lines += ["", f"{', '.join(totals)}, {states.count('unchecked')} unchecked."]
    ok = healthy(findings)
    return Reply({"ok": ok, "findings": findings}, "\n".join(lines), OK if ok else BLOCKED)
