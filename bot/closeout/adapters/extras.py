"""Naming the extra that an installation lacks."""

from collections.abc import Iterator
from contextlib import contextmanager

from closeout.core.model.errors import Unavailable


@contextmanager
def needing(extra: str, what: str) -> Iterator[None]:
    """Goes round imports."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "closeout").startswith("closeout"):
            raise
        raise Unavailable(
            f"{what} needs {error.name}, from the `{extra}` extra; install `closeout-bot[{extra}]`"
        ) from None
