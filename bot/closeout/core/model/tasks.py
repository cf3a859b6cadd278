"""A command as a recorder is to run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from closeout.core.model.items import Container
from closeout.core.model.kept import ReusableRun
from closeout.core.model.red import RedRule
from closeout.core.model.reports import ReportFormat

PROFILES = ("unit", "integration", "e2e")


class Keep(NamedTuple):
    """A `keptTests` item that names a task's command."""

    item: str
    tests: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Task:
    """One command to record. Its folder and patterns start at the repository's root."""

    kind: Literal["setup", "item", "ordinary"]
    argv: tuple[str, ...]
    cwd: str
    timeout_seconds: int
    item: str | None = None
    part: str | None = None
    reports: Mapping[str, ReportFormat] = field(default_factory=dict)
    captures: Sequence[str] = ()
    profile: str = PROFILES[0]
    requires: Sequence[str] = ()
    container: Container | None = None
    red_tests: Sequence[str] = ()
    red_rule: RedRule = "tests"
    keeps: Sequence[Keep] = ()
    reusable: Sequence[ReusableRun] = ()
    draft: bool = False
    draft_scripts: Sequence[str] = ()
    partial: str | None = None
    id: str | None = None  # For a caller who must name the run before it starts.

    def variables(self, merge_base: str | None) -> Mapping[str, str]:
        given = {"CLOSEOUT_PART": self.part, "CLOSEOUT_MERGE_BASE": merge_base}
        return {name: value for name, value in given.items() if value}
