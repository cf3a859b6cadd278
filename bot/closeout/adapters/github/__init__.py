"""GitHub's API. Import from the modules: this one stays light, for the command line."""

from closeout.core.model.issues import Issue


def read_issue(api_url: str, token: str | None, repository: str, number: int) -> Issue:
    """An issue of `owner/name`. Raises Unreadable if there is none, and Unavailable."""
    from closeout.adapters.github import issues
    from closeout.adapters.github.client import Client

    with Client(api_url, token) as client:
        return issues.read(client, repository, number)
