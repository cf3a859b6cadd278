"""The proof page, as the App serves it and as one file."""

from collections.abc import Callable, Sequence

from closeout.core.model.values import Value, digest
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.views.escaping import as_shown, printable
from closeout.views.next_steps import next_step
from closeout.views.pages import Form, Frame, content_security_policy, render
from closeout.views.pages.model import Ended, ProofPage

_LIVE_CHARACTERS = 64_000


class PageSubject(Value, frozen=True, kw_only=True):
    """What was judged."""

    name: str  # Such as `acme/shop #12`, or a branch.
    title: str = ""
    author: str | None = None
    ended: Ended | None = None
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
    trouble: str | None = None  # Why the verdict could not be brought up to date.


class LiveUpdate(Value, frozen=True):
    version: str  # The page is fetched again when this changes.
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
    """`retry`, `allow-run` or `approve`, if that comment command would move the item on."""
    if item.state == "exhausted":
        return "retry"
    if (action := item.action) is None:
        return None
    if item.kind == "keptTests" and ("repair" in action.after or (action.type == "fix" and action.commit)):
        return "approve"  # Its next step is a repair, and acceptance is the other way on.
    if action.type == "approve" and item.kind == "manual":
        return "approve"
    return "allow-run" if action.type == "allowRun" else None


def live_update(
    verdict: Verdict, logs: Sequence[LiveLog], trouble: str | None = None, ended: Ended | None = None
) -> LiveUpdate:
    shown = [LiveLog(log.id, log.title, printable(as_shown(log.text)[-_LIVE_CHARACTERS:])) for log in logs]
    return LiveUpdate(digest([verdict, [log.id for log in logs], trouble, ended]), shown)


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
        ended=subject.ended,
        satisfied=[item for item in items if item.satisfied and item.state != "skipped"],
        skipped=[item for item in items if item.state == "skipped"],
        shown_runs={shown.run.id for shown in page.runs},
        live=live,
        update=live and live_update(page.verdict, live.logs, live.trouble),
        next_step=next_step,
        answer_to=answer_to,
        **values,
    )
