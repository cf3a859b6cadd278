"""The tools over stdio, on the official SDK."""

import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial, wraps
from threading import Event, Thread
from typing import Any

from anyio.to_thread import run_sync
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from closeout import __version__
from closeout.adapters.os_text import readable
from closeout.core.model.errors import CloseoutError
from closeout.interfaces.mcp.tools import Tools

INSTRUCTIONS = (
    "Closeout accepts a change only on recorded proof. Commit your work, call `status`, and do as it says"
    " until nothing is left for you. When an item is exhausted, stop and ask."
    " Never send a maintainer's command."
)


def serve(tools: Tools, closing: Event) -> None:
    """Serves until the client leaves or `closing` is set, then cancels any running command."""
    server: MCPServer[None] = MCPServer(
        "closeout", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    reading = (tools.status, tools.get_command)
    writing = (tools.start_command, tools.submit, tools.share_proof, tools.register_preview_target)
    for tool in (*reading, *writing):
        hints = ToolAnnotations(read_only_hint=tool in reading)
        server.add_tool(_explaining(tool), description=inspect.getdoc(tool), annotations=hints)

    ended: Future[None] = Future()

    def listen() -> None:
        try:
            server.run("stdio")
        except Exception as error:
            ended.set_exception(error)
        finally:
            closing.set()

    # A signal cannot interrupt the SDK's read of stdin, so that is left behind in a daemon thread.
    Thread(target=listen, daemon=True).start()
    closing.wait()
    tools.jobs.end()
    if ended.done():
        ended.result()


def _explaining(tool: Callable[..., Any]) -> Callable[..., Awaitable[object]]:
    """Wraps a tool so that its errors become ToolError, the only kind whose text the SDK shows the client."""

    @wraps(tool)
    async def call(**arguments: object) -> object:
        try:
            if inspect.iscoroutinefunction(tool):
                return await tool(**arguments)
            return await run_sync(partial(tool, **arguments))
        except (CloseoutError, OSError) as error:
            raise ToolError(readable(str(error))) from None

    return call
