"""The summary of a test report, and whether a run's reports show a pass."""

from collections.abc import Sequence
from typing import Literal

from closeout.core.model.scenarios import CucumberSummary
from closeout.core.model.values import Digest, Value
from closeout.core.model.wording import code, count, listing

ReportFormat = Literal["cucumber", "junit"]


class FailedTest(Value, frozen=True):
    name: str
    message: str = ""
    path: str | None = None
    line: int | None = None


class Report(Value, frozen=True, kw_only=True):
    """A file that the run wrote. Whoever receives the record works out the summary from the bytes."""

    path: str
    format: ReportFormat
    digest: Digest
    pattern: str = ""  # What the policy declared, which may match several files.
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    flaky: int = 0  # So many of the passed tests took a retry.
    failures: tuple[FailedTest, ...] = ()  # The first few.
    flaky_tests: tuple[str, ...] = ()  # The first few.
    problem: str | None = None  # Why it cannot be read, or shows that the run did not end well.
    cucumber: CucumberSummary | None = None

    @property
    def bare(self) -> "Report":
        """Without its summary."""
        return Report(path=self.path, format=self.format, digest=self.digest, pattern=self.pattern)

    @property
    def counts(self) -> str:
        """Such as "715 passed, 0 failed, 69 skipped"."""
        return ", ".join([f"{self.passed} passed", f"{self.failed} failed", *skipped_and_flaky([self])])


def skipped_and_flaky(reports: Sequence[Report]) -> list[str]:
    totals = {"skipped": sum(r.skipped for r in reports), "flaky": sum(r.flaky for r in reports)}
    return [f"{total} {word}" for word, total in totals.items() if total]


def reports_failure(reports: tuple[Report, ...]) -> str | None:
    for report in reports:
        if report.failed:
            return f"exit 0, but {code(report.path)} has {count(report.failed, 'failure')}"
        if report.problem:
            return report.problem
    # One of a pattern's files may be empty, as a shard's or a skipped suite's is.
    tested = {report.pattern for report in reports if report.passed}
    empty = [report.path for report in reports if report.pattern not in tested]
    return f"exit 0, but no test ran in {listing(empty)}" if empty else None
