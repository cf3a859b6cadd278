"""What a `reviewThreads` item says."""

from closeout.core.model.facts import Account
from tests.core.kinds.review.support import reads
from tests.support.story import AUTHOR, MAINTAINER, OTHER, Story, policy


def story_of(options=""):
    return Story(policy(f"{{id: it, kind: reviewThreads, {options}}}"))


def test_anyone_resolves():
    story = story_of()
    reads(story, "passed: no threads")
    story.thread(OTHER)
    reads(
        story,
        """
        pending: 1 open thread
        author [resolveThreads]: address and resolve each
        - open, on `a.py` url="https://github.test/T1"
        """,
    )
    story.set(serverless=True)
    assert story.item("it").next == "address and resolve each, then `/closeout recheck`"
    story.resolve(AUTHOR)
    reads(story, "passed: all threads resolved")


def test_a_reviewer_resolves():
    story = story_of("resolvedBy: reviewer")
    story.thread(OTHER, resolved=True, resolved_by=AUTHOR)
    reads(
        story,
        """
        pending: 1 thread resolved by the author, not a reviewer
        reviewer [resolveThreads]: unresolve each and resolve it yourself
        - not resolved by a reviewer, on `a.py` url="https://github.test/T1"
        """,
    )
    story.thread(MAINTAINER)
    reads(
        story,
        """
        pending: 1 open thread
        author [resolveThreads]: answer each, and ask its reviewer to resolve it
        - open, on `a.py` url="https://github.test/T2"
        - not resolved by a reviewer, on `a.py` url="https://github.test/T1"
        """,
    )
    story.set_pull(threads=())
    reads(
        story,
        """
        pending: 2 threads deleted before a reviewer resolved them
        maintainer [approve item="it" commit="$HEAD" comment=true]: `/closeout approve $SHORT it`, unless
            `mia` and `max` approve again
        - deleted, on `a.py`
        - deleted, on `a.py`
        """,
    )


def test_a_deleted_thread_of_a_deleted_account():
    story = story_of("resolvedBy: reviewer")
    story.thread(None), story.case(), story.set_pull(threads=())
    assert story.item("it").next.endswith(", unless its reviewer approves again")


def test_another_account_that_resolves_is_named():
    story = story_of("resolvedBy: reviewer")
    story.thread(OTHER, resolved=True, resolved_by=None)
    assert story.item("it").message == "1 thread resolved by an unknown account, not a reviewer"
    story.thread(OTHER, resolved=True, resolved_by=Account(99, "helper", bot=True))
    assert story.item("it").message == "2 threads resolved by `helper`, not a reviewer"
