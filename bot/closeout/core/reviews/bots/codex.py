"""Codex: badges for findings, a comment for a clean result, and a summary comment that it edits in place."""

import re

import msgspec

from closeout.core.reviews.bots.reading import BotFormat, Reading, badged, is_notice, opening, reviewed_commit

_SUMMARY = "<!-- codex-pull-request-review-summary -->"
_STATE = "<!-- codex-review-state:v1"
_CLEAN = re.compile(r"(?:Codex Review: )?Didn.t find any (?:major )?issues")
_SUGGESTS = "automated review suggestions"
_TASK_LINK = "[View task"  # It ends the answer to a task, whose words the asker can choose.
_COMPLETED_ROW = re.compile(r"\|\W*Code Review\W*Completed\b[^|]*\|\W*([0-9a-f]{7,40})\b")


class _ReviewState(msgspec.Struct):
    commit_sha: str | None = None
    status: str | None = None
    has_any_findings: bool | None = None
    has_unresolved_findings: bool | None = None


class _SummaryState(_ReviewState):
    code_review: _ReviewState | None = None
    security_review: _ReviewState | None = None


def _review(body: str) -> Reading:
    findings = badged(body)
    return Reading(
        "reviewed" if findings or _CLEAN.match(opening(body)) else "unknown",
        findings,
        announced=int(_SUGGESTS in body),
        commit=reviewed_commit(body),
    )


def _comment(body: str) -> Reading:
    if body.lstrip().startswith(_SUMMARY):
        return _summary(body)
    reading = _review(body)
    if _TASK_LINK in body and not reading.findings:
        return Reading()
    if reading.result == "unknown" and reading.commit and not reading.announced:
        other = is_notice(body) or "security review" in opening(body).lower()
        return Reading("unknown" if other else "reviewed", commit=reading.commit)
    return reading


def _summary(body: str) -> Reading:
    """Only the code review's row counts. Its findings come as a review of their own."""
    row = next(filter(None, (_COMPLETED_ROW.match(line.strip()) for line in body.splitlines())), None)
    commit = _clean_commit(body) if _STATE in body else row[1] if row else None
    if commit is None:
        return Reading()
    return Reading("reviewed", badged(body), commit=commit, edition=row[0] if row else commit)


def _clean_commit(body: str) -> str | None:
    try:
        state = msgspec.json.decode(body.partition(_STATE)[2].partition("-->")[0], type=_SummaryState)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    review = state.code_review or state
    clean = review.status == "completed" and not (review.has_any_findings or review.has_unresolved_findings)
    security = state.security_review
    if security and security.commit_sha == review.commit_sha and security.has_unresolved_findings:
        return None
    return review.commit_sha if clean and re.fullmatch(r"[0-9a-f]{7,40}", review.commit_sha or "") else None


FORMAT = BotFormat(_review, _comment)
