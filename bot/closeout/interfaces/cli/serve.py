"""`closeout serve`."""

import click

from closeout.adapters.extras import needing
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command)
@click.option("--host", metavar="HOST", default="127.0.0.1", show_default=True, help="where to listen")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="the port")
def serve(host: str, port: int) -> Reply:
    """Run the GitHub App."""
    with needing("server", "`closeout serve`"):
        from closeout.interfaces import web

        web.serve(host, port)
    return Reply({"stopped": True})
