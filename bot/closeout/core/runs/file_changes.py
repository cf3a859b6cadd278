"""What a pull request does to its test files: enough to show a maintainer, and to know it again."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from closeout.core.model.kept import FileChange, FileState
from closeout.core.model.values import digest
from closeout.core.model.wording import one_line

_SHOWN_LINES, _LINE_LENGTH = 6, 120
_MOST_LINES = 5000  # The time to compare two texts grows with the square of their length.

Edit = tuple[int, Sequence[str], Sequence[str]]  # A line of the old text, the lines removed, and those added.


@dataclass(frozen=True)
class ChangedFile:
    """An id is None where the commit lacks the file. `texts` is None if they were not read."""

    path: str
    old_id: str | None
    new_id: str | None
    texts: tuple[str, str] | None = None

    @property
    def state(self) -> FileState:
        return "added" if self.old_id is None else "deleted" if self.new_id is None else "edited"

    @cached_property
    def identity(self) -> str:
        """Equal for the same change. If the texts are known, also after the base edits other lines."""
        if not self._edits:
            return digest([self.path, self.old_id, self.new_id])
        changes = [
            (self._old[max(0, start - 3) : start], removed, added) for start, removed, added in self._edits
        ]
        return digest([self.path, self.state, changes])

    def line_of(self, title: str) -> int | None:
        """The first line of the merge base's text that has the title."""
        return next((n for n, line in enumerate(self._old, 1) if title in line), None) if title else None

    def shown(self, near: int | None = None) -> FileChange:
        """With the edit that is nearest to that line of the merge base's text."""
        if self.state == "deleted" or not self._edits:
            return FileChange(self.path, self.state)
        line = (near or 1) - 1
        start, removed, added = min(
            self._edits, key=lambda edit: max(edit[0] - line, line - edit[0] - len(edit[1]) + 1, 0)
        )
        skipped = max(0, min(line - start, len(removed) - _SHOWN_LINES // 2))
        old = [f"- {text.strip()}" for text in removed[skipped:] if text.strip()]
        new = [f"+ {text.strip()}" for text in added if text.strip()]
        lines = [*old[: max(_SHOWN_LINES // 2, _SHOWN_LINES - len(new))], *new][:_SHOWN_LINES]
        return FileChange(self.path, self.state, tuple(one_line(text, _LINE_LENGTH) for text in lines))

    @cached_property
    def _old(self) -> list[str]:
        return self.texts[0].split("\n") if self.texts else []

    @cached_property
    def _edits(self) -> list[Edit]:
        old, new = self._old, self.texts[1].split("\n") if self.texts else []
        if max(len(old), len(new)) > _MOST_LINES:
            return []
        steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
        return [(a, old[a:b], new[c:d]) for kind, a, b, c, d in steps if kind != "equal"]
