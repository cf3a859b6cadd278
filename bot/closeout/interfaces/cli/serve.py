"""`closeout serve`."""

import click

from closeout.adapters.extras import needing
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command)
@click.option("--host", metavar="HOST", default="127.0.0.1", show_default=True, help="where to listen")
@click.option("--port", metavar="PORT", default=8000, show_default=True, help="the port")
def serve(host: str, port: int) -> Reply:
    """Run the GitHub App."""
    if not 0 <= port <= 65535:
        raise WrongUsage(f"{port} is not a port; the highest is 65535")
    with needing("server", "`closeout serve`"):
        from closeout.interfaces import web

        web.serve(host, port)
    return Reply({"stopped": True})
