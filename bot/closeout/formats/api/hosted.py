"""The bodies of the API for hosted runs."""

from typing import Annotated, Literal

from msgspec import Meta

from closeout.core.model.records import RunRecord
from closeout.core.model.values import CommandId, Value


class NewHostedRuns(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """With no items, each that applies and has not passed in a hosted run."""

    items: Annotated[tuple[str, ...], Meta(max_length=128)] = ()


class HostedRun(Value, frozen=True, kw_only=True):
    id: CommandId
    item: str
    part: str | None = None
    head: str
    state: Literal["queued", "running", "cancelling", "ended"]
    reason: str | None = None


class HostedRuns(Value, frozen=True):
    """`waiting` are items with no attempt free. Each is queued by itself when another run has ended."""

    runs: tuple[HostedRun, ...]
    waiting: tuple[str, ...] = ()


class HostedProgress(Value, frozen=True, kw_only=True):
    """`records` are the item's runs and its setup's. Ask again from `offset` for the rest of the log."""

    run: HostedRun
    records: tuple[RunRecord, ...]
    log: str
    offset: int
