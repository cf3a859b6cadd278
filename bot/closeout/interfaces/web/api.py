"""`/api/v1`. One table of operations gives both the routes and their OpenAPI description."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import anyio
from anyio.to_thread import run_sync
from fastapi import APIRouter, Request, Response

from closeout.adapters.github.client import Missing
from closeout.adapters.storage.blobs import MAX_BYTES
from closeout.core.model.errors import Unreadable, WrongUsage
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.formats import media
from closeout.formats.api.bodies import CurrentPin, NewSubmission, ProofSet, decode
from closeout.formats.review import Receipt
from closeout.interfaces.web import messages
from closeout.workflows.app import api, authentication
from closeout.workflows.app.authentication import Caller, Unidentified
from closeout.workflows.app.context import Context

T = TypeVar("T")

MAX_JSON = 4 * 1024**2
READER_WAITS = (0.05, 0.1, 0.1, 0.25, 0.5, 1, 1, 2, 5)
SUBJECTS = {
    "Pull requests": "/api/v1/repos/{owner}/{name}/pulls/{number}",
    "Merge groups": "/api/v1/repos/{owner}/{name}/merge-groups/{head}",
}
PARAMETERS = {
    "owner": r"[A-Za-z0-9_-]{1,100}",
    "name": r"[A-Za-z0-9_.-]{1,100}",
    "number": r"[1-9][0-9]{0,8}",
    "head": r"[0-9a-f]{40}([0-9a-f]{24})?",
    "id": r"cmd_[a-z0-9]{16,64}",
    "digest": r"sha256:[0-9a-f]{64}",
}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handle: Callable[[Context, Caller, Request], Awaitable[object]]
    summary: str
    takes: type | None = None
    gives: type | None = None
    records: bool = True  # A body is for recorders only.


async def pin(context: Context, caller: Caller, request: Request) -> CurrentPin:
    return api.pin_of(await verdict(context, caller, request))


async def verdict(context: Context, caller: Caller, _: Request) -> Verdict:
    for wait in READER_WAITS:
        try:
            return await run_sync(api.verdict, context, caller)
        except api.Busy:
            await anyio.sleep(wait)
    return await run_sync(api.verdict, context, caller)


async def admit(context: Context, caller: Caller, request: Request) -> None:
    await run_sync(api.admit, context, caller, await read_json(request, RunRecord))


async def upload(context: Context, caller: Caller, request: Request) -> None:
    id, digest = request.path_params["id"], request.path_params["digest"]
    await run_sync(api.upload, context, caller, id, digest, messages.Upload(request, MAX_BYTES))


async def finish(context: Context, caller: Caller, request: Request) -> RunRecord:
    record = await read_json(request, RunRecord)
    if record.id != request.path_params["id"]:
        raise WrongUsage(f"the record is of {record.id}, not {request.path_params['id']}")
    return await run_sync(api.finish, context, caller, record)


async def submit(context: Context, caller: Caller, request: Request) -> None:
    await run_sync(api.submit, context, caller, await read_json(request, NewSubmission))


async def upload_proof(context: Context, caller: Caller, request: Request) -> None:
    content = messages.Upload(request, media.MAX_BYTES)
    await run_sync(api.upload_proof, context, caller, request.path_params["digest"], content)


async def attach(context: Context, caller: Caller, request: Request) -> ProofSet:
    return await run_sync(api.attach, context, caller, await read_json(request, ProofSet))


async def file_receipt(context: Context, caller: Caller, request: Request) -> ReviewRecord:
    return await run_sync(api.file_receipt, context, caller, await read_json(request, Receipt))


OPERATIONS = (
    Operation("GET", "/pin", pin, "The head, the issue revision and the pinned policy.", gives=CurrentPin),
    Operation("GET", "/verdict", verdict, "The verdict.", gives=Verdict),
    Operation(
        "POST", "/runs", admit, "Admit a run that is about to start, and reserve its attempt.", RunRecord
    ),
    Operation(
        "PUT", "/runs/{id}/files/{digest}", upload, "Upload a log, report or capture of your run.", bytes
    ),
    Operation("PUT", "/runs/{id}", finish, "Finish your run, once its files are up.", RunRecord, RunRecord),
    Operation("POST", "/submissions", submit, "Submit finished runs as proof: all or none.", NewSubmission),
    Operation("PUT", "/proof/files/{digest}", upload_proof, "Upload a proof file of up to 100 MB.", bytes),
    Operation("POST", "/proof", attach, "Attach links and uploaded files: all or none.", ProofSet, ProofSet),
    Operation("POST", "/receipts", file_receipt, "File a review made elsewhere.", Receipt, ReviewRecord),
)


def router(context: Context, operations: Sequence[Operation] = OPERATIONS) -> APIRouter:
    routes = APIRouter()
    for prefix in SUBJECTS.values():
        for operation in operations:
            routes.add_api_route(
                prefix + operation.path, _endpoint(context, operation), methods=[operation.method]
            )
    return routes


def _endpoint(context: Context, operation: Operation) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        asked = read_request(request)
        if operation.takes and asked.token is None:
            raise Unidentified("this needs a GitHub token, or the OIDC token of a GitHub Actions job")
        caller = await run_sync(authentication.identify, context, asked)
        if operation.takes and operation.records:
            caller.recorder_of()  # Before any of the body is read.
        answer = await operation.handle(context, caller, request)
        return messages.json(answer) if operation.gives else Response(status_code=204)

    return endpoint


def read_request(request: Request) -> authentication.Request:
    path, header = request.path_params, request.headers.get("authorization")
    for name, value in path.items():
        if not re.fullmatch(PARAMETERS[name], value):
            raise Missing(f"{code(value)} is not a valid {name}")
    bearer = re.fullmatch(r"(?:bearer|token) +([!-~]+)", header or "", re.I)
    if header is not None and bearer is None:
        raise Unidentified("the Authorization header must be `Bearer TOKEN`")
    target = int(path["number"]) if "number" in path else path["head"]
    return authentication.Request(bearer[1] if bearer else None, f"{path['owner']}/{path['name']}", target)


async def read_json(request: Request, kind: type[T]) -> T:
    try:
        return decode(await messages.body(request, MAX_JSON), kind, "the request's body")
    except Unreadable as error:
        raise WrongUsage(str(error)) from None
