"""A CODEOWNERS file, by GitHub's rules."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from closeout.core.model import globs
from closeout.core.model.errors import Unreadable
from closeout.formats.text import decode

MAX_BYTES = 3 * 2**20  # GitHub does not load a larger one.
_WORD = re.compile(r"(?:\\.|\S)+")  # A backslash keeps a space in a pattern.
_OWNER = re.compile(r"@[\w-]+(/\w[\w.-]*)?|[^@]+@[^@][^@.]*\.[^@]+", re.ASCII)


class OwnerRule(NamedTuple):
    patterns: tuple[str, ...]  # In the form of `globs`.
    literal: str  # Every path that matches contains it. Few of a large file's patterns then need compiling.
    owners: tuple[str, ...]  # In lower case, as GitHub ignores theirs.


def read_rules(data: bytes, name: str) -> list[OwnerRule]:
    """Like GitHub, it skips a line with invalid syntax. Raises Unreadable for the file as a whole."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"{name} is larger than GitHub's limit of 3 MB")
    return [rule for line in decode(data, name).split("\n") for rule in _rule(line)]


def owners_of(rules: list[OwnerRule], paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """By path, for those that have any. The last rule that matches decides."""
    found = {}
    for path in paths:
        matching = (r for r in reversed(rules) if r.literal in path and globs.matches(path, r.patterns))
        if (rule := next(matching, None)) and rule.owners:
            found[path] = rule.owners
    return found


def _rule(line: str) -> Iterator[OwnerRule]:
    words = _WORD.findall(re.split(r"(?:^|(?<!\\)\s)#", line, maxsplit=1)[0])
    if not words or words[0].startswith(("!", "\\#")) or not all(map(_OWNER.fullmatch, words[1:])):
        return
    pattern = re.sub(r"\\(.)", r"\1", words[0])
    literal = max(re.split(r"[^ -~]|[*?/]", pattern), key=len)
    yield OwnerRule(_patterns(pattern), literal, tuple(dict.fromkeys(word.lower() for word in words[1:])))


def _patterns(pattern: str) -> tuple[str, ...]:
    """As in .gitignore, except that `docs/*` leaves out the folders in `docs`."""
    is_anchored = "/" in pattern.rstrip("/")
    names = [name if name == "**" else re.sub(r"\*+", "*", name) for name in pattern.split("/") if name]
    path = "/".join(names if is_anchored else ["**", *names])
    if pattern.endswith("/"):
        return (f"{path}/**",)
    return (path,) if is_anchored and names[-1] == "*" else (path, f"{path}/**")
