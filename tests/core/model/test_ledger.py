"""A ledger's order and keys, and when two heads have one diff."""

from datetime import UTC, datetime

import pytest

from closeout.core.model.ledger import Head, Ledger, Provider, Repin

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def head(key="head:1", sha="a", base="main", **fields):
    return Head(key=key, at=NOW, sha=sha, base=base, **fields)


def test_of_two_entries_with_one_key_the_first_stands():
    first, again, other = head(), head(sha="b"), Provider(key="provider:codex", at=NOW, name="codex")
    ledger = Ledger([first]).plus([again, other])
    assert (ledger.entries, ledger.last(Head), ledger.next_key(Head)) == ((first, other), first, "head:2")
    assert [ledger.position(entry) for entry in (None, first, other)] == [-1, 0, 1]


def test_an_act_that_names_no_base_was_given_on_the_one_before_it():
    early, late = (Repin(key=key, at=NOW, revision="") for key in ("early", "late"))
    ledger = Ledger([early, head("1", base="old"), head("2"), late, head("3", base="new")])
    assert [ledger.base_of(act) for act in (early, late)] == [None, "main"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (head(diff="1", merge_base="x"), head(sha="b", diff="1", merge_base="y"), True),
        (head(diff="1", merge_base="x"), head(diff="2", merge_base="x"), False),
        (head(diff="1", merge_base="x"), head(base="release", merge_base="x"), True),
        (head(merge_base="x"), head(merge_base="y"), False),
        (head(merge_base="x"), head(sha="b", merge_base="x"), False),
        # The first release stored no merge base.
        (head(merge_base="x"), head(), True),
        (head(), head(base="release"), False),
    ],
)
def test_two_heads_have_one_diff(one, other, same):
    assert one.has_diff_of(other) == other.has_diff_of(one) == same
