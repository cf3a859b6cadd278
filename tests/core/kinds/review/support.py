"""Stories about one item, whose id is `it`."""

import re
from textwrap import dedent

from msgspec.structs import replace

from closeout.core.model.facts import Change, Commit
from closeout.core.model.ledger import Inherited, InheritedFailure, Ledger, ReviewerRan
from closeout.core.model.owners import Ownership
from tests.support.reviewed import finding, reviewed
from tests.support.story import CODEX, POLICY, Story, policy
from tests.support.wording import assert_reads


def story_of(options="", *items, top="", local=False, **facts):
    story = Story(policy(f"{{id: it, kind: review, {options}}}", *items, top=top), local=local)
    story.set(**facts)
    assert not story.case().pinned.errors
    return story


def with_skill(options, local=False):
    story = Story(
        ((POLICY, policy(f"{{id: it, kind: review, skill: s.md, {options}}}")), ("s.md", "Check.")), local
    )
    assert not story.case().pinned.errors
    return story


def reads(story, expected):
    """An indented line continues the one above. `$HEAD` is the head's SHA, and `$SHORT` its start."""
    text, head = re.sub(r"\n +", " ", dedent(expected)), story.facts.head
    assert_reads(story.item("it"), text.replace("$HEAD", head).replace("$SHORT", head[:7]))


def written_by(story, author, *co_authors):
    story.set(commits=(Commit(sha=story.facts.head, message="Add", author=author, co_authors=co_authors),))


def owned(story, owners, **fields):
    """`owners` has the changed files, each with its line of CODEOWNERS."""
    story.set(changes=tuple(Change(path, digest="1") for path in owners))
    lines = {path: tuple(names.split()) for path, names in owners.items()}
    story.set_pull(ownership=Ownership(file="CODEOWNERS", owners=lines, **fields))
    story.ledger = Ledger()  # The story starts with these changes.
    return story


def codex_reviews(story, *severities):
    """With a thread for each severity, or else with a clean result."""
    threads = [f"![{severity} Badge](badge.png) Fault {severity}" for severity in severities]
    story.review(CODEX, "COMMENTED", "" if threads else "Didn't find any major issues.", threads)


def edit_last_review(story, **fields):
    *others, last = story.facts.pull.reviews
    story.set_pull(reviews=(*others, replace(last, **fields)))


def inherit(story, kind, pull=3, **fields):
    """From another pull request for the same work."""
    named = {"id": f"{kind} of {pull}", "item": "it", "at": story.now, "summary": "it objected"}
    failure = InheritedFailure(kind=kind, pull=pull, **named | fields)
    entry = Inherited(key=f"inherited:{pull}", at=story.now, pull=pull, failures=(failure,))
    story.ledger = story.ledger.plus([entry])


def inherit_failed_review(story, pull=3, **fields):
    before = story.ledger
    reviewed(story, findings=[finding()], **fields)
    ran, story.ledger = story.ledger.last(ReviewerRan), before
    inherit(story, "review", pull, id=ran.review.id, review=ran)
