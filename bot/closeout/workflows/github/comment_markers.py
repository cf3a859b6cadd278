"""Hidden lines in the verdict comment that tell workflows the pin, and the ledger's newest entry."""

from closeout.adapters.github.remote import Remote
from closeout.core.model.facts import Pull
from closeout.core.model.ledger import Collected, Decided, Entry, Ledger, Pin, Revision
from closeout.formats.github import comment_markers
from closeout.workflows.github.publish import verdict_comments
from closeout.workflows.github.repository import GatedRepository


def marker_lines(repository: GatedRepository, pull: Pull, ledger: Ledger) -> str:
    lines = []
    if (pin := ledger.last(Pin)) and pin.valid:
        hint = comment_markers.PinMarker(
            commit=pin.commit,
            base=comment_markers.tag(pin.base),
            revision=pin.revision,
            merge_base_digest=pin.merge_base_digest,
            scenarios=any(revision.scenarios or revision.erased for revision in ledger.all(Revision)),
            imports=pin.imports,
        )
        lines.append(comment_markers.hint_line(hint))
    if repository.serverless:
        # Keep the mark of a missing entry until the ledger has recorded the loss.
        marks = [missing_mark(repository.github, pull, ledger), *map(_mark, _marked(ledger)[-1:])]
        lines += map(comment_markers.mark_line, [mark for mark in marks if mark][:1])
    return "".join(f"\n\n{line}" for line in lines)


def missing_mark(remote: Remote, pull: Pull, ledger: Ledger) -> str | None:
    """The mark in the comment, if it was published from an entry that this ledger lacks."""
    for comment in verdict_comments(remote, pull):
        mark = comment_markers.read_mark(comment.body)
        if mark and lost_key(mark) not in ledger and mark not in map(_mark, reversed(_marked(ledger))):
            return mark
    return None


def lost_key(mark: str) -> str:
    return f"lost:{mark}"


def _marked(ledger: Ledger) -> list[Entry]:
    """The entries whose loss matters. The rest can be rebuilt, and would cause needless comment edits."""
    return [entry for entry in ledger.entries if not isinstance(entry, Collected | Decided)]


def _mark(entry: Entry) -> str:
    return comment_markers.tag([entry.key, entry.at])
