"""How a coding agent shows as the author."""

import pytest

from closeout.core.model.facts import Account, Commit
from closeout.core.people import agents
from tests.support.story import CODEX, Story, policy

ACME = "agents: [{provider: acme, authors: [76], reviewers: [77]}]"
COPILOT = Account(198982749, "copilot-swe-agent", bot=True)


@pytest.mark.parametrize(
    ("commit", "providers"),
    [
        ({"author": COPILOT}, ["copilot"]),
        ({"co_authors": (CODEX, Account(76, "acme", bot=True))}, ["codex", "acme"]),
        ({"emails": ("NoReply@Anthropic.com",)}, ["claude"]),
        ({"emails": ("198982749+Copilot@users.noreply.github.com",)}, ["copilot"]),
        ({"message": "Add\n\nMade-with: Cursor Composer"}, ["cursor"]),
        ({"message": "Add\n\nCo-authored-by: Helper <codex@openai.com>"}, ["codex"]),
        ({"message": "Add\n\nCo-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>"}, []),
        ({"message": "Add\n\nMade-with:"}, []),
    ],
)
def test_a_commit_points_to_its_implementers(commit, providers):
    story = Story(policy(top=ACME))
    story.set(commits=(Commit(sha="1", **{"message": "Add"} | commit),))
    assert list(agents.implementers(story.case().policy, story.facts)) == providers


def test_so_do_the_author_and_the_branch():
    story = Story(policy())
    story.set_pull(author=COPILOT), story.set(branch="devin/tax")
    assert list(agents.implementers(story.case().policy, story.facts)) == ["copilot", "devin"]


@pytest.mark.parametrize(
    ("account", "author", "reviewer"),
    [
        (Account(76, "acme", bot=True), "acme", None),
        (Account(77, "acme", bot=True), None, "acme"),
        (Account(CODEX.id, "a person"), None, None),
        (None, None, None),
    ],
)
def test_an_agent_is_a_bot_with_a_known_id(account, author, reviewer):
    rules = Story(policy(top=ACME)).case().policy
    found = agents.author(rules, account), agents.reviewer(rules, account)
    assert [agent and agent.provider for agent in found] == [author, reviewer]


@pytest.mark.parametrize(
    ("body", "logins"),
    [
        ("Requested by: @max and @Mia-2", ["max", "Mia-2"]),
        ("> requested by: max (max@acme.test)", ["max"]),
        ("It was requested by: @max", []),
    ],
)
def test_who_requested_it(body, logins):
    assert agents.requested_by(body) == logins
