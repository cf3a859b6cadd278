"""Fingerprints and digests are stored in ledgers, so how they are spelled must not change."""

import hashlib

import pytest

from closeout.core.model.scenarios import (
    FileIndex,
    row_fingerprint,
    source_digest,
    spell_step,
    split_uri,
    steps_fingerprint,
)
from closeout.core.model.values import digest


def test_a_step_is_spelled_with_its_table_or_its_doc_string():
    assert spell_step("a cart", None, [["a|b", "c\\d"], ["e\nf", ""]]).splitlines() == [
        "a cart",
        r"| a\|b | c\\d |",
        r"| e\nf |  |",
    ]
    assert spell_step("a note", "one\r\ntwo", []) == 'a note\n"""\none\ntwo\n"""'
    assert spell_step("a note", "", []) != spell_step("a note", None, []) == "a note"


def test_a_fingerprint_keeps_steps_apart_and_takes_columns_in_any_order():
    assert steps_fingerprint(["a", "b"]) == hashlib.blake2s(b"a\0b", digest_size=8).hexdigest()
    assert row_fingerprint([("b", "2"), ("a", "1")]) == steps_fingerprint(["a\n1", "b\n2"])


@pytest.mark.parametrize("text", ["a\nX ", "\ufeffa\r\nX \r\n", "a\rX \n\n"])
def test_a_source_is_the_same_however_its_lines_end(text):
    assert source_digest(text) == digest(b"a\nX ")


def test_a_source_that_is_not_unicode_still_has_a_digest():
    assert source_digest("\ud800") == digest(b"?")


def test_a_uri_loses_its_project_scheme_and_backslashes():
    assert split_uri("[chrome]:file:a%20b\\.\\c.feature") == ("[chrome]:", "a b/c.feature")


@pytest.mark.parametrize(
    ("uri", "cwd", "order"),
    [
        ("a.feature", None, ["a.feature", "long/a.feature", "b/a.feature", "c/a.feature"]),
        ("a.feature", "c", ["c/a.feature", "a.feature", "long/a.feature", "b/a.feature"]),
        ("../../a.feature", "c", ["long/a.feature", "b/a.feature", "c/a.feature", "a.feature"]),
    ],
)
def test_the_likeliest_file_is_the_exact_one_and_then_the_longest(uri, cwd, order):
    assert FileIndex([*order, "ba.feature"]).candidates(uri, cwd) == order
