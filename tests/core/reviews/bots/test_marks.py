"""A policy's own marks for a bot."""

import pytest

from closeout.core.reviews import bots
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import BUGBOT, HEAD, account, overview, summary
from tests.support.story import load, policy

MARKS = "clean: [ok, '(fine)'], findings: {P0: [Fatal], P2: [Style]}"


def format_of(provider, marked=None):
    rules = load(policy(top=f"agents: [{{provider: {marked or provider}, {MARKS}}}]")).policy
    return bots.format_of(rules, account(provider), provider)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("All OK.", "reviewed"),
        ("All _ok_", "reviewed"),
        ("a(fine)b", "reviewed"),
        ("A book", "unknown"),
        ("Okra", "unknown"),
    ],
)
def test_a_mark_is_no_part_of_a_word(body, result):
    assert format_of("acme").review(body) == Reading(result, [])


def test_a_line_has_its_worst_mark():
    expected = Reading("reviewed", [Listed("P0", "Style, and fatal")], commit=HEAD, edition=HEAD)
    assert format_of("acme").comment(f"Style, and fatal\nReviewed commit: {HEAD}") == expected


def test_marks_add_to_the_vendors_reading():
    assert format_of("copilot").review(overview("Changes recommended", "ok")).result == "changes"
    assert format_of("cursor").comment("ok" + BUGBOT) == Reading("reviewed", [], commit=HEAD, edition=HEAD)
    assert format_of("claude").review("🔴 Tax\nStyle").findings == [
        Listed("P1", "🔴 Tax"),
        Listed("P2", "Style"),
    ]
    assert [format_of("claude").severity(thread) for thread in ("🟡 A name", "🟡 Fatal")] == ["P3", "P0"]
    first, second = (format_of("codex").comment(summary(time=time)) for time in ("10:00", "11:00"))
    assert first.edition != second.edition


def test_one_providers_marks_are_not_anothers():
    assert format_of("claude", marked="acme").review("ok").result == "unknown"
