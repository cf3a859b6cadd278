"""Other repositories' policies for a checkout, read from GitHub with the user's token."""

import atexit
from functools import cache

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.formats.policy.shared import SharedFiles, SharedPolicies


def checkout_commits(git: Git) -> GitCommits:
    return GitCommits(git, shared_with(git))


def shared_with(git: Git) -> SharedPolicies:
    """GitHub's client is slow to import, so nothing happens until a policy names another repository."""
    connected = cache(lambda: _connect(git))

    def open_shared(repository: str, ref: str | None, commit: str | None) -> SharedFiles:
        return connected().open(repository, ref, commit)

    return SharedPolicies(open_shared)


def _connect(git: Git) -> SharedPolicies:
    from closeout.adapters.git.origin import Origin, find_origin
    from closeout.adapters.github.client import ReadOnlyClient
    from closeout.adapters.github.content import RemoteCommits
    from closeout.adapters.github.remote import ACTIONS, Remote

    try:
        origin = find_origin(git, None)
    except WrongUsage:
        origin = Origin("")
    client = ReadOnlyClient(origin.api_url, origin.token())
    atexit.register(client.close)
    return RemoteCommits(Remote(client, 0, origin.repository, ACTIONS)).shared
