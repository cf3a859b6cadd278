"""A story as an audit follows it."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from closeout.core.audit import standing
from closeout.core.model.audit import Closure

START = datetime(2026, 3, 1, tzinfo=UTC)
LEGAL = "{id: legal, kind: manual}"


class Followed:
    """A story whose verdicts are followed, at the hours that the test gives."""

    def __init__(self, story):
        self.story, self.standing = story, None

    def look(self, hour):
        self.standing = standing.after(self.standing, self.story.verdict(), self.story.case(), at(hour))
        return self

    def merged(self, hour, **fields):
        facts = self.story.facts
        closure = Closure(
            number=1,
            merged=True,
            at=at(hour),
            by="ann",
            title="Add a cart",
            author="bob",
            url="https://github.test/1",
            head=facts.head,
            base=facts.base,
        )
        return standing.ending(replace(closure, **fields), self.standing)


def at(hour):
    return START + timedelta(hours=hour)
