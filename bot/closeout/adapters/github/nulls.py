"""Nulls that GitHub's GraphQL schema allows, but that would leave a verdict without its facts."""

from collections.abc import Iterator
from typing import Any

# A field's name, or the name of what holds it and its own.
_NEEDED = {
    *("nodes", "defaultBranchRef", "fullDatabaseId"),
    *(("data", "repository"), ("repository", "pullRequest"), ("reviews", "submittedAt")),
    *(("workflowRun", "databaseId"), ("checkRuns", "databaseId")),
}
# Lists in which an item that is left out could be an objection or a failure.
_WHOLE_LISTS = {
    "reviews",
    "reviewThreads",
    "comments",
    "timelineItems",
    "checkSuites",
    "checkRuns",
    "pullRequests",
}


def left_out(value: dict[str, Any], holder: str = "data") -> Iterator[str]:
    """The needed fields that are null in a query's data, as `holder.field`."""
    for name, field in value.items():
        if field is None and (name in _NEEDED or (holder, name) in _NEEDED):
            if not (name == "submittedAt" and value.get("state") == "PENDING"):
                yield f"{holder}.{name}"
        elif isinstance(field, dict):
            yield from left_out(field, name)
        elif name == "nodes":
            for node in field:
                if node:
                    yield from left_out(node, holder)
                elif node is None and holder in _WHOLE_LISTS:
                    yield f"{holder}.nodes"
