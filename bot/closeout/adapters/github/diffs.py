"""What a head changes against its merge base, and the commits that do it."""

import posixpath
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache

from closeout.adapters.github import queries
from closeout.adapters.github.client import PAGE, Json, Missing
from closeout.adapters.github.conversation import account
from closeout.adapters.github.lookups import rest_account
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.facts import Change, Commit
from closeout.core.model.values import Value, digest
from closeout.core.model.wording import short

COMPARED_FILES = 300  # A comparison lists no more, and does not say that it stopped.
_HUNK_HEADER = re.compile(r"^@@ .*", re.M)

# Given the merge base, every changed file; or None if they cannot all be had.
ListChangedFiles = Callable[[str], list[Json] | None]


class Diff(Value, frozen=True, kw_only=True):
    """The fields of `Facts` that come from comparing two commits."""

    merge_base: str
    changes: tuple[Change, ...]
    changes_complete: bool
    commits: tuple[Commit, ...]
    commits_complete: bool


def read(remote: Remote, base: str, head: str, list_files: ListChangedFiles | None = None) -> Diff:
    """The diff, cached by merge base and head. Raises Unreadable if the commits share no history."""
    compared = cache(lambda: _compare(remote, base, head))
    start: str = remote.cached(("merge base", base, head), lambda: compared()["merge_base_commit"]["sha"])
    return remote.cached(("diff", start, head), lambda: _diff(remote, head, compared(), list_files))


def merge_base(remote: Remote, base: str, head: str) -> str:
    return remote.cached(
        ("merge base", base, head), lambda: str(_compare(remote, base, head)["merge_base_commit"]["sha"])
    )


def is_ancestor(remote: Remote, commit: str, tip: str) -> bool:
    """Whether the commit is `tip`, or in its history."""
    try:
        return commit == tip or merge_base(remote, tip, commit) == commit
    except Unreadable:
        return False


def _compare(remote: Remote, base: str, head: str) -> Json:
    try:
        return remote.client.get(remote.path(f"compare/{base}...{head}"))
    except Missing:
        raise Unreadable(f"GitHub finds no history that {short(head)} shares with {short(base)}") from None


def _diff(remote: Remote, head: str, compared: Json, list_files: ListChangedFiles | None) -> Diff:
    start, files, commits = compared["merge_base_commit"]["sha"], compared["files"], compared["commits"]
    complete = len(files) < COMPARED_FILES
    if not complete and list_files and (listed := list_files(start)):
        files, complete = listed, True

    # A patch does not show that its file became executable, or a link.
    kept = [file["filename"] for file in files if complete and file["status"] != "removed"]
    folders = sorted({posixpath.dirname(path) for path in kept})
    wanted = [*(commit["sha"] for commit in commits), *(f"{head}:{folder}" for folder in folders)]
    # They never change, so the head's next diff, against another merge base, seldom needs a request.
    known = remote.cached(("objects", head), lambda: {k: v for k, v in _objects(remote, wanted).items() if v})
    found = known | _objects(remote, [text for text in wanted if text not in known])
    modes = {
        posixpath.join(folder, entry["name"]): entry["mode"]
        for folder in folders
        for entry in (found[f"{head}:{folder}"] or {}).get("entries") or ()
    }
    return Diff(
        merge_base=start,
        changes=tuple(
            Change(
                file["filename"], file.get("previous_filename"), _digest(file, modes.get(file["filename"]))
            )
            for file in files
        ),
        changes_complete=complete,
        commits=tuple(_commit(commit, found[commit["sha"]]) for commit in commits),
        commits_complete=len(commits) == compared["total_commits"],
    )


def _objects(remote: Remote, expressions: Sequence[str]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for start in range(0, len(expressions), PAGE):
        batch = {f"e{index}": text for index, text in enumerate(expressions[start : start + PAGE])}
        reply = remote.query(queries.objects(len(batch)), **batch)
        found |= {text: reply[alias] for alias, text in batch.items()}
    return found


def _digest(file: Json, mode: int | None) -> str | None:
    """A digest of one file's change. It covers whitespace and context lines, but not line numbers."""
    if mode is None and file["status"] != "removed":
        return None
    patch = file.get("patch") or ""
    whole = (patch.count("\n+"), patch.count("\n-")) == (file["additions"], file["deletions"])
    # Bytes that are not UTF-8 all arrive as one replacement character.
    if patch and whole and "\ufffd" not in patch:
        return digest([file["status"], mode, "patch", _HUNK_HEADER.sub("@@", patch)])
    return digest([file["status"], mode, "blob", file["sha"]]) if file["sha"] else None


def _commit(listed: Json, node: Json) -> Commit:
    if node is None:
        raise Unavailable(f"GitHub lists the commit {short(listed['sha'])} but cannot show it yet")
    author, people, signature = rest_account(listed["author"]), node["authors"]["nodes"], node["signature"]
    signer = signature and (signature["signer"] or {}).get("databaseId")
    date = (listed["commit"]["committer"] or {}).get("date")
    return Commit(
        sha=listed["sha"],
        message=listed["commit"]["message"],
        author=author,
        co_authors=tuple(filter(None, (account(person["user"]) for person in people[1:]))),
        emails=tuple(person["email"] for person in people if person["email"]),
        parents=tuple(parent["sha"] for parent in listed["parents"]),
        committed_at=datetime.fromisoformat(date) if date else None,
        verified=bool(
            signature
            and signature["isValid"]
            and (signature["wasSignedByGitHub"] or (author and signer == author.id))
        ),
    )
