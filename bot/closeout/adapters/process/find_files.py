"""The files on disk that patterns for reports and captures find."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from closeout.adapters.os_text import exact, native
from closeout.core.model import globs


class _Search(NamedTuple):
    start: str  # The folder before the first wildcard.
    depth: int | None  # How many folders below it a file can be.
    skipped: frozenset[str]


def find_files(
    root: Path, patterns: Iterable[str], own: frozenset[str] = frozenset()
) -> dict[str, list[str]]:
    """Each pattern's files. Patterns that search the same folders share one walk.

    `own` is from `globs.own_folders`.
    """
    found: dict[str, list[str]] = {}
    searches: dict[_Search, list[str]] = defaultdict(list)
    for pattern in patterns:
        if "*" in pattern or "?" in pattern or pattern.endswith("/"):
            searches[_search(pattern)].append(pattern)
        else:
            found[pattern] = [pattern] if os.path.lexists(root / native(pattern)) else []
    for search, sharing in searches.items():
        paths = globs.matching(_walk(root, search, own), sharing)
        found |= {pattern: globs.matching(paths, [pattern]) for pattern in sharing}
    return found


def find_passed_over(root: Path, pattern: str) -> list[str]:
    """The files that match only in folders which the pattern does not search. This walk is slow."""
    paths = globs.matching(
        _walk(root, _search(pattern)._replace(skipped=frozenset({".git"})), frozenset()), [pattern]
    )
    return sorted(path for path in paths if not globs.finds(path, [pattern]))


def _search(pattern: str) -> _Search:
    literal, *wild = re.split(r"[*?]", pattern, maxsplit=1)
    depth = None if "**" in pattern or pattern.endswith("/") else "".join(wild).count("/")
    return _Search(literal.rpartition("/")[0], depth, globs.unsearched_folders(pattern))


def _walk(root: Path, search: _Search, own: frozenset[str]) -> Iterator[str]:
    start = root / native(search.start)
    for folder, folders, files in os.walk(start):
        is_deepest = len(Path(folder).relative_to(start).parts) == search.depth
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        searched = (n for n in folders if n not in search.skipped or exact(os.fsencode(prefix + n)) in own)
        folders[:] = [] if is_deepest else searched
        yield from (exact(os.fsencode(prefix + name)) for name in files)
