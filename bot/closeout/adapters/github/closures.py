"""How pull requests ended."""

from collections.abc import Sequence
from datetime import datetime

from closeout.adapters.github import queries, stacks
from closeout.adapters.github.client import STACK, Json, Missing
from closeout.adapters.github.remote import Remote
from closeout.core.model.audit import Closure
from closeout.core.model.wording import code

AT_ONCE = 50  # So many cost one request, and one point.

_FRAGMENT = f"""fragment Ended on PullRequest {{
state title url updatedAt headRefOid baseRefName {STACK} author {{ login }} {queries.ENDED} }}"""


def read(remote: Remote, numbers: Sequence[int]) -> list[Closure]:
    """Leaves out those that are open, or that GitHub no longer has."""
    owner, name = remote.name.split("/")
    nodes: list[Json] = []
    for start in range(0, len(numbers), AT_ONCE):
        fields = {f"p{number}": number for number in numbers[start : start + AT_ONCE]}
        selection = " ".join(
            f"{field}: pullRequest(number: {n}) {{ ...Ended }}" for field, n in fields.items()
        )
        text = f"{queries.of_repository(selection)} {_FRAGMENT}"
        found = remote.client.query(text, {"owner": owner, "name": name}, optional="repository")["repository"]
        if found is None or found["databaseId"] != remote.id:
            raise Missing(f"GitHub no longer shows {code(remote.name)}")
        nodes += (found[field] for field in fields)
    return [closure for node in nodes if node and (closure := closure_of(node))]


def closure_of(node: Json) -> Closure | None:
    if node["state"] == "OPEN":
        return None
    merged = node["state"] == "MERGED"
    closer = next((event["actor"] for event in node["closes"]["nodes"] if event), None)
    by = node["mergedBy"] if merged else closer
    return Closure(
        number=node["number"],
        merged=merged,
        at=datetime.fromisoformat(node["mergedAt"] or node["closedAt"] or node["updatedAt"]),
        by=by and by["login"],
        title=node["title"],
        author=node["author"] and node["author"]["login"],
        url=node["url"],
        head=node["headRefOid"],
        base=stacks.base_of(node),
        merge_commit=node["mergeCommit"] and node["mergeCommit"]["oid"],
    )
