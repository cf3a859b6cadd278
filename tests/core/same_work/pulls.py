"""Several pull requests of one repository, each a `Story`."""

from datetime import UTC, datetime

from closeout.core import same_work
from closeout.core.model.facts import OtherPull
from tests.support.story import AUTHOR, sha


def other(number=6, author=AUTHOR, **fields):
    """As GitHub lists it: closed, and with nothing in common unless `fields` say so."""
    listed = {"head": sha(f"head of {number}"), "updated_at": datetime(2026, 1, 1, tzinfo=UTC)}
    return OtherPull(number=number, author=author, **listed | fields)


def numbered(story, number):
    story.set_pull(number=number)
    return story


def inherit(heir, source, **fields):
    """Closeout looks from `heir` at `source`. Returns the entries that this adds."""
    there = source.case()
    entries = same_work.inherit(
        heir.case(), other(source.facts.pull.number, **fields), there.ledger, there.facts
    )
    heir.ledger = heir.ledger.plus(entries)
    return entries
