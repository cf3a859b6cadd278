"""What is kept of a Cucumber Messages file: enough to judge any ids or tags later, without the file."""

import hashlib
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, get_args
from urllib.parse import unquote

from closeout.core.model.values import Value, digest

ID_TAG = "@bdd-"

# Worst first: where several apply, the earliest is the state.
ScenarioState = Literal[
    "missing",
    "failed",
    "ambiguous",
    "undefined",
    "pending",
    "skipped",
    "unknown",
    "empty",
    "incomplete",
    "not_run",
    "duplicate",
    "altered",
    "passed",
]
RANK: dict[ScenarioState, int] = {state: rank for rank, state in enumerate(get_args(ScenarioState))}

_LONGEST_PATH = 4096
_PROJECT = re.compile(r"(\[.*?\]:)?(.*)", re.DOTALL)
_SCHEME = re.compile(r"(?:file|classpath):(.*)", re.DOTALL)


class Feature(Value, frozen=True):
    """A feature file as the runner saw it. The receiver sets `path` if the head commit has an equal file."""

    uri: str
    digest: str | None
    path: str | None = None


class Pickle(Value, frozen=True, array_like=True, gc=False):
    """A scenario, or one row of an outline, in one run.

    Ledgers store this by position: add fields only at the end, with a default.
    Where a stream gives no line, a negative number tells places apart.
    """

    feature: int  # an index into CucumberSummary.features
    line: int
    name: str
    tags: tuple[str, ...]
    tag_lines: tuple[int, ...]
    # Of its steps with and without the background; for a row, also of the outline's steps and of the row.
    fingerprints: tuple[str, ...]
    state: ScenarioState
    flaky: bool = False
    message: str = ""


class Cause(Value, frozen=True, array_like=True, gc=False):
    """What a failed pickle's message does not say."""

    error_type: str  # of the exception, unless the message starts with it
    in_hook: bool


class CucumberSummary(Value, frozen=True):
    name: str
    features: tuple[Feature, ...] = ()
    pickles: tuple[Pickle, ...] = ()
    problems: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()  # one for each failed pickle, in order


def source_digest(text: str) -> str:
    """Names a feature file's text, line ends and a byte order mark aside."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return digest(lines.rstrip("\n").encode(errors="replace"))


def spell_step(text: str, doc_string: str | None, table: Iterable[Iterable[str]]) -> str:
    """A step with its argument as one text, the same from an issue and from a stream."""
    lines = [text]
    for row in table:
        cells = (cell.replace("\\", r"\\").replace("|", r"\|").replace("\n", r"\n") for cell in row)
        lines.append(f"| {' | '.join(cells)} |")
    if doc_string is not None:
        lines += ['"""', doc_string.replace("\r\n", "\n"), '"""']
    return "\n".join(lines)


def steps_fingerprint(steps: Sequence[str]) -> str:
    return hashlib.blake2s("\0".join(steps).encode(), digest_size=8).hexdigest()


def row_fingerprint(row: Iterable[tuple[str, str]]) -> str:
    return steps_fingerprint([f"{column}\n{value}" for column, value in sorted(row)])


def split_uri(uri: str) -> tuple[str, str]:
    """The `[project]:` that playwright-bdd puts first, if any, and the path with forward slashes."""
    project, path = _PROJECT.findall(uri)[0]
    if scheme := _SCHEME.match(path):
        path = unquote(scheme[1])
    return project, posixpath.normpath(path.replace("\\", "/"))


class FileIndex:
    """A commit's files, to be looked up by the names that runners give them."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = set(files)
        self._backwards = sorted(f"/{file}"[::-1] for file in self._files)  # Equal endings stand together.

    def candidates(self, uri: str, cwd: str | None) -> list[str]:
        """The files that a runner started in `cwd` may mean by `uri`, likeliest first."""
        path = split_uri(uri)[1]
        exact = [posixpath.normpath(posixpath.join(cwd or "", path)), path]
        # A command can change directory, and a checkout can be anywhere, so either may be the longer name.
        tail = "/" + re.sub(r"^(\.\./|/)+", "", path)[-_LONGEST_PATH:]
        shorter = self._files.intersection(tail[slash.end() :] for slash in re.finditer("/", tail))
        found = shorter.union(self._ending_with(tail))
        return sorted(found, key=lambda file: (file != exact[0], file != exact[1], -len(file), file))

    def _ending_with(self, tail: str) -> Iterator[str]:
        start = tail[::-1]
        position = bisect_left(self._backwards, start)
        while position < len(self._backwards) and self._backwards[position].startswith(start):
            yield self._backwards[position][-2::-1]
            position += 1
