"""`/api/v1`: the operations on a pull request or a merge group."""

import re
from functools import partial
from typing import Annotated, TypeVar

import anyio
from anyio.to_thread import run_sync
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from closeout.adapters.storage.blobs import MAX_BYTES
from closeout.core.model.errors import Unreadable, WrongUsage
from closeout.core.model.facts import Account
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.verdict import Verdict
from closeout.formats import media
from closeout.formats.api.bodies import CurrentPin, NewSubmission, ProofSet, decode
from closeout.formats.api.hosted import HostedProgress, HostedRuns, NewHostedRuns
from closeout.formats.api.signed import SignedAcceptance
from closeout.formats.review import Receipt
from closeout.interfaces.web import dependencies, limits, messages
from closeout.interfaces.web.dependencies import (
    AnyCaller,
    AppContext,
    Asked,
    JsonBody,
    PathDigest,
    PathRunId,
    RecordingCaller,
)
from closeout.interfaces.web.openapi import FAILURES, bodies
from closeout.workflows.app import acceptances, api
from closeout.workflows.app.hosted import api as hosted
from closeout.workflows.app.site import proof_page

T = TypeVar("T")

READER_WAITS = (0.05, 0.1, 0.1, 0.25, 0.5, 1, 1, 2, 5)  # Seconds between looks at a verdict that is due.

operations = APIRouter(default_response_class=Response, responses=FAILURES)


def _parse(body: bytes, kind: type[T]) -> T:
    try:
        return decode(body, kind, "the request's body")
    except Unreadable as error:
        raise WrongUsage(str(error)) from None


async def _verdict(context: AppContext, caller: AnyCaller) -> Verdict:
    for wait in READER_WAITS:
        try:
            return await run_sync(api.verdict, context, caller)
        except api.Busy:
            await anyio.sleep(wait)
    return await run_sync(api.verdict, context, caller)


def _person(context: AppContext, asked: Asked) -> Account:
    return hosted.person(context, asked)


@operations.get("/pin", openapi_extra=bodies(gives=CurrentPin))
async def pin(current: Annotated[Verdict, Depends(_verdict)]) -> Response:
    """The head, the issue revision and the pinned policy."""
    return messages.json(api.pin_of(current))


@operations.get("/verdict", openapi_extra=bodies(gives=Verdict))
async def verdict(current: Annotated[Verdict, Depends(_verdict)]) -> Response:
    """The verdict."""
    return messages.json(current)


@operations.get("/acceptance", openapi_extra=bodies(gives=SignedAcceptance))
def acceptance(
    context: AppContext, caller: AnyCaller, current: Annotated[Verdict, Depends(_verdict)]
) -> Response:
    """The signed acceptance of the head."""
    return messages.json(acceptances.of_head(context, caller.subject, current.head))


@operations.get("/report", openapi_extra=bodies(gives=bytes))
async def report(context: AppContext, caller: AnyCaller, request: Request) -> Response:
    """The proof page, as one HTML file."""
    limits.hold(request, limits.DOWNLOADS)
    await _verdict(context, caller)
    page = await run_sync(proof_page.report, context, caller.known, caller.subject)
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(page, headers=headers, media_type="application/octet-stream")


@operations.post("/runs", status_code=204, openapi_extra=bodies(takes=RunRecord))
def admit(context: AppContext, caller: RecordingCaller, body: JsonBody) -> None:
    """Admit a run that is about to start, and reserve its attempt."""
    api.admit(context, caller, _parse(body, RunRecord))


@operations.put("/runs/{id}/files/{digest}", status_code=204, openapi_extra=bodies(takes=bytes))
async def upload(
    id: PathRunId, digest: PathDigest, context: AppContext, caller: RecordingCaller, request: Request
) -> None:
    """Upload a log, report or capture of your run."""
    await messages.upload(request, MAX_BYTES, partial(api.upload, context, caller, id, digest))


@operations.put("/runs/{id}", openapi_extra=bodies(takes=RunRecord, gives=RunRecord))
def finish(id: PathRunId, context: AppContext, caller: RecordingCaller, body: JsonBody) -> Response:
    """Finish your run, once its files are up."""
    record = _parse(body, RunRecord)
    if record.id != id:
        raise WrongUsage(f"the record is of {record.id}, not {id}")
    return messages.json(api.finish(context, caller, record))


@operations.post("/submissions", status_code=204, openapi_extra=bodies(takes=NewSubmission))
def submit(context: AppContext, caller: RecordingCaller, body: JsonBody) -> None:
    """Submit finished runs as proof: all or none."""
    api.submit(context, caller, _parse(body, NewSubmission))


@operations.put("/proof/files/{digest}", status_code=204, openapi_extra=bodies(takes=bytes))
async def upload_proof(
    digest: PathDigest, context: AppContext, caller: RecordingCaller, request: Request
) -> None:
    """Upload a proof file of up to 100 MB."""
    await messages.upload(request, media.MAX_BYTES, partial(api.upload_proof, context, caller, digest))


@operations.post("/proof", openapi_extra=bodies(takes=ProofSet, gives=ProofSet))
def attach(context: AppContext, caller: RecordingCaller, body: JsonBody) -> Response:
    """Attach links and uploaded files: all or none."""
    return messages.json(api.attach(context, caller, _parse(body, ProofSet)))


@operations.post("/receipts", openapi_extra=bodies(takes=Receipt, gives=ReviewRecord))
def file_receipt(context: AppContext, caller: RecordingCaller, body: JsonBody) -> Response:
    """File a review made elsewhere."""
    return messages.json(api.file_receipt(context, caller, _parse(body, Receipt)))


@operations.post("/hosted-runs", openapi_extra=bodies(takes=NewHostedRuns, gives=HostedRuns))
def start_hosted(
    context: AppContext, caller: AnyCaller, by: Annotated[Account, Depends(_person)], body: JsonBody
) -> Response:
    """Queue hosted runs of a pull request, as its author or a writer."""
    return messages.json(hosted.start(context, caller, by, _parse(body, NewHostedRuns).items))


@operations.get("/hosted-runs/{id}", openapi_extra=bodies(gives=HostedProgress))
def follow_hosted(id: PathRunId, context: AppContext, caller: AnyCaller, offset: str = "0") -> Response:
    """A hosted run's state, and its log from the byte that the query's `offset` gives."""
    if not re.fullmatch(r"[0-9]{1,10}", offset):
        raise WrongUsage("`offset` is a number of bytes")
    return messages.json(hosted.progress(context, caller, id, int(offset)))


def _operation_id(route: APIRoute) -> str:
    """Generated clients name their methods after it, so a route's function must keep its name."""
    return f"{route.tags[0]} {route.name}".lower().replace(" ", "_")


router = APIRouter(prefix="/api/v1/repos/{owner}/{name}", generate_unique_id_function=_operation_id)
for tag, prefix, subject in (
    ("Pull requests", "/pulls/{number}", dependencies.pull_request),
    ("Merge groups", "/merge-groups/{head}", dependencies.merge_group),
):
    router.include_router(operations, prefix=prefix, tags=[tag], dependencies=[Depends(subject)])
