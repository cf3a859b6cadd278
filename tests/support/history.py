"""Events that leave a trace in GitHub's timeline, told to a `Story`. Closeout does not look in between."""

from msgspec.structs import replace

from closeout.core.model.facts import Change, Dismissal, IssueText, Retarget
from tests.support.story import sha


def retarget(story, base, policy):
    story.wait(1)
    story.set_pull(retargets=(*story.facts.pull.retargets, Retarget(story.now, story.facts.base)))
    story.set(base=base, base_tip=sha(f"{base} {policy}"))
    story.texts[story.facts.base_tip] = policy


def move_diff(story, changes, complete=True):
    """The base takes in some of the head's commits."""
    story.wait(1)
    text = story.texts[story.facts.base_tip]
    tip, merge_base = (sha(f"base {next(story.ids)}") for _ in range(2))
    story.texts |= {tip: text, merge_base: text}
    story.set(base_tip=tip, merge_base=merge_base, base_moved_at=story.now, changes_complete=complete)
    story.set(changes=tuple(Change(path, digest=digest) for path, digest in changes.items()))


def edit_issue(story, by, body):
    """The first edit opens it."""
    story.wait(1)
    story.issue(body)
    (issue,) = story.facts.issues
    text = IssueText(at=story.now, by=by, digest=issue.digest, scenarios=issue.scenarios)
    story.set(issue_texts={issue.ref: (*story.facts.issue_texts.get(issue.ref, ()), text)})


def dismiss(story, by):
    """The last review."""
    *others, last = story.facts.pull.reviews
    story.set_pull(
        reviews=(*others, replace(last, state="DISMISSED", dismissal=Dismissal(by, last.state, story.now)))
    )


def say_unheard(story, by, body):
    """A comment whose event is late."""
    ledger = story.ledger
    story.say(by, body)
    story.ledger = ledger
