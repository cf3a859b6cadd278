"""A three-way merge of a workflow file, line by line.

git takes changes to neighbouring lines for a conflict. In YAML those are separate keys, and the line that
users change most, `runs-on`, stands between lines that the templates change.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from closeout.formats.yaml_tree import YamlError, parse_yaml


class _Hunk(NamedTuple):
    """The lines that take the place of the old template's from `start` up to `end`."""

    start: int
    end: int
    lines: Sequence[str]

    def overlaps(self, other: "_Hunk") -> bool:
        return self.start < other.end and other.start < self.end

    @property
    def order(self) -> tuple[int, int, int]:
        """Of two insertions at one place the deeper goes first, since it continues what is above."""
        first = next((line for line in self.lines if line.strip()), "")
        return self.start, self.end, len(first.lstrip()) - len(first)


def merge(old: str, new: str, edited: str) -> str | None:
    """`edited` with the changes from `old` to `new`, or None if the two sets of changes conflict."""
    lines = old.split("\n")
    hunks = _hunks(lines, edited)
    for ours in _hunks(lines, new):
        if ours in hunks:
            continue
        if not any(map(ours.overlaps, hunks)):
            hunks.append(ours)
        elif _code(ours.lines) != _code(lines[ours.start : ours.end]):  # A new comment gives way to the user.
            return None
    for hunk in sorted(hunks, key=lambda hunk: hunk.order)[::-1]:
        lines[hunk.start : hunk.end] = hunk.lines
    merged = "\n".join(lines)
    try:
        parse_yaml(merged)  # Both sides may have added the same key, in different places.
    except YamlError:
        return None
    return merged


def _hunks(old: Sequence[str], text: str) -> list[_Hunk]:
    lines = text.split("\n")
    changes = SequenceMatcher(None, old, lines, autojunk=False).get_opcodes()
    return [_Hunk(start, end, lines[i:j]) for kind, start, end, i, j in changes if kind != "equal"]


def _code(lines: Sequence[str]) -> list[str]:
    return [code for line in lines if (code := line.partition("#")[0].rstrip())]
