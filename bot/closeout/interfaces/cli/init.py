"""`closeout init`."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from shutil import copymode
from typing import TYPE_CHECKING

import click

from closeout.core.model.errors import Refused, Unreadable, WrongUsage
from closeout.core.model.policy import POLICY_PATHS
from closeout.formats.text import decode
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, plain, write
from closeout.interfaces.cli.options import here

if TYPE_CHECKING:
    from closeout.workflows.setup.init.adopt.adoption import Adoption
    from closeout.workflows.setup.init.start import Started

NAME = "AGENTS.md"
START, END = "<!-- closeout:start -->", "<!-- closeout:end -->"


@click.command(cls=Command)
@click.option("--adopt", is_flag=True, help="record inside the workflow that already runs your tests")
@click.option("--observe", is_flag=True, help="publish verdicts as `closeout-observe`, and block nothing yet")
@click.option("--review", type=click.Choice(["codex", "claude"]), help="also require this agent's review")
@click.option("--solo", is_flag=True, help="one person maintains the repository, and may approve their work")
@click.option("--team", is_flag=True, help="several people do (the default without a terminal)")
@click.option("--action-ref", metavar="OWNER/REPO@SHA", help="the action (default: the installed commit)")
@click.option("--server", metavar="URL", help="your Closeout App, which takes the place of the gate workflow")
@click.option("--run", metavar="COMMAND", help="your test command, in place of the runners that are found")
@click.option("--agents", is_flag=True, help=f"only write or update the steps for coding agents in {NAME}")
@click.pass_obj
def init(
    as_json: bool,
    adopt: bool,
    observe: bool,
    review: str | None,
    solo: bool,
    team: bool,
    action_ref: str | None,
    server: str | None,
    run: str | None,
    agents: bool,
) -> Reply:
    """Write a policy and workflows for this repository's tests."""
    if agents:
        if adopt or observe or review or solo or team or action_ref or server or run:
            raise WrongUsage("`--agents` goes with no other option; run `closeout init` once for each")
        return _tell_agents()
    if solo and team:
        raise WrongUsage("give `--solo` or `--team`, not both")

    from closeout.workflows.setup.init.options import InitOptions
    from closeout.workflows.setup.init.start import start

    can_ask = not as_json and _at_a_terminal()
    unasked = not (solo or team or can_ask)

    def is_solo() -> bool:
        return solo or (not team and can_ask and _ask("Does one person maintain this repository?"))

    options = InitOptions(observe=observe, review=review)
    started = start(here(), is_solo, action_ref, server, run, adopt or (can_ask and _offer), options)
    notes = list(started.notes)
    if unasked and POLICY_PATHS[0] in started.written:
        notes.append(
            "If you are the only maintainer, set `allowAuthor: true` in the policy, as `--solo` does."
        )
    document = {
        "runners": [{"name": suite.runner, "folder": suite.folder} for suite in started.suites],
        "checks": started.checks,
        "action": started.action,
        "written": started.written,
        "kept": started.kept,
        "changed": list(started.adoption.edited),
        "diff": started.adoption.diff,
        "paste": started.adoption.paste,
        "notes": notes,
        "errors": started.errors,
    }
    diff = [*started.adoption.diff.split("\n"), ""] if adopt and started.adoption.edited else []
    text = "\n".join(map(plain, [*diff, *_lines(started, notes, app=server is not None)]))
    return Reply(document, text, BLOCKED if started.errors else OK, started.errors)


def _at_a_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _offer(adoption: "Adoption") -> bool:
    write(sys.stderr, "".join(f"{plain(line)}\n" for line in adoption.diff.split("\n")))
    return _ask("Make this change, so that your own workflow records the tests and they run only once?")


def _ask(question: str) -> bool:
    while True:
        write(sys.stderr, f"{question} [y/N] ")
        answer = sys.stdin.readline().strip().lower()
        if answer in ("", "n", "no", "y", "yes"):
            return answer.startswith("y")


def _lines(started: "Started", notes: Sequence[str], app: bool) -> Iterator[str]:
    if found := [s.runner if s.folder == "." else f"{s.runner} in {s.folder}" for s in started.suites]:
        yield f"Found {', '.join(found)}."
    yield from (f"  wrote  {path}" for path in started.written)
    yield from (f"  edited {path}" for path in started.adoption.edited)
    yield from (f"  kept   {path}" for path in started.kept)
    yield from notes
    if paste := started.adoption.paste:
        yield from (
            "",
            "No workflow records the tests yet. Once the cause is dealt with, give their job these lines:",
            "",
        )
        yield from (*paste.split("\n"), "")
        yield f"Or delete {POLICY_PATHS[0]} and run `closeout init`, to record in a separate workflow."
    if started.errors:
        return
    source = ", with your App as its source" if app else ""
    yield from ("", "Next:")
    yield f"  1. Commit these files, and merge them into {started.base}."
    if started.observes:
        yield "  2. Expect the check `closeout-observe` on pull requests. It never fails; do not require it."
        yield "     To enforce its verdicts, remove `mode: observe` from the policy and merge that."
        yield f"     Only then require the check `closeout` on {started.base}{source}."
    else:
        yield f"  2. Only then require the check `closeout` on {started.base}{source}."
        yield "     Required any sooner, it can block the pull request that sets it up."
    yield "  3. Run `git fetch` and `closeout doctor`."


def _tell_agents() -> Reply:
    root = here().root
    path = (root / NAME).resolve()  # AGENTS.md is often a link to CLAUDE.md.
    if not path.is_relative_to(root) or path.is_relative_to(root / ".git"):
        raise Refused(f"{NAME} is a link that leaves the work tree")
    before = path.read_bytes() if path.exists() else b""
    decode(before, NAME)  # Raises a clear error if the file is not text.
    encoding: str = json.detect_encoding(before)
    if before.decode(encoding).encode(encoding) != before:  # Python would write it back as little-endian.
        encoding += "-be"
    after = _with_section(before.decode(encoding)).encode(encoding)
    if after == before:
        return Reply({"path": NAME, "changed": False}, f"{NAME} is up to date.")
    _replace(path, after)
    return Reply({"path": NAME, "changed": True}, f"Wrote the Closeout section of {NAME}. Commit it.")


def _with_section(text: str) -> str:
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    steps = (files("closeout") / "templates" / "agents.md").read_text(encoding="utf-8")
    section = f"{START}\n{steps}{END}".replace("\n", newline)
    # A marker counts only on a line of its own, so the rest of the file may mention one.
    marks = list(re.finditer(rf"(?<![^\r\n\ufeff])({START}|{END})[ \t]*(?![^\r\n])", text))
    if not marks:
        ends = 2 if text.endswith(newline * 2) or not text.strip("\ufeff") else int(text.endswith(newline))
        return text + newline * (2 - ends) + section + newline
    if [mark[1] for mark in marks] != [START, END]:
        raise Unreadable(f"{NAME} must have `{START}` and then `{END}`, once each; mend or remove them")
    return text[: marks[0].start()] + section + text[marks[1].end(1) :]


def _replace(path: Path, content: bytes) -> None:
    """Writes a copy and renames it, so that a full disk cannot cut the user's file short."""
    incoming = path.with_name(f".{path.name}.closeout")
    file = incoming.open("xb")
    try:
        with file:
            file.write(content)
        if path.exists():
            copymode(path, incoming)
        incoming.replace(path)
    finally:
        incoming.unlink(missing_ok=True)
