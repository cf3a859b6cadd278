"""`closeout worker`."""

import click

from closeout.adapters.extras import needing
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command)
@click.option("--queue", type=click.Choice(["checks", "hosted"]), multiple=True, help="take only these jobs")
@click.option("--port", metavar="PORT", type=int, help="serve /metrics on this port")
@click.option("--host", metavar="HOST", default="127.0.0.1", show_default=True, help="the address for that")
def worker(queue: tuple[str, ...], host: str, port: int | None) -> Reply:
    """Share the App's work, on PostgreSQL."""
    with needing("postgres", "`closeout worker`"):
        from closeout.interfaces.web.worker import work
    work(queue, host, port)
    return Reply({"stopped": True})
