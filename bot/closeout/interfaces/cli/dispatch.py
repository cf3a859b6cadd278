"""Finds the command, and turns its reply or its failure into output and an exit code."""

import os
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from closeout import __version__
from closeout.core.model.errors import CloseoutError, Refused, WrongUsage
from closeout.core.model.wording import code
from closeout.interfaces.cli import console
from closeout.interfaces.cli.command import BLOCKED, CANCELLED, JSON, USAGE, Command, Reply

# Each command's module in this package. Only the chosen one is imported.
MODULES = {
    "demo": "demo",
    "init": "init",
    "doctor": "doctor",
    "validate": "validate",
    "run": "run",
    "runs": "runs",
    "submit": "submit",
    "review": "review",
    "status": "status",
    "report": "report",
    "proof": "proof",
    "retry": "maintain",
    "repin": "maintain",
    "cucumber": "cucumber",
    "mcp": "mcp",
    "serve": "serve",
    "worker": "worker",
    "db": "db",
}
_HELP = """\
usage: closeout COMMAND [--json] [--help] ...
       closeout --version

Accept a change only on recorded proof.

{commands}
"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WrongUsage(f"{message} (see `{self.prog} --help`)")


def invoke(arguments: Sequence[str]) -> int:
    console.prepare()
    words = list(arguments)
    own = words[: words.index("--")] if "--" in words else words
    name = next((word for word in own if word != "--json"), "--help")
    chosen = None
    try:
        if name in MODULES:
            chosen = load(name)
            words.remove(name)
            reply = _call(name, chosen, words)
        else:
            reply = _without_a_command(name)
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("CLOSEOUT_DEBUG"):
            raise
        status, reasons = _explain(error)
        keys = chosen.on_error(reasons) if chosen else {}
        reply = Reply({**keys, "error": "; ".join(reasons)}, status=status, errors=reasons)
    console.show(reply, as_json="--json" in own)
    return reply.status


def load(name: str) -> Command:
    command: Command = getattr(import_module(f"{__package__}.{MODULES[name]}"), name)
    return command


def _call(name: str, command: Command, words: list[str]) -> Reply:
    parser = _Parser(
        f"closeout {name}", description=command.function.__doc__, allow_abbrev=False, add_help=False
    )
    for flag, settings in dict([*command.options, JSON]).items():
        parser.add_argument(flag, **settings)
    cut = words.index("--") if "--" in words else len(words)
    if not {"-h", "--help"}.isdisjoint(words[:cut]):
        return _help(parser.format_help())
    if command.wraps:
        values = vars(parser.parse_intermixed_args(words[:cut]))
        values["argv"] = words[cut + 1 :] if words[cut:] else None
    else:
        values = vars(parser.parse_args(words) if words[cut:] else parser.parse_intermixed_args(words))
    if JSON not in command.options:
        del values["as_json"]
    return command.function(**values)


def _without_a_command(word: str) -> Reply:
    if word == "--version":
        return Reply({"version": __version__}, f"closeout {__version__}")
    if word not in ("-h", "--help", "help"):
        raise WrongUsage(f"there is no command {code(word)}; there are: {', '.join(MODULES)}")
    summaries = {name: (load(name).function.__doc__ or "").partition("\n")[0] for name in MODULES}
    commands = "\n".join(f"  {name:10}{summary}" for name, summary in summaries.items())
    return _help(_HELP.format(commands=commands))


def _help(text: str) -> Reply:
    return Reply({"help": text}, text.rstrip())


def _explain(error: BaseException) -> tuple[int, Sequence[str]]:
    match error:
        case WrongUsage():
            return USAGE, [str(error)]
        case Refused():
            return BLOCKED, error.reasons
        case CloseoutError():
            return BLOCKED, [str(error)]
        case KeyboardInterrupt():
            return CANCELLED, ["interrupted"]
        case OSError(strerror=str(cause)):
            return BLOCKED, [f"{error.filename}: {cause}" if error.filename else cause]
    # Exit code 1 would read as a verdict.
    return BLOCKED, [f"this is a bug in Closeout, and CLOSEOUT_DEBUG=1 shows where: {error!r}"]
