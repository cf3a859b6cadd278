"""Limits on what all requests in flight may hold together. Past one, a request gets 503."""

from collections import Counter
from typing import NamedTuple

from fastapi import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from closeout.core.model.errors import Unavailable

RETRY_SECONDS = 10
# The start of a body is free, since the number of connections bounds those. So large bodies that use up
# a limit cannot keep out an ordinary webhook.
FREE_BYTES = 128 * 1024


class Limit(NamedTuple):
    most: int
    name: str


UPLOADS = Limit(256, "256 uploads at once")
DOWNLOADS = Limit(256, "256 downloads at once")
# Anyone can send a webhook or a form, so they do not share a limit with the API's callers.
ANONYMOUS_BODIES = Limit(100 * 1024**2, "100 MB of webhooks and forms at once")
API_BODIES = Limit(100 * 1024**2, "100 MB of JSON requests at once")


class Limited:
    """Counts what each request holds, until its response has been sent."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._in_use = app, Counter[Limit]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: dict[Limit, int] = {}
        scope["closeout.limits"] = self._in_use, held
        try:
            await self._app(scope, receive, send)
        finally:
            for limit, amount in held.items():
                self._in_use[limit] -= amount


def hold(request: Request, limit: Limit, amount: int = 1) -> None:
    """Has the request hold `amount` in all, or raises Unavailable. Only the event loop may call it."""
    in_use, held = request.scope["closeout.limits"]
    more = amount - held.get(limit, 0)
    if in_use[limit] + more > limit.most:
        raise Unavailable(f"the App is at its limit of {limit.name}", RETRY_SECONDS)
    in_use[limit] += more
    held[limit] = amount
