"""What routes ask FastAPI for: the App's context, path values, the caller and the body.

FastAPI resolves dependencies in the order of a route's parameters. Routes list the path, then the
caller, then the body, so a bad path costs no request to GitHub, and a stranger's body is never read.
"""

import re
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from pydantic import Field, PlainValidator

from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.github.client import Missing
from closeout.core.model.wording import code
from closeout.interfaces.web import limits, messages
from closeout.workflows.app import authentication
from closeout.workflows.app.authentication import Caller, Unidentified
from closeout.workflows.app.context import Context

MAX_JSON = 4 * 1024**2
PATTERNS = {
    "owner": r"[A-Za-z0-9_-]{1,100}",
    "name": r"[A-Za-z0-9_.-]{1,100}",
    "number": r"[1-9][0-9]{0,8}",
    "head": r"[0-9a-f]{40}([0-9a-f]{24})?",
    "commit": r"[0-9a-f]{40}([0-9a-f]{24})?",
    "id": r"cmd_[a-z0-9]{16,64}",
    "digest": r"sha256:[0-9a-f]{64}",
}
_BEARER = HTTPBearer(scheme_name="token", auto_error=False)


def _valid(name: str) -> PlainValidator:
    """Answers a bad path value with 404 at once; FastAPI's own check lets later dependencies run."""

    def check(value: str) -> str:
        if not re.fullmatch(PATTERNS[name], value):
            raise Missing(f"{code(value)} is not a valid {name}")
        return value

    return PlainValidator(check, Annotated[str, Field(pattern=f"^{PATTERNS[name]}$")])


Owner = Annotated[str, _valid("owner")]
RepositoryName = Annotated[str, _valid("name")]
PullNumber = Annotated[str, _valid("number")]
GroupHead = Annotated[str, _valid("head")]


async def repository(request: Request, owner: Owner, name: RepositoryName) -> None:
    request.state.subject = f"{owner}/{name}", None


async def pull_request(request: Request, owner: Owner, name: RepositoryName, number: PullNumber) -> None:
    request.state.subject = f"{owner}/{name}", int(number)


async def merge_group(request: Request, owner: Owner, name: RepositoryName, head: GroupHead) -> None:
    request.state.subject = f"{owner}/{name}", head


async def _run_id(id: Annotated[str, _valid("id")]) -> str:
    return id


async def _commit(commit: Annotated[str, _valid("commit")]) -> str:
    return commit


async def _digest(digest: Annotated[str, _valid("digest")]) -> str:
    return digest


async def _context(request: Request) -> Any:
    return request.app.state.context


async def _credentials(request: Request, _: Annotated[object, Depends(_BEARER)]) -> authentication.Request:
    """`_BEARER` only describes the scheme: it rejects GitHub's `token TOKEN`, and ignores a bad header."""
    header = request.headers.get("authorization")
    bearer = re.fullmatch(r"(?:bearer|token) +([!-~]+)", header or "", re.I)
    if header is not None and bearer is None:
        raise Unidentified("the Authorization header must be `Bearer TOKEN`")
    if bearer is None and request.method != "GET":
        raise Unidentified("this needs a GitHub token, or the OIDC token of a GitHub Actions job")
    return authentication.Request(bearer[1] if bearer else None, *request.state.subject)


PathRunId = Annotated[str, Depends(_run_id)]
PathCommit = Annotated[str, Depends(_commit)]
PathDigest = Annotated[str, Depends(_digest)]
AppContext = Annotated[Context, Depends(_context)]
Asked = Annotated[authentication.Request, Depends(_credentials)]


def _caller(context: AppContext, asked: Asked) -> Caller:
    return authentication.identify(context, asked)


def _readable(context: AppContext, asked: Asked) -> InstalledRepository:
    return authentication.readable(context, asked)


async def _recorder(caller: Annotated[Caller, Depends(_caller)]) -> Caller:
    caller.recorder_of()
    return caller


async def _json_body(request: Request) -> bytes:
    return await messages.body(request, MAX_JSON, limits.API_BODIES)


ReadableRepository = Annotated[InstalledRepository, Depends(_readable)]
AnyCaller = Annotated[Caller, Depends(_caller)]
RecordingCaller = Annotated[Caller, Depends(_recorder)]
JsonBody = Annotated[bytes, Depends(_json_body)]
