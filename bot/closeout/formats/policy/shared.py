"""How the loader gets at policy files in other repositories."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from closeout.core.model.errors import Unreadable
from closeout.core.model.imports import PinnedImport
from closeout.core.model.policy import Import

MAX_REPOSITORIES = 8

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


class PolicySource(NamedTuple):
    """The repository itself, or another at one commit."""

    read: Read
    list_folder: ListFolder
    pin: PinnedImport | None = None

    def name(self, path: str) -> str:
        """What messages and the digest call a file. It has no commit, so only a change of text counts."""
        if self.pin is None:
            return path
        return (
            f"{self.pin.repository}@{self.pin.ref}:{path}"
            if self.pin.ref
            else f"{self.pin.repository}:{path}"
        )


@dataclass
class OtherSources:
    """The other repositories of one policy, each opened once: at its pin, or else as it is now."""

    shared: SharedPolicies
    pins: Sequence[PinnedImport]
    unreadable: list[str] = field(default_factory=list)
    _opened: dict[tuple[str, str | None], PolicySource] = field(default_factory=dict)  # By name and ref.

    @property
    def pins_used(self) -> tuple[PinnedImport, ...]:
        return tuple(source.pin for source in self._opened.values() if source.pin)

    def source(self, entry: Import, required: str | None = None) -> PolicySource:
        """Raises Unreadable, with a message that reads on from the repository's name."""
        assert entry.repository
        key = entry.repository.lower(), entry.ref
        if key not in self._opened:
            if len(self._opened) == MAX_REPOSITORIES:
                raise Unreadable(f"is past the limit of {MAX_REPOSITORIES} other repositories")
            pinned = next((pin.commit for pin in self.pins if (pin.repository.lower(), pin.ref) == key), None)
            try:
                files = self.shared.open(entry.repository, entry.ref, pinned)
            except Unreadable as error:
                self.unreadable.append(entry.repository)
                raise Unreadable(f"cannot be read: {error}") from None
            pin = PinnedImport(entry.repository, files.commit, entry.ref, required)
            self._opened[key] = PolicySource(files.read, files.list_folder, pin)
        return self._opened[key]
