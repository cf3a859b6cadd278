"""A repository cannot loosen a setting that the App's operator requires."""

import pytest

from closeout.core.required_policy import under
from tests.support.story import load, policy


def settings(text):
    return load(policy(top=text)).policy


def assert_merges(required, own, expected, reviewers=()):
    merged = under(settings(required), settings(own), set(reviewers))
    assert merged.model_dump() == settings(expected).model_dump()


@pytest.mark.parametrize(
    ("strict", "lax"),
    [
        ("mode: enforce", "mode: observe"),
        ("pin: latest", "pin: revision"),
        ("revisions: strict", "revisions: carry"),
        ("trust: [host]", "trust: [host, local]"),
        ("retry: {scope: task}", "retry: {scope: candidate}"),
        ("retry: {maxFailedAttemptsPerItem: 2}", "retry: {maxFailedAttemptsPerItem: 3}"),
        ("retry: {maxFailedReviewAttempts: 2}", ""),
        ("maintainers: {allowAuthor: false}", "maintainers: {allowAuthor: true}"),
        ("maintainers: {users: [max]}", ""),
        ("maintainers: {teams: [core]}", ""),
    ],
)
def test_the_stricter_setting_holds_whoever_made_it(strict, lax):
    assert_merges(strict, lax, strict)
    assert_merges(lax, strict, strict)
    assert_merges(lax, lax, lax)


@pytest.mark.parametrize(
    ("required", "own"),
    [("trust: [host]", "trust: [local]"), ("maintainers: {teams: [core]}", "maintainers: {users: [ann]}")],
)
def test_where_they_cannot_be_reconciled_the_operators_holds(required, own):
    assert_merges(required, own, required)


@pytest.mark.parametrize("key", ["protect", "ignore"])
def test_lists_of_files_add_up(key):
    assert_merges(f"{key}: [a]", f"{key}: [b]", f"{key}: [a, b]")


@pytest.mark.parametrize(
    ("reviewer", "agent", "kept"),
    [
        ("codex", "{provider: ours, reviewers: [2]}", True),
        ("codex", "{provider: codex, reviewers: [2]}", False),
        ("any", "{provider: ours, reviewers: [2]}", False),
        ("codex", "{provider: ours, reviewers: [136622811]}", True),
        ("coderabbit", "{provider: ours, reviewers: [136622811]}", False),
    ],
)
def test_a_repository_has_no_say_in_who_a_required_reviewer_is(reviewer, agent, kept):
    theirs = "{provider: theirs, reviewers: [1]}"
    expected = f"agents: [{theirs}, {agent}]" if kept else f"agents: [{theirs}]"
    assert_merges(f"agents: [{theirs}]", f"agents: [{agent}]", expected, [reviewer])
