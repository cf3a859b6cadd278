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


def find_files(root: Path, patterns: Iterable[str]) -> dict[str, list[str]]:
    """Each pattern's files. Patterns that search the same folders share one walk."""
    found: dict[str, list[str]] = {}
    searches: dict[_Search, list[str]] = defaultdict(list)
    for pattern in patterns:
        literal, *wild = re.split(r"[*?]", pattern, maxsplit=1)
        if wild or pattern.endswith("/"):
            unbounded = "**" in pattern or pattern.endswith("/")
            depth = None if unbounded else "".join(wild).count("/")
            search = _Search(literal.rpartition("/")[0], depth, globs.unsearched_folders(pattern))
            searches[search].append(pattern)
        else:
            found[pattern] = [pattern] if os.path.lexists(root / native(pattern)) else []
    for search, sharing in searches.items():
        paths = globs.matching(_walk(root, search), sharing)
        found |= {pattern: globs.matching(paths, [pattern]) for pattern in sharing}
    return found


def _walk(root: Path, search: _Search) -> Iterator[str]:
    start = root / native(search.start)
    for folder, folders, files in os.walk(start):
        is_deepest = len(Path(folder).relative_to(start).parts) == search.depth
        folders[:] = [] if is_deepest else [name for name in folders if name not in search.skipped]
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (exact(os.fsencode(prefix + name)) for name in files)
