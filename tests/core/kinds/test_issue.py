import pytest

from closeout.core.model.facts import Commit
from closeout.core.model.issues import Issue
from tests.support.story import Story, policy, sha

ITEM = "{id: it, kind: issue}"


@pytest.mark.parametrize(
    ("keys", "body", "state", "message"),
    [
        ("", None, "missing", "no issue is linked"),
        ("", "Add totals", "passed", "closes `#1`"),
        (", scenarios: true", None, "missing", "no issue is linked"),
        (", scenarios: true", "Add totals", "missing", "closes `#1`, with no scenario"),
        (", scenarios: true", "- @bdd-cart-total", "passed", "closes `#1`, with 1 scenario"),
    ],
)
def test_an_issue_must_be_linked(keys, body, state, message):
    story = Story(policy(f"{{id: it, kind: issue{keys}}}"))
    if body:
        story.issue(body)
    assert (story.state("it"), story.item("it").message) == (state, message)


def test_a_reference_to_an_issue_that_cannot_be_read_is_no_link():
    story = Story(policy(ITEM))
    story.set(issues=(Issue("acme/none#1", "x", problems=("it cannot be read",)),))
    assert story.state("it") == "invalid"


@pytest.mark.parametrize(
    ("facts", "step"),
    [
        ({}, "add `Closes #5` to the description"),
        ({"stacked": True}, "link the issue under Development in the sidebar, then `/closeout recheck`"),
        ({"pull": None, "ci": None}, "`closeout status --issue 5`"),
    ],
)
def test_the_step_works_where_it_is_read(facts, step):
    story = Story(policy(ITEM))
    story.set(commits=(Commit(sha=sha("head"), message="Add\n\nFixes #5"),), **facts)
    assert (story.item("it").who, story.item("it").next) == ("author", step)


@pytest.mark.parametrize("where", ["the title", f"commit {sha('head')[:7]}"])
@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("Fixes #5", "#5"),
        ("RESOLVED: Acme/Shop#5", "#5"),
        ("closes GH-5", "#5"),
        ("fix https://github.test/acme/lib/issues/1", "acme/lib#1"),
        ("Fixes #1, closes acme/shop#1", None),
        ("Fixes https://sentry.io/organizations/acme/issues/5", None),
        ("Prefixes #5, see #6", None),
    ],
)
def test_a_closing_keyword_that_links_nothing_gets_a_notice(where, text, ref):
    story = Story(policy())
    story.issue("The linked one")
    if where == "the title":
        story.set_pull(title=text)
    else:
        story.set(commits=(Commit(sha=sha("head"), message=text),))
    openings = [notice.partition(", which")[0] for notice in story.verdict().notices]
    assert openings == ([f"{where} closes `{ref}`"] if ref else [])


def test_a_forks_author_is_not_sent_to_the_sidebar_which_needs_write_access():
    story = Story(policy(ITEM))
    story.set(stacked=True), story.set_pull(fork=True)
    assert (story.item("it").who, story.item("it").action.type) == ("maintainer", "linkIssue")
