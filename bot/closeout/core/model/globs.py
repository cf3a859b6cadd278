"""Path patterns: a trailing `/` is a prefix, `*` and `?` stay in one segment, `**` crosses segments."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from unicodedata import normalize

# A glob library takes a tenth of `closeout status`'s time to import, and has rules of its own.
# Brackets are text: frameworks name folders `[id]`, and a character class would miss them.
_WILDCARD = re.compile(r"((?:(?<=/)|^)(?:\*{2,}/)+|\*+|\?)")


def matches(path: str, patterns: Iterable[str]) -> bool:
    return _matcher(tuple(patterns))(path)


def matching(paths: Iterable[str], patterns: Iterable[str]) -> list[str]:
    return list(filter(_matcher(tuple(patterns)), paths))


@lru_cache(maxsize=1024)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    # An accented letter has two encodings, and macOS and editors do not agree on which to use.
    either = re.compile("|".join(_expression(normalize("NFC", pattern)) for pattern in patterns), re.DOTALL)
    return lambda path: bool(patterns) and either.fullmatch(normalize("NFC", path)) is not None


def _expression(pattern: str) -> str:
    pieces = _WILDCARD.split(f"{pattern}**" if pattern.endswith("/") else pattern)
    return "".join(_wildcard(piece) if odd % 2 else re.escape(piece) for odd, piece in enumerate(pieces))


def _wildcard(text: str) -> str:
    if text.endswith("/"):
        return "(?:.*/)?"
    return {"?": "[^/]", "*": "[^/]*"}.get(text, ".*")
