"""An audit as a table for a terminal, and as CSV. The page shares their wording."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence

from closeout.core.audit.report import Audit, AuditTotals, MergedPull
from closeout.core.model.audit import AcceptedTests, Approver, OverrideGiven
from closeout.core.model.wording import count, short
from closeout.views.escaping import plain, spreadsheet_text

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_TITLE_WIDTH = 60


def span(seconds: int) -> str:
    """A length of time in its two largest units, such as "2 d 5 h"."""
    parts: list[str] = []
    for unit, size in _UNITS:
        amount, seconds = divmod(seconds, size)
        if amount or parts:
            parts.append(f"{amount} {unit}" if amount else "")
    return " ".join(parts[:2]).strip() or "0 s"


def summary(totals: AuditTotals) -> list[str]:
    if not totals.merged:
        return ["No merged pull request is on record."]
    ungated = f", {totals.ungated} with no policy" if totals.ungated else ""
    verdicts = f"{totals.accepted} accepted, {totals.past_blocker} past a blocker{ungated}"
    sentences = [
        (totals.merged, f"{count(totals.merged, 'pull request')} merged: {verdicts}."),
        (totals.observed, f"{totals.observed} would have been blocked, but for observe mode."),
        (totals.unjudged, f"{totals.unjudged} had no verdict on the head that was merged."),
        (totals.overridden, f"{totals.overridden} had an override."),
        (totals.with_accepted_tests, f"{totals.with_accepted_tests} had an accepted test change."),
        (totals.blocked_seconds, f"Time spent blocked, in all: {span(totals.blocked_seconds)}."),
    ]
    return [sentence for number, sentence in sentences if number]


def remarks(pull: MergedPull) -> Iterator[str]:
    """Everything about a merge that an auditor would ask about."""
    yield from (f"merged past {each.item} ({each.state}): {each.message}" for each in pull.blockers)
    if pull.verdict == "unjudged":
        yield f"merged with no verdict on {short(pull.head)}"
    elif pull.past_blocker and not pull.blockers:
        yield "merged past a blocker that the ledger does not name"
    yield from (f"override of {_override(each, pull)}" for each in pull.overrides)
    yield from (f"test change in {_accepted(each)}" for each in pull.accepted_tests)


def approvers(pull: MergedPull) -> str:
    return ", ".join(map(_approver, pull.approvals))


def audit_text(audit: Audit) -> str:
    since = f" since {audit.since:%Y-%m-%d %H:%M} UTC" if audit.since else ""
    lines = [f"Audit of {audit.repository}{since}", *(f"Note: {notice}" for notice in audit.notices), ""]
    if audit.pulls:
        heading = ("Pull", "Merged", "By", "Verdict", "Blocked for", "Policy", "Approved by", "Title")
        first, *rows = _aligned([heading, *map(_row, audit.pulls)])
        lines.append(first)
        for pull, row in zip(audit.pulls, rows, strict=True):
            lines += [row, *(f"    {remark}" for remark in remarks(pull))]
        lines.append("")
    lines += summary(audit.totals)
    if audit.totals.items:
        items = (
            (it.item, str(it.merged_past), str(it.blocked), span(it.median_seconds), span(it.seconds))
            for it in audit.totals.items
        )
        lines += ["", *_aligned([("Item", "Merged past", "Ever blocked", "Median", "In all"), *items])]
    return "\n".join(map(plain, lines))


def audit_csv(audit: Audit) -> str:
    """A row for each pull request."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(("repository", *_COLUMNS))
    for pull in audit.pulls:
        cells = (audit.repository, *(cell(pull) for cell in _COLUMNS.values()))
        writer.writerow(cell if isinstance(cell, int) else spreadsheet_text(cell or "") for cell in cells)
    return text.getvalue()


def _row(pull: MergedPull) -> tuple[str, ...]:
    return (
        f"#{pull.number}",
        f"{pull.merged_at:%Y-%m-%d}",
        pull.merged_by or "-",
        pull.verdict + (" (observed)" if pull.mode == "observe" else ""),
        span(pull.blocked_seconds),
        short(pull.policy.commit) if pull.policy else "-",
        approvers(pull) or "-",
        pull.title if len(pull.title) <= _TITLE_WIDTH else pull.title[: _TITLE_WIDTH - 1] + "…",
    )


def _aligned(rows: Sequence[Sequence[str]]) -> Iterable[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _approver(approver: Approver) -> str:
    return f"{approver.by} ({approver.item})" if approver.item else approver.by


def _override(override: OverrideGiven, pull: MergedPull) -> str:
    earlier = "" if override.head == pull.head else f", on the earlier head {short(override.head)}"
    return f"{override.item} by {override.by}{earlier}: {override.reason}"


def _accepted(accepted: AcceptedTests) -> str:
    more = accepted.count - len(accepted.tests)
    tests = ", ".join([*accepted.tests, *([f"{more} more"] if more else [])])
    return f"{accepted.item} accepted by {accepted.by}: {tests or 'its tests could not be compared'}"


_COLUMNS: dict[str, Callable[[MergedPull], str | int | None]] = {
    "number": lambda pull: pull.number,
    "title": lambda pull: pull.title,
    "author": lambda pull: pull.author,
    "merged_at": lambda pull: f"{pull.merged_at:%Y-%m-%dT%H:%M:%SZ}",
    "merged_by": lambda pull: pull.merged_by,
    "verdict": lambda pull: pull.verdict,
    "past_blocker": lambda pull: "yes" if pull.past_blocker else "no",
    "blockers": lambda pull: "; ".join(f"{each.item} ({each.state})" for each in pull.blockers),
    "mode": lambda pull: pull.mode,
    "approved_by": approvers,
    "overrides": lambda pull: "; ".join(_override(each, pull) for each in pull.overrides),
    "accepted_tests": lambda pull: "; ".join(map(_accepted, pull.accepted_tests)),
    "blocked_seconds": lambda pull: pull.blocked_seconds,
    "blocked_seconds_by_item": lambda pull: "; ".join(
        f"{item}: {seconds}" for item, seconds in pull.blocked_seconds_by_item.items()
    ),
    "policy_path": lambda pull: pull.policy.path if pull.policy else None,
    "policy_commit": lambda pull: pull.policy.commit if pull.policy else None,
    "policy_digest": lambda pull: pull.policy.digest if pull.policy else None,
    "base": lambda pull: pull.base,
    "head": lambda pull: pull.head,
    "merge_commit": lambda pull: pull.merge_commit,
    "from_ledger": lambda pull: "yes" if pull.from_ledger else "no",
    "url": lambda pull: pull.url,
}
