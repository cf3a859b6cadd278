"""Serves one case's tools over MCP on loopback, for as long as its executor runs."""

import asyncio
import inspect
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from playwright.async_api import Error, async_playwright

from closeout.adapters.browser.gateway import Connect, gateway
from closeout.adapters.browser.http_tool import HttpTool
from closeout.adapters.browser.journal import Journal
from closeout.adapters.browser.page_tools import PageTools
from closeout.adapters.reviewers.launch import Fault
from closeout.core.model.errors import Refused
from closeout.core.model.wording import code

Tool = Callable[..., Awaitable[str]]

_ACTION_SECONDS = 20
_CALL_SECONDS = 50  # Playwright has no timeout for a script, and a page can loop for ever.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # Only the gateway looks up names.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # The same, for the headless shell.
    *("--disable-quic", "--no-pings", "--disable-domain-reliability"),
)


@dataclass(frozen=True, kw_only=True)
class BrowserSetup:
    program: str | None  # Chromium. An `@api` case needs none.
    sandbox: bool
    variables: Mapping[str, str]  # Chromium's whole environment.
    connect: Connect
    storage_state: Any = None


def serve_case(journal: Journal, setup: BrowserSetup, execute: Callable[[str], None]) -> None:
    """Calls `execute` with the tools' URL, and fills the journal meanwhile. Raises Fault."""
    # A thread of its own, since uvicorn takes over the main thread's signals.
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, _serve_case(journal, setup, execute)).result()
        except Error as error:
            raise Fault(f"the browser failed: {code(journal.hidden.hide(_first_line(error)), 300)}") from None


async def _serve_case(journal: Journal, setup: BrowserSetup, execute: Callable[[str], None]) -> None:
    async with (
        gateway(journal.rules.origins, setup.connect) as proxy,
        _driver(journal, setup, proxy) as driver,
    ):
        one_at_a_time = asyncio.Lock()

        async def finish_step() -> str:
            """Say that the current step is over. Closeout captures its evidence, and names the next step."""
            await driver.capture()
            return journal.finish_step()

        def guarded(tool: Tool) -> Tool:
            @wraps(tool)
            async def call(**arguments: object) -> str:
                try:
                    async with one_at_a_time, asyncio.timeout(_CALL_SECONDS):
                        if journal.is_complete:
                            raise Refused("the case is over; stop now")
                        if tool is not finish_step or journal.stopped:
                            journal.count_call()
                        return await tool(**arguments)
                except (Refused, ValueError) as error:
                    raise ToolError(str(error)) from None
                except (Error, TimeoutError) as error:
                    # Playwright's message quotes the arguments, so it stays out of the evidence.
                    journal.step.actions.append(f"tried to {tool.__name__}, which did not work")
                    raise ToolError(_first_line(error) or "the page does not respond") from None

            return call

        async with _listening([guarded(tool) for tool in (*driver.tools, finish_step)]) as url:
            await asyncio.to_thread(execute, url)
        # An executor that gave up in the middle of a step may have met a defect there.
        if journal.step.actions and not (journal.is_complete or journal.stopped):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(finish_step(), _CALL_SECONDS)


@asynccontextmanager
async def _driver(journal: Journal, setup: BrowserSetup, proxy: str) -> AsyncIterator[PageTools | HttpTool]:
    state, timeout = setup.storage_state, _ACTION_SECONDS * 1000
    async with async_playwright() as playwright:
        if journal.case.api:
            requests = playwright.request.new_context(
                proxy={"server": proxy}, storage_state=state, timeout=timeout
            )
            yield HttpTool(await requests, journal)
            return
        browser = await playwright.chromium.launch(
            executable_path=setup.program,
            args=_FLAGS,
            env=dict(setup.variables),
            chromium_sandbox=setup.sandbox,
            proxy={"server": proxy, "bypass": "<-loopback>"},  # Or Chromium would reach loopback directly.
        )
        context = await browser.new_context(
            storage_state=state, viewport={"width": 1280, "height": 900}, accept_downloads=False
        )
        context.set_default_timeout(timeout)
        yield PageTools(context, journal)
        await browser.close()


@asynccontextmanager
async def _listening(tools: Sequence[Tool]) -> AsyncIterator[str]:
    """Yields the URL. Its path is a secret, since the site under test may run on this machine."""
    server: MCPServer[None] = MCPServer("browser", log_level="CRITICAL")
    for tool in tools:
        server.add_tool(tool, description=inspect.getdoc(tool), structured_output=False)
    path = f"/{secrets.token_urlsafe(24)}"
    app = server.streamable_http_app(streamable_http_path=path, json_response=True, stateless_http=True)
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
    web = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(web.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        finally:
            web.should_exit = True
            await serving


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
