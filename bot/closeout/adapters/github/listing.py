"""Where the App is installed, and what is open there."""

from closeout.adapters.github import queries
from closeout.adapters.github.client import Client
from closeout.adapters.github.lookups import RepositoryInfo, repository_info, repository_path
from closeout.adapters.github.remote import Remote


def installations(app_client: Client) -> set[int]:
    """The ids of the App's installations that are not suspended."""
    return {each["id"] for each in app_client.pages("/app/installations") if not each["suspended_at"]}


def repositories(client: Client) -> list[RepositoryInfo]:
    return list(map(repository_info, client.pages("/installation/repositories", "repositories")))


def open_pulls(client: Client, name: str) -> dict[int, tuple[str, str]]:
    """The head and base branch of each open pull request, by number."""
    pulls = client.pages(f"{repository_path(name)}/pulls")
    return {
        pull["number"]: (pull["head"]["sha"], (pull.get("stack") or pull)["base"]["ref"]) for pull in pulls
    }


def queued_groups(remote: Remote, base: str) -> set[str]:
    """The heads of the merge groups for a branch."""
    queue = remote.query(queries.QUEUE, branch=base)["mergeQueue"]
    entries = queries.all_entries(remote, base, queue) if queue else []
    return {entry["headCommit"]["oid"] for entry in entries if entry and entry["headCommit"]}
