"""`closeout doctor`."""

import os
import sys

import click

from closeout.core.model.wording import count
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, has_colour, paint, plain
from closeout.interfaces.cli.options import here

_COLOURS = {"ok": 32, "warning": 33, "problem": 31, "unchecked": 35}


@click.command(cls=Command, on_error=lambda _: {"ok": False, "findings": []})
@click.option("--base", metavar="REF", help="the branch that pull requests merge into")
@click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
def doctor(base: str | None, repo: str | None) -> Reply:
    """Check the policy, the workflows, the App and the branch's rules."""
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
