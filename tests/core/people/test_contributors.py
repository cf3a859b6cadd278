"""Who wrote a pull request's commits."""

import pytest

from closeout.core.model.facts import Commit
from closeout.core.model.ledger import Contributor
from tests.support.history import retarget
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, Story, policy

COMMITS = (
    Commit(sha="1", message="Add", author=AUTHOR, co_authors=(CODEX, OTHER), parents=("base",)),
    Commit(sha="2", message="Fix", parents=("base",)),
    Commit(sha="3", message="Merge my branch", author=ADMIN, parents=("1", "2")),
    Commit(sha="4", message="Update branch", author=MAINTAINER, parents=("3", "base")),
)


@pytest.mark.parametrize(("allow", "writers"), [("false", [AUTHOR, OTHER, ADMIN]), ("true", [])])
def test_people_are_remembered_if_an_item_bars_them_and_merging_the_base_is_not_writing(allow, writers):
    story = Story(policy(f"{{id: it, kind: review, allowContributors: {allow}}}"))
    story.set(commits=COMMITS)
    case = story.case()
    assert list(case.ledger.all(Contributor)) == [
        Contributor(key=f"contributor:{writer.id}", at=case.now, by=writer) for writer in writers
    ]


def test_only_the_item_that_says_so_bars_them():
    story = Story(policy("{id: strict, kind: review, allowContributors: false}", "{id: plain, kind: review}"))
    story.set(commits=COMMITS), story.review(OTHER)
    assert (story.state("strict"), story.state("plain")) == ("missing", "passed")


@pytest.mark.parametrize(
    ("commits", "is_pushed", "state"),
    [((), False, "passed"), (COMMITS, False, "missing"), ((), True, "missing")],
    ids=["the right base had them", "they are its own", "they may have been squashed"],
)
def test_opening_against_the_wrong_base_does_not_bar_the_right_ones_writers(commits, is_pushed, state):
    text = policy("{id: it, kind: review, allowContributors: false}")
    story = Story(text)
    story.set(commits=COMMITS), story.case()
    if is_pushed:
        story.push()
    retarget(story, "develop", text), story.set(commits=commits), story.case()
    story.push(), story.set(commits=()), story.review(OTHER)
    assert story.state("it") == state
