"""What workflows need of the outside world, where there is more than one way to get it."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Protocol, TypeVar

from closeout.core.model.facts import Facts
from closeout.core.model.ledger import Entry, Ledger
from closeout.formats.policy.shared import SharedPolicies

T = TypeVar("T")


class Commits(Protocol):
    """A repository's content: git on disk, or GitHub."""

    @property
    def shared(self) -> SharedPolicies:
        """The other repositories that its policy may import from."""

    def reader(self, commit: str) -> Callable[[str], bytes | None]:
        """Reads a policy's files by path, as `load_policy` needs. Raises Unreadable for an absent commit."""

    def list_folder(self, commit: str, folder: str) -> Mapping[str, str]:
        """The git id of each file under a folder that exists, by its path from there."""

    def cached(self, key: Hashable, load: Callable[[], T]) -> T:
        """Remembers what `load` works out from this repository's commits."""

    def list_files(self, commit: str) -> Sequence[str]: ...

    def blob_ids(self, commit: str) -> Mapping[str, str]:
        """The git id of each file that `blob` can read, by path."""

    def blob(self, id: str) -> bytes: ...

    def read_files(self, commit: str, paths: Collection[str]) -> Mapping[str, bytes]:
        """Those of the files that exist."""


class Source(Protocol):
    """A branch in a checkout, a pull request or a merge group."""

    def gather(self, ledger: Ledger) -> Facts: ...


class LedgerStore(Protocol):
    def read(self, head: str | None = None) -> Ledger:
        """Every entry, but only runs on `head` are sure to have their scenarios. It defaults to the last.

        Raises Unreadable if it is damaged or of a newer format.
        """

    def append(self, entries: Sequence[Entry], expected_length: int) -> None:
        """Durable on return. Raises Conflict, storing nothing, if the ledger has another length."""
