"""The proof page, as the App serves it and as one file."""

from collections.abc import Callable, Sequence

from closeout.core.model.values import Value, digest
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.views.escaping import as_shown, printable
from closeout.views.next_steps import next_step
from closeout.views.pages import Form, Frame, content_security_policy, render
from closeout.views.pages.model import ProofPage

_LIVE_CHARACTERS = 64_000


class PageSubject(Value, frozen=True, kw_only=True):
    """What was judged."""

    name: str  # Such as `acme/shop #12`, or a branch.
    url: str | None = None
    repository_url: str | None = None  # With it, commits and files are links.
    acceptance_url: str | None = None
    audit_url: str | None = None


class LiveLog(Value, frozen=True):
    id: str
    title: str
    text: str


class Live(Value, frozen=True):
    """`url` answers with `live_update` as JSON."""

    url: str
    logs: Sequence[LiveLog] = ()


class LiveUpdate(Value, frozen=True):
    version: str  # The page reloads when this changes.
    logs: Sequence[LiveLog]


def proof_page(
    page: ProofPage,
    subject: PageSubject,
    frame: Frame,
    *,
    form_for: Callable[[ItemResult], Form | None] = lambda _: None,
    live: Live | None = None,
    notice: str | None = None,
) -> str:
    """`form_for` is asked about each blocker that `answer_to` names a command for.

    The form for `retry` also posts the field `feedback`. `notice` is a message to show first.
    """
    return _render(page, subject, frame, form_for=form_for, live=live, notice=notice, own_policy=None)


def report(page: ProofPage, subject: PageSubject) -> str:
    """No server sends headers for a file, so it carries its own security policy."""
    policy = content_security_policy()
    return _render(page, subject, Frame(), form_for=lambda _: None, live=None, notice=None, own_policy=policy)


def answer_to(item: ItemResult) -> str | None:
    """`retry` or `allow-run`, if that comment command is what the item waits for."""
    if item.state == "exhausted":
        return "retry"
    return "allow-run" if item.action and item.action.type == "allowRun" else None


def live_update(verdict: Verdict, logs: Sequence[LiveLog]) -> LiveUpdate:
    shown = [LiveLog(log.id, log.title, printable(as_shown(log.text)[-_LIVE_CHARACTERS:])) for log in logs]
    return LiveUpdate(digest([verdict, [log.id for log in logs]]), shown)


def _render(
    page: ProofPage, subject: PageSubject, frame: Frame, *, live: Live | None, **values: object
) -> str:
    items = page.verdict.items
    return render(
        "proof.html",
        frame,
        page=page,
        verdict=page.verdict,
        subject=subject,
        satisfied=[item for item in items if item.satisfied and item.state != "skipped"],
        skipped=[item for item in items if item.state == "skipped"],
        shown_runs={shown.run.id for shown in page.runs},
        live=live,
        update=live and live_update(page.verdict, live.logs),
        next_step=next_step,
        answer_to=answer_to,
        **values,
    )
