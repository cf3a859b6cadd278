"""A verdict for a terminal."""

from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.model.wording import short
from closeout.views.comment import headline
from closeout.views.escaping import plain

_COLOURS = {"passed": 32, "accepted": 32, "skipped": 2, "failed": 31, "rejected": 31, "exhausted": 31}
_DETAILS = 10


def verdict_text(verdict: Verdict, colour: bool = False) -> str:
    def paint(text: str, state: str) -> str:
        return f"\x1b[{_COLOURS.get(state, 33)}m{text}\x1b[0m" if colour else text

    items = [*verdict.blockers, *(item for item in verdict.items if item.satisfied)]
    states = max((len(item.state) for item in items), default=0)
    ids = max((len(item.id) for item in items), default=0)
    lines = [paint(headline(verdict).replace("`", ""), verdict.decision)]
    for item in items:
        state = paint(item.state.ljust(states), item.state)
        lines.append(f"  {state}  {plain(item.id.ljust(ids))}  {plain(item.message)}")
        lines += [" " * (states + ids + 6) + plain(line) for line in _below(item)]
    lines += [f"Note: {plain(notice)}" for notice in verdict.notices]
    if verdict.policy and verdict.policy.path:
        issue = f", {', '.join(verdict.issues)} at revision {verdict.revision}" if verdict.issues else ""
        lines.append(plain(f"Policy pinned at {verdict.base}@{short(verdict.policy.commit)}{issue}"))
        lines += [plain(f"It imports {pin}") for pin in verdict.policy.imports]
    return "\n".join(lines)


def _below(item: ItemResult) -> list[str]:
    if item.satisfied:
        return []
    lines = [f"{detail.text} {detail.url}".strip() for detail in item.details if detail.text != item.message]
    if len(lines) > _DETAILS:
        lines[_DETAILS:] = [f"and {len(lines) - _DETAILS} more; --json lists them"]
    if item.state == "failed" and item.attempts and item.attempts.limit:
        lines.append(f"attempts: {item.attempts.failed} of {item.attempts.limit} spent")
    labelled = {
        "feedback": item.feedback,
        "hint": item.hint,
        "next" if item.who == "ci" else item.who: item.next,
    }
    return lines + [f"{label}: {text}" for label, text in labelled.items() if text]
