"""The pull request's one comment, which is also the body of its check."""

from collections.abc import Iterator

from closeout.core.kinds.registry import kind_of
from closeout.core.model.ledger import Answer
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.model.wording import code, short
from closeout.views.escaping import fit, inline, link
from closeout.views.next_steps import next_step

MARKER = "<!-- closeout:verdict -->"
MAX_BYTES = 65_000  # GitHub allows 65,535, and counts a check's summary in bytes.
ICONS = {"passed": "✅", "skipped": "⏭️", "waived": "☑️", "failed": "❌", "exhausted": "⛔", "invalid": "⛔"}


def comment(verdict: Verdict, proof_url: str | None = None) -> str:
    return f"{MARKER}\n{summary(verdict, proof_url)}"


def summary(verdict: Verdict, proof_url: str | None = None) -> str:
    """Where it must be cut, history and details go first, and blockers last."""
    items = [*verdict.blockers, *sorted(filter(lambda i: i.satisfied, verdict.items), key=lambda i: i.state)]
    footer = _footer(verdict, proof_url)
    room = MAX_BYTES - len(footer.encode()) - 200
    lines: list[str] = []

    def add(head: list[str], body: list[str], tail: list[str]) -> None:
        nonlocal room
        room -= _size(head + tail) + 60
        kept: list[str] = []
        while len(kept) < len(body) and _size([body[len(kept)]]) <= room:
            kept.append(body[len(kept)])
            room -= _size(kept[-1:])
        if kept:
            cut = ["", f"…and {len(body) - len(kept)} more"] if len(kept) < len(body) else []
            lines.extend([*head, *kept, *cut, *tail])

    add([], [f"### {headline(verdict)}", *_calls(verdict)], [""])
    add(["| | Item | Proof | Next |", "|---|---|---|---|"], [_row(item) for item in items], [""])
    add([], [f"- {inline(fit(notice, 1000))}" for notice in verdict.notices], [""])
    for item in items:
        add([f"<details><summary>{_name(item)}</summary>", ""], list(_details(item)), ["", "</details>", ""])
    table = ["| Run | Of | Commit | Result | Recorder |", "|---|---|---|---|---|"]
    add(["<details><summary>History</summary>", "", *table], list(_history(verdict)), ["", "</details>", ""])
    return "\n".join([*lines, footer])


def reply(answer: Answer) -> str:
    lines = [inline(fit(line, 2000)) for line in (answer.reply or "").splitlines()]
    text = f"Not done: {' '.join(lines)}" if answer.refused else "\n".join(f"- {line}" for line in lines)
    return f"{reply_marker(answer)}\n{text}"


def reply_marker(answer: Answer) -> str:
    return f"<!-- closeout:reply:{answer.comment} -->"


def headline(verdict: Verdict) -> str:
    counted = [item for item in verdict.items if item.state != "skipped"]
    tally = f", {sum(item.satisfied for item in counted)} of {len(counted)} proven" if counted else ""
    name = "Closeout" if verdict.mode == "enforce" else "Closeout (observing)"
    return f"{name}: {verdict.decision}{tally} for `{short(verdict.head)}`"


def _calls(verdict: Verdict) -> Iterator[str]:
    for item in [item for item in verdict.blockers if item.who == "maintainer"][:5]:
        step = next_step(item, comment_verb="reply")
        step = step[:1].upper() + step[1:]
        joint = " " if item.state == "exhausted" or kind_of(item).by_hand else ": "
        yield f"**Needs you:** {inline(fit(f'{code(item.id)}{joint}{item.message}', 600))}. {inline(step)}.\n"
    for item in [item for item in verdict.blockers if item.feedback][:5]:
        yield f"**Feedback on** {inline(code(item.id))}: {inline(fit(item.feedback or '', 2000))}\n"


def _row(item: ItemResult) -> str:
    proof = fit(item.message, 500)
    if item.state in ("stale", "untrusted", "waived", "skipped") and not proof.startswith(item.state):
        proof = f"{item.state}: {proof}"
    if item.state == "failed" and item.attempts and item.attempts.failed and item.attempts.limit:
        proof += f" (attempt {item.attempts.failed} of {item.attempts.limit})"
    step = "" if not item.who else next_step(item) if item.who == "ci" else f"{item.who}: {next_step(item)}"
    cells = [ICONS.get(item.state, "⏳"), item.id, proof, fit(step, 1100)]
    return f"| {' | '.join(inline(cell, in_table=True) for cell in cells)} |"


def _name(item: ItemResult) -> str:
    """Ids are checked when the policy loads, so they are safe in HTML."""
    return item.id.replace("#", "pull request ")


def _details(item: ItemResult) -> Iterator[str]:
    if item.hint and not item.satisfied:
        yield f"- Hint: {inline(fit(item.hint, 2000))}"
    for detail in item.details:
        place = (
            f" at {code(f'{detail.path}:{detail.line}' if detail.line else detail.path)}"
            if detail.path
            else ""
        )
        yield f"- {link(fit(detail.text + place, 1500), detail.url)}"


def _history(verdict: Verdict) -> Iterator[str]:
    for run in verdict.history:
        old = " (stale)" if run.commit != verdict.head else ""
        of = run.item or code(run.command)
        cells = [code(run.id), of, short(run.commit) + old, fit(run.summary, 300), run.recorder]
        yield f"| {' | '.join(inline(cell, in_table=True) for cell in cells)} |"


def _footer(verdict: Verdict, proof_url: str | None) -> str:
    parts = []
    if verdict.policy and verdict.policy.path:
        parts.append(inline(f"Policy pinned at {code(f'{verdict.base}@{short(verdict.policy.commit)}')}"))
        parts += [inline(f"imports {code(str(pin))}") for pin in verdict.policy.imports]
    if verdict.issues and verdict.revision:
        issues = ", ".join(map(code, verdict.issues[:10]))
        parts.append(inline(f"issue {issues}, revision {code(verdict.revision)}"))
    if proof_url:
        parts.append(link("full proof", proof_url))
    return " · ".join(parts)


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
