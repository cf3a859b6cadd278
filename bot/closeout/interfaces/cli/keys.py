"""`closeout keys`."""

import click

from closeout.adapters.extras import needing
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command, on_error=lambda _: {"keys": ()})
@click.argument(
    "action",
    type=click.Choice(("list", "prepare", "rotate", "remove")),
    default="list",
    help="`prepare` publishes the next key before `rotate` has it sign",
)
@click.argument("id", required=False, help="the key to remove")
def keys(action: str, id: str | None) -> Reply:
    """List or rotate the keys with which the App signs acceptances."""
    with needing("server", "`closeout keys`"):
        from closeout.adapters.database.connection import open_beside_app
        from closeout.interfaces.web.settings import read_options
        from closeout.workflows.app import keys as signing
    if (action == "remove") != bool(id):
        raise WrongUsage("`closeout keys remove` needs a key's id, and the other actions take none")
    with open_beside_app(read_options().database) as database:
        if id:
            signing.remove(database, id)
        elif action == "prepare":
            signing.prepare(database)
        elif action == "rotate":
            signing.rotate(database)
        found = signing.published(database)
    blocks = (
        f"{key.id}: {key.state}, made on {key.created_at:%Y-%m-%d}\n{key.public_key}" for key in found.keys
    )
    return Reply(found, "\n".join(blocks).rstrip())
