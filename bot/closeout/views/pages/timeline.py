"""A ledger, told head by head."""

from collections.abc import Mapping, Sequence

from closeout.core.kinds.browser.results import summary
from closeout.core.model import ledger as entries
from closeout.core.model.facts import Account
from closeout.core.model.ledger import Entry, Head, Ledger
from closeout.core.model.runs import Run
from closeout.core.model.wording import code, listing, short
from closeout.views.pages.model import Chapter, TimelineEvent

MOST_HEADS, MOST_EVENTS = 30, 40  # The second is for each head.


def timeline(ledger: Ledger, runs: Sequence[Run]) -> tuple[tuple[Chapter, ...], int, int]:
    """The newest heads first, and how many heads and events there are in all."""
    by_id = {run.id: run for run in runs}
    heads: list[tuple[Head, list[TimelineEvent]]] = []
    for entry in ledger.entries:
        if isinstance(entry, Head) and (not heads or heads[-1][0].sha != entry.sha):
            heads.append((entry, []))
        elif heads and (event := _by_people(entry) or _by_machines(entry, by_id)):
            heads[-1][1].append(event)
    chapters = (Chapter(head.sha, head.at, _newest(events)) for head, events in reversed(heads[-MOST_HEADS:]))
    return tuple(chapters), len(heads), sum(len(events) for _, events in heads)


def _newest(events: list[TimelineEvent]) -> tuple[TimelineEvent, ...]:
    """The newest events that fit the limit, keeping first those that a person wrote."""
    ranked = sorted(range(len(events)), key=lambda n: (events[n].quote is not None, n))
    return tuple(events[n] for n in sorted(ranked[-MOST_EVENTS:], reverse=True))


def _by_people(entry: Entry) -> TimelineEvent | None:
    quote = None
    match entry:
        case entries.Feedback(by=by, item=item):
            text, quote = f"{_who(by)} gave feedback on {code(item)}, and more attempts", entry.text
        case entries.Override(by=by, item=item, head=head):
            text, quote = f"{_who(by)} waived {code(item)} for {code(short(head))}", entry.reason
        case entries.Approval(by=by, item=str(item)):
            text = f"{_who(by)} signed off {code(item)}"
        case entries.Approval(by=by, head=head):
            text = f"{_who(by)} approved {code(short(head))}"
        case entries.Reviewed(by=by, head=head):
            text = f"{_who(by)} reviewed {code(short(head)) if head else 'an unknown commit'}"
        case entries.RunAllowed(by=by, head=head):
            text = f"{_who(by)} allowed {code(short(head))} to run on the host"
        case entries.RunRequest(by=by, items=items):
            text = f"{_who(by)} asked for {listing(items) or 'the hosted items'} to run"
        case entries.Repin(by=by):
            text = f"{_who(by)} took the current policy and revision {code(entry.revision)}"
        case entries.Proof(file=file):
            text = f"{code(file.name if file else entry.url or '')} was {added_by(entry)}"
        case _:
            return None
    return TimelineEvent(entry.at, text, quote=quote)


def _by_machines(entry: Entry, runs: Mapping[str, Run]) -> TimelineEvent | None:
    match entry:
        case entries.RunStarted(record=record):
            run = runs[record.id]
            return TimelineEvent(
                entry.at, f"{code(record.item or ' '.join(record.argv))}: {run.summary}", run.state
            )
        case entries.ReviewerRan(review=review):
            return TimelineEvent(entry.at, f"{code(review.item)}: {summary(review)}", review.state)
        case entries.Decided(decision=decision):
            return TimelineEvent(entry.at, f"The verdict became {decision}")
        case entries.Pin(base=base, commit=commit, valid=True):
            return TimelineEvent(entry.at, f"The policy was pinned at {code(f'{base}@{short(commit)}')}")
        case entries.Revision(issues=issues) if issues:
            return TimelineEvent(entry.at, f"Revision {code(entry.id)} of {listing(issues)} was seen")
        case entries.Lost():
            return TimelineEvent(entry.at, "Earlier history was found to be lost")
    return None


def added_by(proof: entries.Proof) -> str:
    recorder = proof.recorder
    if login := proof.by.login if proof.by else recorder and recorder.login:
        return f"added by {code(login)}"
    if recorder and recorder.workflow:
        return f"added by workflow run {recorder.workflow.run}"
    return "added in a local checkout" if recorder else "added by an unrecorded sender"


def _who(account: Account | None) -> str:
    return code(account.login) if account else "A maintainer"
