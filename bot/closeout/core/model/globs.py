"""Path patterns: a trailing `/` is a prefix, `*` and `?` stay in one segment, `**` crosses segments."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from unicodedata import normalize

# A glob library takes a tenth of `closeout status`'s time to import, and has rules of its own.
# Brackets are text: frameworks name folders `[id]`, and a character class would miss them.
_ACROSS_FOLDERS = re.compile(r"((?:(?<=/)|^)(?:\*{2,}/)+|\*{2,})")

# Folders with far more files than the project, and none of its reports or captures.
_NOT_SEARCHED = frozenset({".git", "node_modules", "site-packages"})


def matches(path: str, patterns: Iterable[str]) -> bool:
    return _matcher(tuple(patterns))(path)


def matching(paths: Iterable[str], patterns: Iterable[str]) -> list[str]:
    return list(filter(_matcher(tuple(patterns)), paths))


@lru_cache(maxsize=1024)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    # An accented letter has two encodings, and macOS and editors do not agree on which to use.
    either = re.compile("|".join(_expression(normalize("NFC", pattern)) for pattern in patterns), re.DOTALL)
    return lambda path: bool(patterns) and either.fullmatch(normalize("NFC", path)) is not None


def unsearched_folders(pattern: str) -> frozenset[str]:
    """The names of the folders in which a pattern for reports or captures finds nothing."""
    return _NOT_SEARCHED.difference(pattern.split("/"))


def own_folders(tracked: Iterable[str]) -> frozenset[str]:
    """The paths of such folders that hold committed files. They are part of the project, and are searched."""
    parents = {path[: path.rfind("/") + 1] for path in tracked}
    return frozenset(folder for parent in parents for folder in _folders_named(parent, _NOT_SEARCHED))


def finds(path: str, patterns: Iterable[str], own: frozenset[str] = frozenset()) -> bool:
    """Whether a pattern for reports or captures finds the file. `own` is from `own_folders`."""
    return any(
        matches(path, [pattern]) and own.issuperset(_folders_named(path, unsearched_folders(pattern)))
        for pattern in patterns
    )


def _folders_named(path: str, names: Collection[str]) -> Iterator[str]:
    folders = path.split("/")[:-1]
    return ("/".join(folders[:depth]) for depth, name in enumerate(folders, 1) if name in names)


def _expression(pattern: str) -> str:
    """Each wildcard stops at the first place where the text after it fits, and is never tried again.

    A later place could only leave less for the rest, and trying them all takes exponential time.
    """
    pieces = _ACROSS_FOLDERS.split(f"{pattern}**" if pattern.endswith("/") else pattern)
    gaps = ["", *("(?:[^/]*/)*?" if stars.endswith("/") else ".*?" for stars in pieces[1::2])]
    parts = [[_literal(text) for text in part.split("*")] for part in pieces[::2]]
    parts[-1][-1] += r"\Z"
    return "".join(
        f"(?>{gap}{first}{''.join(f'(?>[^/]*?{text})' for text in rest)})"
        for gap, (first, *rest) in zip(gaps, parts, strict=True)
    )


def _literal(text: str) -> str:
    return "[^/]".join(map(re.escape, text.split("?")))
