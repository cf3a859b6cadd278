"""What a step tells a GitHub Actions runner: annotations, outputs and the job summary."""

from collections.abc import Iterator, Sequence
from typing import Literal

from closeout.core.kinds.kept_tests.wording import lost_test
from closeout.core.model.records import RunRecord
from closeout.core.model.wording import code, short
from closeout.views.escaping import command_data, command_property, fit, inline, runner_text

Level = Literal["error", "warning", "notice"]
MAX_SUMMARY_BYTES = 900_000  # A runner drops a summary of more than 1 MiB.
_ANNOTATED_TESTS = 9  # GitHub shows ten errors a step.
_ICONS = {"passed": "✅", "failed": "❌"}


def annotation(level: Level, message: str, **properties: str | int | None) -> str:
    listed = ",".join(f"{name}={command_property(str(value))}" for name, value in properties.items() if value)
    return f"::{level}{listed and f' {listed}'}::{command_data(message)}"


def log_line(text: str) -> str:
    """A line for the job's log. It has a prefix, because a runner obeys `::` at the start of a line."""
    return f"closeout: {runner_text(text)}"


def output(name: str, value: str) -> str:
    """A line of GITHUB_OUTPUT."""
    assert not {"\n", "\r"} & set(value), "a second line would set another output"
    return f"{name}={value}\n"


def failures(records: Sequence[RunRecord]) -> Iterator[str]:
    for record in records:
        if record.awaits_the_gate:
            yield annotation("warning", record.summary.replace("`", ""), title=f"{_name(record)} blocks")
        elif record.state in ("failed", "fault"):
            yield annotation("error", record.summary.replace("`", ""), title=f"{_name(record)} failed")
    tests = [test for record in records for report in record.reports for test in report.failures]
    for test in tests[:_ANNOTATED_TESTS]:
        yield annotation("error", test.message or "failed", title=test.name, file=test.path, line=test.line)


def run_summary(head: str, records: Sequence[RunRecord], remarks: Sequence[str]) -> str:
    lines = [f"### Closeout: runs on `{short(head)}`", "", *(f"- {inline(remark)}" for remark in remarks), ""]
    if records:
        lines += ["| | Item | Result | Command ID |", "|---|---|---|---|"]
    for record in records:
        cells = (
            inline(text, in_table=True) for text in (code(_name(record)), record.summary, code(record.id))
        )
        lines.append(f"| {_ICONS.get(record.state, '⏳')} | {' | '.join(cells)} |")
    lines.append("")
    lines += [f"- {inline(lost_test(test))}" for record in records for test in record.kept_comparison.tests]
    for test in (test for record in records for report in record.reports for test in report.failures):
        lines.append(f"- {inline(f'{code(test.name, 200)}: {code(test.message, 200)}')}")
    return fit("\n".join(lines), MAX_SUMMARY_BYTES)


def _name(record: RunRecord) -> str:
    name = record.kept.item if record.kept else record.item or record.argv[-1]
    return f"{name} ({record.part})" if record.part else name
