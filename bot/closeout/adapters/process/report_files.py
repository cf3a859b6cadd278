"""The reports and captures that a run wrote."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from closeout.adapters.os_text import native, readable
from closeout.adapters.process.find_files import find_files, find_passed_over
from closeout.adapters.storage.blobs import MAX_BYTES, Blobs
from closeout.core.model import globs
from closeout.core.model.errors import Refused
from closeout.core.model.records import ProofFile
from closeout.core.model.reports import Report, ReportFormat
from closeout.core.model.wording import code, listing

MAX_CAPTURE_BYTES = 100 * 2**20
MAX_CAPTURES = 1000


class ReportFiles:
    """Made before the command starts, so that it can tell the run's reports from older files."""

    def __init__(
        self,
        root: Path,
        patterns: Mapping[str, ReportFormat],
        tracked: Collection[str],
        captures: Sequence[str] = (),
    ) -> None:
        self._root, self._patterns, self._tracked, self._captures = root, patterns, tracked, captures
        self._own = globs.own_folders(tracked)
        self._before = {path: self._stamp(path) for found in self._find().values() for path in found}

    def collect(self, blobs: Blobs) -> tuple[list[Report], list[str]]:
        """Stores the reports. Also returns a sentence for each one that is absent or cannot be taken."""
        reports: dict[str, Report] = {}
        problems = []
        for pattern, format in self._patterns.items():
            found = sorted(self._after[pattern])
            fresh = list(filter(self._is_fresh, found))
            if not fresh:
                problems.append(self._why_none(pattern, found))
            for path in (path for path in fresh if path not in reports):
                try:
                    reports[path] = Report(
                        path=readable(path),
                        format=format,
                        digest=self._store(path, blobs),
                        pattern=readable(pattern),
                    )
                except Refused as refusal:
                    problems.append(f"the report {code(path)} cannot be taken: {refusal}")
        return list(reports.values()), [readable(problem) for problem in problems]

    def collect_captures(self, blobs: Blobs) -> tuple[list[ProofFile], list[str]]:
        """Stores the captures. None need exist: some runners take a screenshot only on a failure."""
        found = {path for pattern in self._captures for path in self._after[pattern]}
        fresh = sorted(filter(self._is_fresh, found))
        if len(fresh) > MAX_CAPTURES:
            return [], [f"the run wrote {len(fresh):,} captures, and the limit is {MAX_CAPTURES:,}"]
        captures, problems = [], []
        for path in fresh:
            try:
                digest = self._store(path, blobs, MAX_CAPTURE_BYTES)
                captures.append(ProofFile(name=readable(path), digest=digest))
            except Refused as refusal:
                problems.append(readable(f"the capture {code(path)} cannot be taken: {refusal}"))
        return captures, problems

    def _is_fresh(self, path: str) -> bool:
        return path not in self._tracked and self._stamp(path) != self._before.get(path)

    def _why_none(self, pattern: str, found: list[str]) -> str:
        if tracked := [path for path in found if path in self._tracked]:
            return (
                f"the report {listing(tracked)} is committed, and only an untracked file counts;"
                " untrack it with `git rm --cached`, and commit"
            )
        if found:
            return f"the report {listing(found)} is from before this run, which did not rewrite it"
        if passed_over := [
            path for path in find_passed_over(self._root, pattern) if path not in self._tracked
        ]:
            return (
                f"the report {listing(passed_over)} is in a folder that {code(pattern)} does not search;"
                " name that folder in the pattern"
            )
        return f"the run wrote no report that matches {code(pattern)}"

    def _store(self, path: str, blobs: Blobs, limit: int = MAX_BYTES) -> str:
        file = Path(os.path.realpath(self._root / native(path)))
        if not file.is_relative_to(self._root):
            raise Refused("it is a link that leaves the repository")
        if not file.is_file():
            raise Refused("it is not a regular file")
        try:
            content = file.open("rb")
        except OSError as error:
            raise Refused(str(error.strerror)) from None
        with content:
            return blobs.put(content, limit=limit)

    def _stamp(self, path: str) -> tuple[int, ...]:
        try:
            status = (self._root / native(path)).stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    @cached_property
    def _after(self) -> Mapping[str, list[str]]:
        return self._find()

    def _find(self) -> Mapping[str, list[str]]:
        return find_files(self._root, [*self._patterns, *self._captures], self._own)
