"""Clients built from the release's OpenAPI description or MCP schemas keep working."""

import pytest
import requests

from tests.golden.support import LOCAL_ITEMS, checkout, golden, losses, mcp_tools
from tests.support.app import App

pytestmark = pytest.mark.slow

PROSE = ("title", "description", "summary", "examples")


def meaning(schema):
    """A JSON Schema with no prose or order, in which one more property or choice is an addition."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: meaning(value) for key, value in schema.items() if key not in PROSE}
    if "properties" in schema:
        kept["properties"] = {name: meaning(value) for name, value in schema["properties"].items()}
        kept["required"] = " ".join(sorted(schema.get("required", ())))  # One value, so it cannot grow.
    if "enum" in schema:
        kept["enum"] = dict.fromkeys(schema["enum"])
    if "anyOf" in schema:
        kept["anyOf"] = {one.get("$ref") or one.get("type", "enum"): meaning(one) for one in schema["anyOf"]}
    if schema.get("default", ...) is None:
        del kept["default"]  # FastAPI leaves out what is null.
    return kept


def bodies(part):
    return {media: meaning(body.get("schema", {})) for media, body in part.get("content", {}).items()}


def operation(described):
    """A parameter's schema is left out: in a path, a number and its digits are the same request."""
    parameters = {f"{one['in']} {one['name']}": one for one in described.get("parameters", ())}
    return {
        "id": described.get("operationId"),
        "parameters": dict.fromkeys(parameters),
        "required": ", ".join(sorted(name for name, one in parameters.items() if one.get("required"))),
        "security": dict.fromkeys(" ".join(way) or "anonymous" for way in described.get("security", ())),
        "takes": bodies(described.get("requestBody", {})),
        "gives": {status: bodies(response) for status, response in described["responses"].items()},
    }


def api(document):
    components = document["components"]
    return {
        "paths": {
            path: {method: operation(described) for method, described in methods.items()}
            for path, methods in document["paths"].items()
        },
        "schemas": {name: meaning(schema) for name, schema in components["schemas"].items()},
        "security": components["securitySchemes"],
    }


def tools(listed):
    return {
        name: {key: meaning(tool.get(key)) for key in ("inputSchema", "outputSchema", "annotations")}
        for name, tool in listed.items()
    }


def test_the_api_offers_all_that_it_did(github, tmp_path):
    with App(github, tmp_path) as app:
        served = requests.get(f"{app.url}/api/v1/openapi.json").json()
        for path in ("/api/v1/docs", "/healthz", "/readyz", "/metrics"):
            assert requests.get(app.url + path).status_code == 200, path
    assert losses(api(golden("openapi.json")), api(served)) == []


def test_the_mcp_server_offers_all_that_it_did(alone, tmp_path):
    checkout(tmp_path, LOCAL_ITEMS)
    assert losses(tools(golden("mcp-tools.json")), tools(mcp_tools())) == []
