"""A verdict as a check run or a commit status."""

from typing import Literal

from closeout.core.model.values import Value
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import count
from closeout.views import comment
from closeout.views.escaping import fit, status_text

# `neutral` and `skipped` satisfy a required check, so only observe mode may use one.
Conclusion = Literal["success", "failure", "action_required", "neutral"]


class Annotation(Value, frozen=True):
    path: str
    line: int
    title: str
    message: str


class CheckView(Value, frozen=True, kw_only=True):
    name: str
    conclusion: Conclusion | None  # None while in progress.
    title: str  # Plain text, short enough for a commit status.
    summary: str
    annotations: tuple[Annotation, ...] = ()

    @property
    def status(self) -> Literal["success", "failure", "pending"]:
        """The commit status that says the same."""
        if self.conclusion in ("success", "neutral"):
            return "success"
        return "failure" if self.conclusion == "failure" else "pending"


def check_name(mode: str, base: str, default_branch: str) -> str:
    """The name includes the base: a check belongs to a commit, so a pass would count for other bases."""
    name = "closeout" if mode == "enforce" else "closeout-observe"
    return name if base == default_branch else f"{name}: {base}"


def check(verdict: Verdict, default_branch: str, proof_url: str | None = None) -> CheckView:
    conclusion = _conclusion(verdict)
    if verdict.mode == "observe" and conclusion != "success":
        conclusion = "neutral"
    annotations = [
        Annotation(detail.path, detail.line or 1, item.id, status_text(detail.text))
        for item in sorted(verdict.items, key=lambda item: item.satisfied)
        for detail in item.details
        if detail.path
    ]
    return CheckView(
        name=check_name(verdict.mode, verdict.base, default_branch),
        conclusion=conclusion,
        title=fit(status_text(_title(verdict)), 140),
        summary=comment.summary(verdict, proof_url),
        annotations=tuple(annotations[:50]),
    )


def _conclusion(verdict: Verdict) -> Conclusion | None:
    if verdict.decision == "accepted":
        return "success"
    if any(item.state == "failed" for item in verdict.items):
        return "failure"
    return "action_required" if any(item.who == "maintainer" for item in verdict.items) else None


def _title(verdict: Verdict) -> str:
    if blockers := verdict.blockers:
        return f"{blockers[0].id}: {blockers[0].message}"
    if verdict.ungated:
        return "Accepted: no policy"
    states = [item.state for item in verdict.items]
    waived = f", {states.count('waived')} waived" if "waived" in states else ""
    return f"Accepted: {count(states.count('passed'), 'item')} proven{waived}"
