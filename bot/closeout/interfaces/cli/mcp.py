"""`closeout mcp`."""

import os

import click

from closeout.adapters.extras import needing
from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here
from closeout.interfaces.cli.proof import attach
from closeout.interfaces.cli.sinks import open_sink
from closeout.interfaces.cli.status import verdict_reader
from closeout.interfaces.mcp.jobs import Jobs
from closeout.workflows.browser.local import LocalWalks
from closeout.workflows.run.session import Output


@click.command(cls=Command)
@either_ledger
def mcp(ledger: LedgerChoice) -> Reply:
    """Give a coding agent these commands as MCP tools, over stdio."""
    with needing("mcp", "`closeout mcp`"):
        from closeout.interfaces.mcp.server import serve
        from closeout.interfaces.mcp.tools import Tools
        from closeout.interfaces.mcp.walks import Walks

    repository = here()
    with cancelled_by_signals() as closing:

        def open_walks(output: Output) -> LocalWalks:
            return LocalWalks(repository, ledger.branch(repository).gate, os.environ, closing, output)

        tools = Tools(
            root=repository.root,
            verdict=lambda: verdict_reader(ledger)(),
            sink=lambda: open_sink(repository, ledger)[0],
            attach=lambda files, links: attach(files, links, ledger),
            jobs=Jobs(repository, command_environment(os.environ, reporting=ledger.is_remote), closing),
            walks=None if ledger.is_remote else Walks(open_walks),
        )
        serve(tools, closing)
    return Reply({"stopped": True})
