"""Policy files from another repository."""

from closeout.core.model.values import Value
from closeout.core.model.wording import short

REQUIRED_PREFIX = "installation"  # Of the ids in the policy that the App's operator requires.


class PinnedImport(Value, frozen=True, omit_defaults=True):
    """The commit of another repository at which a policy's files were read."""

    repository: str
    commit: str
    ref: str | None = None  # None for its default branch.
    required: str | None = None  # The path of the operator's policy, if it is there.

    def __str__(self) -> str:
        return f"{self.repository}@{short(self.commit)}"
