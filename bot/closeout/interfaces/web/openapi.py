"""The API's OpenAPI description, and a page that shows it with no script and nothing from another host."""

import json
import re
from html import escape
from typing import Any

import msgspec
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from closeout import __version__
from closeout.formats.api.bodies import Failure
from closeout.interfaces.web import api, hosted, messages
from closeout.interfaces.web.api import PARAMETERS, SUBJECTS, Operation

OPERATIONS = (*api.OPERATIONS, *hosted.OPERATIONS)
ABOUT = (
    "Send a GitHub token, or the OIDC token of a GitHub Actions job, as a bearer token. "
    "Recording needs write access. A public repository can be read with no token."
)
FAILURES = {
    "400": "The body cannot be read.",
    "401": "The token is absent or not valid.",
    "403": "The caller may not do this.",
    "404": "It does not exist, or the caller may not read it.",
    "409": "Turned down for the reasons given. Nothing was stored.",
    "413": "The body is over its limit.",
    "503": "GitHub or the storage did not answer. Try again.",
}
_STYLE = (
    ":root{color-scheme:light dark}body{font:16px/1.5 system-ui;max-width:60rem;margin:auto;padding:1rem}"
    "pre{overflow:auto}dt{margin-top:1rem;overflow-wrap:anywhere}"
)


def router() -> APIRouter:
    routes, description = APIRouter(prefix="/api/v1"), describe()

    @routes.get("/openapi.json")
    async def document() -> Response:
        return messages.json(description)

    @routes.get("/docs")
    async def page() -> Response:
        policy = "default-src 'none'; style-src 'unsafe-inline'"
        return HTMLResponse(
            _page(description["components"]["schemas"]), headers={"Content-Security-Policy": policy}
        )

    return routes


def describe() -> dict[str, Any]:
    types = {Failure, *(kind for o in OPERATIONS for kind in (o.takes, o.gives) if kind not in (None, bytes))}
    _, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    # `\Z` is Python's spelling of what JSON Schema writes as `$`.
    schemas = json.loads(json.dumps(schemas, sort_keys=True).replace(r'\\Z"', '$"'))
    for ours, published in (("ItemResult", "Result"), ("WorkTreeState", "Checkout")):
        schemas = json.loads(json.dumps(schemas).replace(f'{ours}"', f'{published}"'))
    paths: dict[str, dict[str, object]] = {}
    for tag, prefix in SUBJECTS.items():
        for operation in OPERATIONS:
            path = prefix + operation.path
            paths.setdefault(path, {})[operation.method.lower()] = _operation(operation, path, tag)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Closeout", "version": __version__, "description": ABOUT},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(operation: Operation, path: str, tag: str) -> dict[str, object]:
    responses = {status: {"description": text, **_content(Failure)} for status, text in FAILURES.items()}
    answer = {"description": "Done.", **(_content(operation.gives) if operation.gives else {})}
    body = {"requestBody": {"required": True, **_content(operation.takes)}} if operation.takes else {}
    return {
        "operationId": f"{tag.lower().replace(' ', '_')}_{operation.handle.__name__}",
        "tags": [tag],
        "summary": operation.summary,
        "security": [{"token": []}] + ([] if operation.takes else [{}]),
        "parameters": [
            {
                "name": n,
                "in": "path",
                "required": True,
                "schema": {"type": "string", "pattern": f"^{PARAMETERS[n]}$"},
            }
            for n in re.findall(r"{(\w+)}", path)
        ],
        "responses": {"200" if operation.gives else "204": answer, **responses},
        **body,
    }


def _content(kind: type) -> dict[str, object]:
    if kind is bytes:
        return {"content": {"application/octet-stream": {}}}
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}}


def _page(schemas: dict[str, object]) -> str:
    def body(verb: str, kind: type | None) -> str:
        if kind is None:
            return ""
        name = kind.__name__
        return f" {verb} the file." if kind is bytes else f' {verb} <a href="#{name}">{name}</a>.'

    parts = [
        '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">',
        f"<title>Closeout API</title><style>{_STYLE}</style><h1>Closeout API</h1>",
        f'<p>{ABOUT} For tools, there is <a href="openapi.json">openapi.json</a>.</p><dl>',
        *(f"<dt>{tag}<dd><code>{prefix}</code>" for tag, prefix in SUBJECTS.items()),
        "</dl><h2>Operations on either</h2><dl>",
        *(
            f"<dt><code>{o.method} {o.path}</code><dd>{o.summary}"
            f"{body('Takes', o.takes)}{body('Gives', o.gives)}"
            for o in OPERATIONS
        ),
        f"</dl><h2>Errors</h2><p>{body('Each gives', Failure)}</p><dl>",
        *(f"<dt>{status}<dd>{text}" for status, text in FAILURES.items()),
        "</dl><h2>Bodies</h2>",
        *(f'<h3 id="{n}">{n}</h3><pre>{escape(json.dumps(s, indent=2))}</pre>' for n, s in schemas.items()),
    ]
    return "\n".join(parts)
