"""`POST /webhook`: verify, store, and only then answer."""

import asyncio
import logging
import re
from collections.abc import Sized

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from closeout.core.model.errors import CloseoutError, Unavailable, Unreadable, WrongUsage
from closeout.formats.github import webhook
from closeout.interfaces.web import limits, messages
from closeout.interfaces.web.settings import Settings
from closeout.workflows.app import metrics
from closeout.workflows.app.authentication import Unidentified
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import routing

log = logging.getLogger("closeout")

LARGEST_BATCH = 300  # Events in one write, during which every other writer waits.
_DELIVERY = re.compile(r"[!-~]{1,100}")
_ACCEPTED = Response(status_code=202)


class WebhookReceiver:
    """Answers webhooks in front of FastAPI, whose routing costs more than storing an event does.

    Events that arrive during one write to disk share the next.
    """

    def __init__(self, rest: ASGIApp, context: Context, settings: Settings) -> None:
        self._rest, self._context, self._app_id = rest, context, settings.app_id
        secrets = (settings.webhook_secret, settings.previous_webhook_secret)
        self._secrets = [secret.get_secret_value().encode() for secret in secrets if secret]
        self._writing = asyncio.Lock()
        self._batch: tuple[dict[str, webhook.WebhookEvent], asyncio.Task[None]] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = (scope.get("method"), scope["path"]) == ("POST", "/webhook")
        answer = await self._answer(Request(scope, receive)) if ours else self._rest
        await answer(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        name = request.headers.get("x-github-event", "")
        delivery = request.headers.get("x-github-delivery", "")
        try:
            body = await self._signed_body(request)
            if not name or not _DELIVERY.fullmatch(delivery):
                raise WrongUsage("a webhook needs the headers X-GitHub-Event and X-GitHub-Delivery")
            if event := self._read(name, body):
                await self._store(delivery, event)
            else:
                metrics.WEBHOOKS.labels("ignored").inc()
        except CloseoutError as error:
            result = "failed" if isinstance(error, Unavailable) else "refused"
            metrics.WEBHOOKS.labels(result).inc()
            log.warning(
                "%s", error, extra={"delivery": delivery[:100], "event": name[:100], "result": result}
            )
            return await messages.failure(request, error)
        return _ACCEPTED

    async def _signed_body(self, request: Request) -> bytes:
        signature = request.headers.get("x-hub-signature-256", "").encode("latin-1")
        if not signature:
            raise Unidentified("the webhook is not signed; give the GitHub App a webhook secret")
        body = await messages.body(request, webhook.MAX_BYTES, limits.ANONYMOUS_BODIES)
        if not any(webhook.is_signed(body, signature, secret) for secret in self._secrets):
            raise Unidentified("the webhook's signature does not match CLOSEOUT_WEBHOOK_SECRET")
        return body

    def _read(self, name: str, body: bytes) -> webhook.WebhookEvent | None:
        try:
            return webhook.read_event(name, body, self._app_id)
        except Unreadable as error:
            raise WrongUsage(str(error)) from None

    def _store(self, delivery: str, event: webhook.WebhookEvent) -> asyncio.Task[None]:
        if self._batch is None or len(self._batch[0]) >= LARGEST_BATCH:
            events: dict[str, webhook.WebhookEvent] = {}
            self._batch = events, asyncio.create_task(self._write(events))
        events, written = self._batch
        events[delivery] = event
        return written

    async def _write(self, events: dict[str, webhook.WebhookEvent]) -> None:
        async with self._writing:
            await _gathered(events)
            if self._batch and self._batch[0] is events:
                self._batch = None
            await asyncio.to_thread(routing.take, self._context, events)


async def _gathered(events: Sized) -> None:
    """Waits until the requests that have arrived are in the batch: a larger write costs little more."""
    size = 0
    while size < len(events):
        size = len(events)
        await asyncio.sleep(0)  # One turn of the loop reads their sockets,
        await asyncio.sleep(0)  # and the next runs their handlers.
