"""The JSON Schema that gives editors completion and checks for a version 1 policy."""

from typing import Any

from closeout.core.model.items import OPEN_FORMAT_KEYS
from closeout.formats.policy.document import PolicyFile

_ONE_OF = {
    "SetupStep": ("run", "exec"),
    "CommandItem": ("run", "exec"),
    "Container": ("image", "dockerfile"),
}


def policy_schema() -> dict[str, Any]:
    schema = PolicyFile.model_json_schema()
    models = schema["$defs"]
    for key in OPEN_FORMAT_KEYS:
        del models["ReviewItem"]["properties"][key]
    for name, keys in _ONE_OF.items():
        models[name]["oneOf"] = [{"required": [key]} for key in keys]
    for model in [schema, *models.values()]:
        properties = model["properties"] = {key: _tidy(entry) for key, entry in model["properties"].items()}
        # Code may leave these two to their defaults. A file may not.
        if fixed := [key for key in ("version", "kind") if key in properties]:
            model["required"] = [*model.get("required", []), *fixed]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "Closeout policy"}


def _tidy(entry: dict[str, Any]) -> dict[str, Any]:
    """A file leaves a key out to mean "none", so null and empty defaults are nothing to offer."""
    options = [option for option in entry.pop("anyOf", []) if option != {"type": "null"}]
    if (not entry.get("default") and entry.get("default") is not False) or "$ref" in entry:
        entry.pop("default", None)
    entry.pop("title", None)
    return entry | (options[0] if options else {})
