"""How the loader gets at policy files in other repositories."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from closeout.core.model.errors import Unreadable
from closeout.core.model.policy import Import

Read = Callable[[str], bytes | None]
ListFolder = Callable[[str], Mapping[str, str]]


class SharedFiles(NamedTuple):
    """One commit of another repository."""

    commit: str
    read: Read
    list_folder: ListFolder


def _unreachable(repository: str, ref: str | None, commit: str | None) -> SharedFiles:
    raise Unreadable("other repositories cannot be read from here")


class SharedPolicies(NamedTuple):
    # By repository, ref and pinned commit. With no commit, the ref's tip. Raises Unreadable with no access.
    open: Callable[[str, str | None, str | None], SharedFiles] = _unreachable
    required: Import | None = None  # The policy that the App's operator requires of this repository.


NONE_SHARED = SharedPolicies()
