"""FastAPI's OpenAPI description with msgspec's schemas, and a page that shows it with no script."""

from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from closeout.formats.api.bodies import Failure
from closeout.formats.api.schemas import REFERENCE, schemas_of
from closeout.interfaces.web import messages
from closeout.views.pages import Frame, render

ABOUT = (
    "Send a GitHub token, or the OIDC token of a GitHub Actions job, as a bearer token. "
    "Recording needs write access. A public repository can be read with no token."
)
_body_types: set[type] = set()  # Every type that a route refers to.

router = APIRouter(prefix="/api/v1", include_in_schema=False)


def _content(kind: type) -> dict[str, Any]:
    if kind is bytes:
        return {"content": {"application/octet-stream": {}}}
    _body_types.add(kind)
    return {"content": {"application/json": {"schema": {"$ref": REFERENCE.format(name=kind.__name__)}}}}


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, **_content(Failure)}
    for status, meaning in {
        400: "The body cannot be read.",
        401: "The token is absent or not valid.",
        403: "The caller may not do this.",
        404: "It does not exist, or the caller may not read it.",
        409: "Turned down for the reasons given. Nothing was stored.",
        413: "The body is over its limit.",
        503: "GitHub or the storage did not answer. Try again.",
    }.items()
}


def bodies(takes: type | None = None, gives: type | None = None) -> dict[str, Any]:
    """A route's `openapi_extra`. One that takes no body only reads, so it also works with no token."""
    done = (
        {"200": {"description": "Done.", **_content(gives)}} if gives else {"204": {"description": "Done."}}
    )
    if takes:
        return {"responses": done, "requestBody": {"required": True, **_content(takes)}}
    return {"responses": done, "security": [{}]}


def describe(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema is None:
        description = app.openapi()  # FastAPI keeps it, with the changes below.
        description["components"]["schemas"] = schemas_of(_body_types)
        for methods in description["paths"].values():
            for operation in methods.values():
                operation["summary"] = operation.pop("description")
                operation["responses"].pop("422", None)  # Bad input gets 400 or 404.
    return app.openapi()


@router.get("/openapi.json")
async def document(request: Request) -> Response:
    return messages.json(describe(request.app))


@router.get("/docs")
async def page(request: Request) -> Response:
    """FastAPI's own page loads Swagger UI from another host."""
    shown = render("api.html", Frame(), api=describe(request.app), failures=FAILURES)
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return HTMLResponse(shown, headers={"Content-Security-Policy": policy})
