"""`closeout mcp`."""

import os

from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.core.model.errors import Unavailable
from closeout.interfaces.cli.command import Reply, command
from closeout.interfaces.cli.options import EITHER_LEDGER, here
from closeout.interfaces.cli.proof import attach
from closeout.interfaces.cli.remote import open_sink
from closeout.interfaces.cli.status import verdict_reader
from closeout.interfaces.mcp.jobs import Jobs


@command(*EITHER_LEDGER)
def mcp(**ledger: str | None) -> Reply:
    """Give a coding agent these commands as MCP tools, over stdio."""
    try:
        from closeout.interfaces.mcp.server import serve
        from closeout.interfaces.mcp.tools import Tools
    except ModuleNotFoundError as error:
        if (error.name or "closeout").startswith("closeout"):
            raise
        raise Unavailable("`closeout mcp` needs the `mcp` extra; install `closeout-bot[mcp]`") from None

    repository = here()
    remote = ledger["server"] is not None or ledger["pr"] is not None
    with cancelled_by_signals() as closing:
        tools = Tools(
            root=repository.root,
            verdict=lambda: verdict_reader(**ledger)(),
            sink=lambda: open_sink(repository, **ledger).sink,
            attach=lambda files, links: attach(files, links, **ledger),
            jobs=Jobs(repository, command_environment(os.environ, reporting=remote), closing),
        )
        serve(tools, closing)
    return Reply({"stopped": True})
