"""What the items that only a maintainer can satisfy say, word for word."""

from tests.core.kinds.reading import shown, text
from tests.support.story import MAINTAINER, OTHER, READER, Story, policy

DEMO = "{id: demo, kind: manual}"


def editing(count):
    story = Story(policy(top="protect: [rules/]"))
    story.push({f"rules/{name}": "1" for name in "abcd"[:count]})
    return story


def test_a_sign_off_from_being_asked_for_to_going_stale():
    story = Story(policy(DEMO))
    assert shown(story, "demo") == text("""
        missing: needs a maintainer's sign-off
        maintainer [approve item="demo" commit="<HEAD>" comment=true]: /closeout approve <head> demo
    """)
    story.say(OTHER, story.item("demo").next)
    assert shown(story, "demo") == text("""
        passed: signed off by `mia`
    """)
    story.say(MAINTAINER, f"/closeout approve {story.facts.head} demo")
    story.push()
    assert shown(story, "demo") == text("""
        stale: the approval by `max` was for <old>
        maintainer [approve item="demo" commit="<HEAD>" comment=true]: /closeout approve <head> demo
    """)


def test_a_checkout_cannot_know_of_a_sign_off():
    assert shown(Story(policy(DEMO), local=True), "demo") == text("""
        pending: only GitHub can answer this
        ci [askGitHub]: push, and read the pull request's check
    """)


def test_a_protected_change_from_being_made_to_being_made_again():
    story = editing(3)
    story.review(READER)
    assert shown(story, "protected-files") == text("""
        missing: changes `rules/a`, `rules/b` and `rules/c`
        maintainer [approveHead commit="<HEAD>"]: approve this head in a review, or `/closeout approve
            <head>`
        - an approval does not count: `rex` has no write access
    """)
    story.review(OTHER)
    assert shown(story, "protected-files") == text("""
        passed: changes `rules/a`, `rules/b` and `rules/c`; approved by `mia`
    """)
    story.review(MAINTAINER)
    story.push({"rules/a": "2"})
    assert story.item("protected-files").message.startswith(
        "changes `rules/a`; the approval by `max` was for "
    )
    assert (story.state("protected-files"), len(story.item("protected-files").details)) == ("stale", 1)


def test_files_that_the_message_leaves_out_are_listed():
    assert shown(editing(4), "protected-files") == text("""
        missing: changes `rules/a`, `rules/b`, `rules/c` and 1 more
        maintainer [approveHead commit="<HEAD>"]: approve this head in a review, or `/closeout approve
            <head>`
        - `rules/a`
        - `rules/b`
        - `rules/c`
        - `rules/d`
    """)


def test_a_list_of_changes_that_was_cut_short():
    story = editing(0)
    story.set(changes_complete=False)
    assert story.item("protected-files").message == "changes too many files to tell whether any is protected"
