"""What a verdict mentions without blocking on it, word for word."""

import pytest
from msgspec.structs import replace

from tests.support.history import edit_issue
from tests.support.story import AUTHOR, LOCAL, OTHER, POLICY, TESTS, Story, policy

LINT = "{id: lint, kind: command, run: make lint}"
VALID = "this change's policy is valid, and applies only once merged: it"


def notices(story):
    return list(story.verdict().notices)


def test_a_second_policy_file_is_ignored():
    story = Story(((POLICY, policy()), (".agents/closeout.yaml", "{specVersion: '0.1', items: []}")))
    assert notices(story) == ["`.agents/closeout.yaml` is ignored, because `.acpdash/closeout.yaml` exists"]


@pytest.mark.parametrize(
    ("local", "repin"), [(True, "closeout repin"), (False, f"/closeout repin {'0' * 16}")]
)
def test_the_base_has_a_newer_policy(local, repin):
    story = Story(policy(TESTS), local)
    story.move_base(policy(LINT))
    assert notices(story) == [f"the policy on `main` has changed since it was pinned; `{repin}` takes it"]


def test_a_checkout_is_warned_of_a_protected_change():
    story = Story(policy(top="protect: [src/]"), local=True)
    assert notices(story) == ["this branch changes `src/cart.py`, so on GitHub a maintainer must approve it"]


@pytest.mark.parametrize(
    ("proposed", "notice"),
    [
        (None, "this change deletes the policy: once it is merged, nothing is required"),
        (
            "version: 1\nitems: []\nmode: lax",
            "this change makes the policy invalid, and would block later work: "
            ".acpdash/closeout.yaml:3: `mode` cannot be `lax`; use `enforce`, `observe`",
        ),
        (policy(TESTS, top="# A comment"), f"{VALID} requires the same"),
        (policy(TESTS.replace("make", "just"), LINT), f"{VALID} adds `lint`; changes `tests`"),
        (policy(top="mode: observe\npin: latest"), f"{VALID} drops `tests`; changes `mode` and `pin`"),
        (policy(TESTS, top="setup: [{id: deps, run: make}]"), f"{VALID} adds `deps`; changes `tests`"),
        (
            ((POLICY, policy(TESTS, top="imports: [{path: q.yaml, as: q}]")), ("q.yaml", policy(LINT))),
            f"{VALID} adds `q/lint`",
        ),
        (policy(TESTS, *(f"{{id: {id}, kind: ci}}" for id in "abcd")), f"{VALID} adds `a`, `b`, `c` and `d`"),
    ],
)
def test_what_a_change_to_the_policy_would_do(proposed, notice):
    story = Story(policy(TESTS))
    story.push(policy=proposed)
    assert notices(story) == [notice]


def test_an_issue_text_that_the_author_replaced_is_gone():
    story = Story(policy())
    edit_issue(story, OTHER, "First"), edit_issue(story, AUTHOR, "Second")
    first, second = story.facts.issue_texts["#1"]
    story.set(issue_texts={"#1": (replace(first, digest=None), second)})
    assert notices(story) == [
        "the author edited `#1`, and GitHub no longer shows which scenarios that dropped"
    ]


def test_proof_carries_over_a_revision_of_the_issue():
    story = Story(policy(TESTS, LINT))
    passed, _ = story.run(), story.run("lint", exit_code=1)
    assert notices(story) == []
    story.issue("Reworded")
    assert notices(story) == [
        f"the issue was revised after `{passed}` ran; proof of the same head carries over"
    ]


def test_the_last_fault_on_this_head_spent_no_attempt():
    story, fault = Story(policy(TESTS)), {"ending": "fault", "problems": ("no disk",)}
    *_, last = (story.run(outcome=fault, submit=False) for _ in range(3))
    assert notices(story) == [f"`{last}` spent no attempt: the runner failed: no disk"]
    story.push()
    assert notices(story) == []


def test_an_ordinary_command_from_an_untrusted_recorder_proves_nothing():
    story = Story(policy(TESTS))
    story.run(None, submit=False), story.run(by=LOCAL, admit=False, submit=False)
    assert notices(story) == []
    story.run(None, by=LOCAL, admit=False, submit=False)
    assert notices(story) == [
        "ordinary commands from an untrusted recorder are shown in the history, and prove nothing"
    ]
