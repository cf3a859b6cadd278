"""A policy as it was read from a commit: with its imports, digests and problems."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.imports import PinnedImport
from closeout.core.model.policy import Policy
from closeout.core.model.values import Value, digest

NO_POLICY_DIGEST = digest({})


class Problem(Value, frozen=True):
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class LoadedPolicy:
    """A repository's policy with its imports merged in, or why it has none. The default is "no policy"."""

    path: str | None = None
    policy: Policy | None = None
    """None when absent or invalid; `errors` tells the two apart."""
    errors: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    digest: str = NO_POLICY_DIGEST
    files: tuple[str, ...] = ()
    """Patterns for the imports, skills and Dockerfiles that it names, whether or not they exist."""
    item_digests: Mapping[str, str] = field(default_factory=dict)
    """By the id of an item or setup step."""
    item_files: Mapping[str, str] = field(default_factory=dict)
    """The path of each item's pinned file, such as a skill, by item id."""
    item_cases: Mapping[str, tuple[BrowserCase, ...]] = field(default_factory=dict)
    """The cases in each browser item's files, by item id."""
    imports: tuple[PinnedImport, ...] = ()
    """The other repositories that it was read from."""
    item_imports: Mapping[str, PinnedImport] = field(default_factory=dict)
    """By item id, where its pinned file is, if that is one of those."""
    lacks_access: bool = False
    """Whether another repository could not be read, so that the policy itself may be fine."""
    absent_files: Mapping[str, Problem] = field(default_factory=dict)
    """The warning for each item whose pinned file does not exist, by item id."""
    ignored: str | None = None
    """The other policy file, if the repository has both."""
    without_folders: "LoadedPolicy | None" = None
    """The same policy with digests that cover only the `SKILL.md` of each skill, if a folder holds more."""
    older_digests: bool = False
    """Whether this is another policy's `without_folders`."""

    def known_as(self, *digests: str) -> "LoadedPolicy":
        """This policy under the digests of an older pin, if one of `digests` is such a pin's.

        The first release left the rest of a skill's folder out. Its pins and reviews must keep counting.
        """
        older = self.without_folders
        return older if older and older.digest in digests else self
