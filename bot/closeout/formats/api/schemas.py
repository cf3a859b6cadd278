"""JSON Schemas of the API's bodies, under the names that generated clients know them by."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec

from closeout.core.model.records import WorkTreeState
from closeout.core.model.verdict import ItemResult

REFERENCE = "#/components/schemas/{name}"
# msgspec names a schema after its class. A class that is renamed keeps its published name here.
PUBLISHED_NAMES = {ItemResult: "Result", WorkTreeState: "Checkout"}


def schemas_of(bodies: Iterable[type]) -> dict[str, Any]:
    """The schemas of these types and of all that they contain, by name."""
    _, schemas = msgspec.json.schema_components(bodies, ref_template=REFERENCE)
    # `\Z` is Python's spelling of what JSON Schema writes as `$`.
    text = json.dumps(schemas, sort_keys=True).replace(r'\\Z"', '$"')
    for kind, published in PUBLISHED_NAMES.items():
        for form in ("{name}", REFERENCE):
            text = text.replace(f'"{form.format(name=kind.__name__)}"', f'"{form.format(name=published)}"')
    return dict(sorted(json.loads(text).items()))
