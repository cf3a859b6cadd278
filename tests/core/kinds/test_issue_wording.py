"""What the item for a linked issue says, and the notices of issues that are not linked."""

from closeout.core.model.facts import Commit
from closeout.core.model.issues import Issue
from tests.core.kinds.reading import named, shown, text
from tests.support.story import Story, policy, sha

ITEM = "{id: it, kind: issue, scenarios: true}"


def closing(message, local=False):
    story = Story(policy(), local)
    story.set(commits=(Commit(sha=sha("head"), message=message),))
    return story


def notices(story):
    return named(story, "\n".join(story.verdict().notices))


def test_no_issue():
    assert shown(Story(policy(ITEM)), "it") == text("""
        missing: no issue is linked
        author [linkIssue]: add `Closes #NUMBER` to the description
    """)
    assert shown(Story(policy(ITEM), local=True), "it") == text("""
        missing: no issue is linked
        author [linkIssue]: `closeout status --issue NUMBER`
    """)


def test_an_issue_that_does_not_serve():
    story = Story(policy(ITEM))
    story.issue("Add totals")
    assert shown(story, "it") == text("""
        missing: closes `#1`, with no scenario
        author [editIssue]: add a scenario to the issue, as a tag such as `@bdd-cart-total`
    """)
    story.set(issues=(Issue("#1", "x", problems=("`#1` cannot be read",)),))
    assert shown(story, "it") == text("""
        invalid: `#1` cannot be read
        author [editIssue]: correct the issue, or the reference to it
    """)


def test_three_unlinked_issues_get_a_notice_each_and_the_rest_share_one():
    assert notices(closing("Fixes #1, fixes #2, fixes acme/lib#3, fixes #4, fixes #5")) == text("""
        commit <head> closes `#1`, which is not linked, so its scenarios are not required; add `Closes #1`
            to the description
        commit <head> closes `#2`, which is not linked, so its scenarios are not required; add `Closes #2`
            to the description
        commit <head> closes `acme/lib#3`, which is not linked, so its scenarios are not required; add
            `Closes acme/lib#3` to the description
        closed but not linked, too: `#4` and `#5`
    """)


def test_a_checkout_gets_the_notice_only_while_it_has_no_issue():
    story = closing("Fixes #5", local=True)
    assert notices(story) == text("""
        commit <head> closes `#5`, which is not linked, so its scenarios are not required; `closeout status
            --issue 5`
    """)
    story.issue("From a file")
    assert notices(story) == ""


def test_a_checkout_is_sent_to_the_repository_that_the_commit_names():
    story = closing("Fixes acme/lib#1", local=True)
    assert story.verdict().notices[0].endswith("; `closeout status --issue 1 --repo acme/lib`")


def test_a_merge_group_leaves_the_notice_to_its_members():
    story = closing("Fixes #5")
    story.set(pull=None)
    assert notices(story) == ""


def test_a_linked_issue_of_another_repository_gets_no_notice_however_it_is_spelled():
    story = closing("Fixes ACME/lib#3")
    story.set(issues=(Issue("Acme/Lib#3", "x"),))
    assert notices(story) == ""
