"""The hunks of a unified diff, for a bounded amount of work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate

MOST_COMPARISONS = 10_000_000


class _BoundedMatcher(SequenceMatcher[str]):
    """difflib searches the rest of the text again after each match, which takes minutes on a lock file.

    Once its comparisons are spent, this one finds no more matches. What is left shows as removed and added.
    """

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        times = Counter(new)
        # difflib does not look up a line that makes over a hundredth of a long text.
        most = len(new) // 100 + 1 if len(new) >= 200 else len(new)
        costs = (1 + (times[line] if times[line] <= most else 0) for line in old)
        self._cost_before, self._left = list(accumulate(costs, initial=0)), MOST_COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        cost = self._cost_before[-1 if ahi is None else ahi] - self._cost_before[alo]
        if cost > self._left:
            return Match(alo, blo, 0)
        self._left -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for group in _BoundedMatcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@"
        for kind, a, b, c, d in group:
            if kind == "equal":
                yield from (f" {line}" for line in old[a:b])
            else:
                yield from (f"-{line}" for line in old[a:b])
                yield from (f"+{line}" for line in new[c:d])


def _range(start: int, end: int) -> str:
    """An empty range is named by the line before it."""
    return f"{end}" if end - start == 1 else f"{start + (end > start)},{end - start}"
