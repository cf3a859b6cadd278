"""A pull request in a stack is judged under the stack's base, for its own layer."""

import json

import pytest

from closeout.adapters.github.open_pulls import read_open_pulls
from closeout.formats.github.webhook import PullChanged, read_event
from tests.standin import shapes
from tests.support.bot import POLICY, shop
from tests.support.story import TESTS, Story, actions, policy


@pytest.fixture
def upper(github):
    """The layer below it empties the policy."""
    repo = shop(github)
    lower = repo.open_pull("bob", {POLICY: "version: 1\nitems: []\n"})
    return repo.open_pull("bob", {"b.txt": "b\n"}, base=lower.branch)


def test_the_stacks_base_gives_the_policy_and_the_checks_name(either, upper):
    assert either.check(upper).check == f"closeout: {upper.base}"
    upper.join_stack()
    checked = either.check(upper)
    assert (checked.check, checked.parent, checked.green) == ("closeout", upper.base, False)
    assert [item.id for item in checked.verdict.items] == ["review"]
    upper.approve("ann")
    assert either.check(upper).green


def test_an_approval_of_one_layer_does_not_cover_those_below(bot, upper):
    upper.join_stack(), upper.approve("ann")
    assert bot.check(upper).green
    upper.leave_stack(), upper.retarget("main")
    assert [item.state for item in bot.check(upper).verdict.items] == ["stale", "stale"]


def test_a_closing_keyword_links_an_issue_from_any_layer(bot, upper):
    issue = upper.repository.open_issue("ann", "Totals", "- @bdd-cart-total")
    upper.edit(f"Closes #{issue.number}"), upper.join_stack()
    assert bot.check(upper).verdict.issues == (f"#{issue.number}",)


def test_joining_wakes_the_app_and_the_gate(github, bot, upper):
    def summary():
        with bot.job(upper.repository) as repository:
            return read_open_pulls(repository.github).summaries[-1]

    before = summary()
    upper.join_stack()
    assert (summary().base, summary().base_tip) == ("main", upper.repository.tip())
    assert summary().fingerprint != before.fingerprint
    payload = {"action": "stacked", "pull_request": shapes.pull(upper), "installation": {"id": 1}}
    body = json.dumps(payload | {"repository": shapes.repository(upper.repository)}).encode()
    assert read_event("pull_request", body, 1).hint == PullChanged(upper.number, upper.head, "main")


@pytest.mark.parametrize(("base", "state"), [("main", "passed"), ("lower", "passed"), ("other", "untrusted")])
def test_a_run_may_name_the_stacks_base_or_the_branch_below(base, state):
    story = Story(policy(TESTS))
    story.set(parent="lower")
    story.run(by=actions(1, base=base))
    assert story.state("tests") == state


def test_a_server_with_no_stacks(github, either, upper):
    github.faults.undefined = {"PullRequest.stack", "WorkflowRun.runAttempt"}
    assert either.check(upper).check == f"closeout: {upper.base}"


def test_a_fresh_edit_of_the_description_is_looked_at_again(github, bot):
    pr = shop(github).open_pull("bob")
    github.clock.set(minutes_ago=0)
    pr.edit("Closes nothing now")
    assert (bot.check(pr).recheck_at - pr.edited_at).total_seconds() == 60
