"""The table of limits. Each other module of this folder adds rows with `@limit`."""

from collections.abc import Callable
from typing import NamedTuple

KB, MB, GB = 2**10, 2**20, 2**30


class Limit(NamedTuple):
    # Given a Trial and a size, it tries the product on an input of that size. It returns None once it has
    # checked that all of the input was taken, and otherwise what the user is told.
    attempt: Callable
    value: float
    told: str  # What the user must be told past the limit.
    margin: float = 0  # For a limit that cannot be hit exactly: how far to either side to try.
    memory: int = 256 * MB  # The cap, beyond what the runner holds at the start.
    seconds: int = 20  # The cap on CPU time.
    needs: Callable = lambda: None  # Started once, before the caps apply.

    @property
    def sizes(self):
        return self.value - self.margin, self.value + (self.margin or 1)


LIMITS: dict[str, Limit] = {}


def limit(value, told, **options):
    """The row is named after its module and function, as in `reports.junit_size`."""

    def add(attempt):
        name = f"{attempt.__module__.rpartition('.')[2]}.{attempt.__name__}"
        LIMITS[name] = Limit(attempt, value, told, **options)
        return attempt

    return add
