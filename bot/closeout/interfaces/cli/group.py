"""The Click group of all commands, and the output and exit code for a command's reply or failure."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from closeout import __version__
from closeout.core.model.errors import CloseoutError, Refused, WrongUsage
from closeout.core.model.wording import code
from closeout.interfaces.cli import console
from closeout.interfaces.cli.command import COMMON_OPTIONS, Command, help_reply, own_words, showing
from closeout.interfaces.cli.console import BLOCKED, CANCELLED, USAGE, Reply

# In the order of `--help`. Each is the function of that name, in the module of that name.
COMMANDS = (
    *("demo", "init", "upgrade", "doctor", "validate"),
    *("run", "runs", "submit", "review", "status", "report", "proof", "retry", "repin", "cucumber", "mcp"),
    *("audit", "acceptance", "verify"),
    *("serve", "worker", "db", "keys"),
)


class LazyGroup(click.Group):
    """Imports only the chosen command, so that `status` does not wait for the others' libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return super().get_command(ctx, cmd_name)
        command: Command = getattr(import_module(f"{__package__}.{cmd_name}"), cmd_name)
        return command


def _version(_: click.Context) -> Reply:
    return Reply({"version": __version__}, f"closeout {__version__}")


@click.group(cls=LazyGroup, params=[*COMMON_OPTIONS], invoke_without_command=True)
@click.option(
    "--version", is_flag=True, expose_value=False, callback=showing(_version), help="print the version"
)
@click.pass_context
def closeout(ctx: click.Context) -> Reply | None:
    """Accept a change only on recorded proof."""
    return None if ctx.invoked_subcommand else help_reply(ctx)


@closeout.command("help", cls=Command, hidden=True, context_settings={"allow_extra_args": True})
@click.pass_context
def _help(ctx: click.Context) -> Reply:
    return help_reply(ctx.find_root())


def main() -> None:
    if os.environ.get("_CLOSEOUT_COMPLETE"):
        closeout.main(prog_name="closeout")  # Answers the shell, and exits.
    # Pydantic's search for plugins reads every installed package's metadata. Skip it only in commands that
    # start none of the user's programs, which would inherit the variable.
    if sys.argv[1:2] in (["status"], ["validate"], ["submit"], ["retry"], ["repin"]):
        os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: Sequence[str]) -> int:
    """Click's own `main` exits with 1 on Ctrl-C or a closed pipe, and here 1 means rejected."""
    console.prepare()
    as_json = "--json" in own_words(arguments)  # Read before parsing, so that a usage error is JSON too.
    ctx = None
    try:
        with closeout.make_context("closeout", list(arguments), obj=as_json) as ctx:
            reply: Reply = closeout.invoke(ctx)
    except click.exceptions.Exit as shown:
        return shown.exit_code
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("CLOSEOUT_DEBUG"):
            raise
        name = (ctx and ctx.invoked_subcommand) or ""
        status, reasons = _explain(error, name)
        chosen = ctx and closeout.get_command(ctx, name)
        keys = chosen.on_error(reasons) if isinstance(chosen, Command) else {}
        reply = Reply({**keys, "error": "; ".join(reasons)}, status=status, errors=reasons)
    console.show(reply, as_json)
    return reply.status


def _explain(error: BaseException, command: str) -> tuple[int, Sequence[str]]:
    see_help = f"(see `closeout {command and f'{command} '}--help`)"
    match error:
        case click.NoSuchCommand(command_name=name):
            return USAGE, [f"there is no command {code(name)}; there are: {', '.join(COMMANDS)}"]
        case click.NoSuchOption(option_name=flag):
            return USAGE, [f"unrecognized arguments: {flag} {see_help}"]
        case click.UsageError():
            return USAGE, [f"{' '.join(error.format_message().split()).removesuffix('.')} {see_help}"]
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
    # An uncaught exception would exit with 1, which callers read as a rejection.
    return BLOCKED, [f"this is a bug in Closeout, and CLOSEOUT_DEBUG=1 shows where: {error!r}"]
