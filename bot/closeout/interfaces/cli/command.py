"""What all commands add to Click's: `--json`, help as a reply, and the JSON keys of a failure."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import Any

import click

from closeout.interfaces.cli.console import Reply, show

# The shell completes it. The command reports a file that it cannot read, with exit code 3.
FILE = click.Path(readable=False)
FLAG = re.compile(r"-[^\d\s]\S*")  # Not a negative number, nor text such as "- fix the test".


def own_words(words: Sequence[str]) -> list[str]:
    """The words before `--`. No word after it is a flag of Closeout's."""
    return list(takewhile(lambda word: word != "--", words))


def showing(reply: Callable[[click.Context], Reply]) -> Callable[[click.Context, object, bool], None]:
    """The callback of a flag that shows a reply and exits. The context's `obj` is true with `--json`."""

    def callback(ctx: click.Context, _: object, given: bool) -> None:
        if given and not ctx.resilient_parsing:
            show(reply(ctx), as_json=ctx.obj)
            ctx.exit()

    return callback


def help_reply(ctx: click.Context) -> Reply:
    text = ctx.get_help()
    return Reply({"help": text + "\n"}, text)


COMMON_OPTIONS = (
    click.Option(["--json"], is_flag=True, expose_value=False, help="print one JSON document on stdout"),
    click.Option(
        ["-h", "--help"],
        is_flag=True,
        expose_value=False,
        callback=showing(help_reply),
        help="show this help",
    ),
)


class Command(click.Command):
    """Its function returns a `Reply`. `on_error` gives its usual JSON keys for the reasons of a failure."""

    def __init__(
        self, on_error: Callable[[Sequence[str]], Mapping[str, object]] = lambda _: {}, **settings: Any
    ) -> None:
        super().__init__(**settings)
        self.params += COMMON_OPTIONS
        self.short_help = (self.help or "").partition("\n")[0]
        self.on_error = on_error

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuses a flag as a value. With `--provider $UNSET --dry-run`, Click would record a real review."""
        own = own_words(args)
        if "-h" in own or "--help" in own:
            return super().parse_args(ctx, ["--help"])
        valued = {p.opts[0] for p in self.params if isinstance(p, click.Option) and not p.is_flag}
        for word, following in pairwise(args[: len(own) + 1]):
            if word in valued and FLAG.fullmatch(following) and not ctx.resilient_parsing:
                ctx.fail(f"Option '{word}' requires an argument.")
        return super().parse_args(ctx, args)
