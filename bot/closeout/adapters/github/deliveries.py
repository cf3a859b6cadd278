"""GitHub's own log of the webhooks that it sent. It never sends one again unless it is asked to."""

from collections.abc import Iterator
from datetime import datetime

from closeout.adapters.github.client import Client
from closeout.core.model.values import Value

_LOG = "/app/hook/deliveries"


class DeliveryAttempt(Value, frozen=True):
    id: int
    guid: str  # The same for every attempt at one event.
    at: float
    status: int  # Our HTTP status, or 0 for no answer, which GitHub's `status=failure` filter omits.
    description: str  # `OK`, or what went wrong.


def newest_first(app_client: Client) -> Iterator[DeliveryAttempt]:
    for each in app_client.by_cursor(_LOG):
        at = datetime.fromisoformat(each["delivered_at"]).timestamp()
        yield DeliveryAttempt(each["id"], each["guid"], at, each["status_code"], each["status"])


def send_again(app_client: Client, attempt: DeliveryAttempt) -> None:
    app_client.send("POST", f"{_LOG}/{attempt.id}/attempts")
