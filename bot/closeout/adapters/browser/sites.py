"""The site under test: keeping its server up, and signing in to it."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event
from typing import Any

import msgspec

from closeout.adapters.browser.gateway import Connect
from closeout.adapters.process.supervise import Exit
from closeout.adapters.reviewers.launch import Cancelled, Fault
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model.wording import code, duration

ROLE_SECONDS = 120
# Runs the role's command `$1`, and prints the state that it wrote to the file, or else printed.
ROLE_SCRIPT = """\
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT || exit
export CLOSEOUT_STORAGE_STATE="$folder/state.json"
sh -c "$1" >"$folder/printed" 2>/dev/null || exit
cat "$CLOSEOUT_STORAGE_STATE" 2>/dev/null || cat "$folder/printed"
"""
# Playwright's browser assumes these, and its HTTP client requires them.
_COOKIE_DEFAULTS = {"path": "/", "expires": -1, "httpOnly": False, "secure": False, "sameSite": "Lax"}


@dataclass(frozen=True)
class SiteUnderTest:
    connect: Connect
    sign_in: Callable[[str], tuple[Exit, bytes]]  # Runs a role's command through ROLE_SCRIPT.
    why_spoiled: Callable[[], str | None] = lambda: None  # Why it may no longer be serving the head.


class _Entry(msgspec.Struct):
    name: str
    value: str


class _StoredOrigin(msgspec.Struct, rename="camel"):
    origin: str
    local_storage: list[_Entry]


class _StorageState(msgspec.Struct):
    cookies: list[_Entry] = []
    origins: list[_StoredOrigin] = []


def storage_state(site: SiteUnderTest, item: BrowserItem, role: str) -> Any:
    """Raises Fault. It quotes none of the command's output, which may hold a token."""
    ended, written = site.sign_in(item.roles[role])
    if failure := why_failed(ended):
        raise Fault(f"the command of the role {code(role)} {failure}")
    try:
        state = msgspec.json.decode(written, type=_StorageState)
    except (msgspec.DecodeError, UnicodeError):
        state = _StorageState()
    if not (state.cookies or state.origins):
        what = "Playwright's storage state, with a cookie or an origin, to $CLOSEOUT_STORAGE_STATE"
        raise Fault(f"the command of the role {code(role)} must write {what}")
    whole = msgspec.json.decode(written)
    cookies = [_COOKIE_DEFAULTS | cookie for cookie in whole.get("cookies", ())]
    return {"cookies": cookies, "origins": whole.get("origins", [])}


def why_failed(ended: Exit) -> str | None:
    if ended.ending == "cancelled":
        raise Cancelled("the browser check was cancelled")
    if ended.ending == "timeout":
        return "timed out"
    return (
        f"failed: {ended.problem}" if ended.problem else f"exited with {ended.code}" if ended.code else None
    )


@contextmanager
def serving(
    item: BrowserItem, start: Callable[[Event], Exit], why_down: Callable[[], str | None], cancelled: Event
) -> Iterator[None]:
    """Runs `start` until the block ends, which begins once the site answers. Raises Fault or Cancelled."""
    stop, deadline = Event(), time.monotonic() + item.start_timeout_seconds
    with ThreadPoolExecutor(1) as thread:
        server = thread.submit(start, stop)
        try:
            while cause := why_down():
                if server.done():
                    failure = why_failed(server.result()) or "ended; it must stay in the foreground"
                    raise Fault(f"before {code(item.url)} answered, `start` {failure}")
                if time.monotonic() > deadline:
                    waited = f"{duration(item.start_timeout_seconds)} (`startTimeoutSeconds`)"
                    raise Fault(f"{code(item.url)} was not up after {waited}: {cause}")
                if cancelled.wait(0.2):
                    raise Cancelled("the browser check was cancelled")
            yield
        finally:
            stop.set()
