"""The API's operations on hosted runs."""

import re

from anyio.to_thread import run_sync
from fastapi import Request

from closeout.core.model.errors import WrongUsage
from closeout.formats.api.hosted import HostedProgress, HostedRuns, NewHostedRuns
from closeout.interfaces.web.api import Operation, read_json, read_request
from closeout.workflows.app.authentication import Caller
from closeout.workflows.app.context import Context
from closeout.workflows.app.hosted import api


async def start_hosted(context: Context, caller: Caller, request: Request) -> HostedRuns:
    by = await run_sync(api.person, context, read_request(request))
    asked = await read_json(request, NewHostedRuns)
    return await run_sync(api.start, context, caller, by, asked.items)


async def follow_hosted(context: Context, caller: Caller, request: Request) -> HostedProgress:
    offset = request.query_params.get("offset", "0")
    if not re.fullmatch(r"[0-9]{1,10}", offset):
        raise WrongUsage("`offset` is a number of bytes")
    return await run_sync(api.progress, context, caller, request.path_params["id"], int(offset))


OPERATIONS = (
    Operation(
        "POST",
        "/hosted-runs",
        start_hosted,
        "Queue hosted runs of a pull request, as its author or a writer.",
        NewHostedRuns,
        HostedRuns,
        records=False,
    ),
    Operation(
        "GET",
        "/hosted-runs/{id}",
        follow_hosted,
        "A hosted run's state, and its log from the byte that the query's `offset` gives.",
        gives=HostedProgress,
    ),
)
