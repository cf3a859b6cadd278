"""How a change to a test file is shown, and known again."""

import pytest

from closeout.core.model.kept import FileChange
from closeout.core.runs.file_changes import ChangedFile


def changed(old, new, path="a.py"):
    """Each character is a line."""
    return ChangedFile(path, old, new, ("\n".join(old), "\n".join(new)))


@pytest.mark.parametrize(
    ("old", "new", "state"), [(None, "2", "added"), ("1", None, "deleted"), ("1", "2", "edited")]
)
def test_a_file_whose_text_was_not_read_shows_its_state(old, new, state):
    assert ChangedFile("a.py", old, new).shown() == FileChange("a.py", state)


def test_a_deleted_file_shows_no_lines():
    assert ChangedFile("a.py", "1", None, ("a\nb", "")).shown() == FileChange("a.py", "deleted")


@pytest.mark.parametrize(
    ("old", "new", "near", "lines"),
    [
        # The nearest edit, or the first
        ("abcde", "AbcdE", None, "-a +A"),
        ("abcde", "aBcD", 1, "-b +B"),
        ("abcde", "AbcdE", 3, "-a +A"),
        ("abcd", "AbcD", 3, "-d +D"),
        ("abcdef", "ABcdeF", 4, "-a -b +A +B"),
        ("abcde", "ABcdE", 4, "-e +E"),
        ("ab", "AbC", None, "-a +A"),
        ("abc", "abXC", 3, "-c +X +C"),
        # Six lines at most, none blank, and half of them for each side that needs as many
        ("abcdefgh", "ABCDEFGH", None, "-a -b -c +A +B +C"),
        ("abcdefgh", "A", None, "-a -b -c -d -e +A"),
        ("a", "ABCDEFGH", None, "-a +A +B +C +D +E"),
        ("a\tb", "A B", None, "-a -b +A +B"),
        # A long edit, from the line in question
        ("xabcdefgh", "xABC", 4, "-c -d -e +A +B +C"),
        ("xabcdefgh", "xABC", 9, "-f -g -h +A +B +C"),
    ],
)
def test_the_lines_shown(old, new, near, lines):
    expected = tuple(f"{sign} {text}" for sign, text in lines.split())
    assert changed(old, new).shown(near) == FileChange("a.py", "edited", expected)


def test_a_title_is_found_on_its_first_line():
    file = changed("abb", "")
    assert [file.line_of(title) for title in ("a", "b", "c", "")] == [1, 2, None, None]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (changed("zbcdef", "zbcdEf"), True),
        (changed("abcdez", "abcdEz"), True),
        (changed("azcdef", "azcdEf"), False),
        (changed("abcdef", "abcdZf"), False),
        (changed("abcdef", "abcdEf", path="b.py"), False),
    ],
)
def test_an_edit_is_known_by_its_file_its_lines_and_the_three_before_them(other, same):
    assert (other.identity == changed("abcdef", "abcdEf").identity) == same


def test_an_edit_near_the_top_is_known_by_the_first_line_too():
    assert changed("ab", "aB").identity != changed("zb", "zB").identity


def test_a_file_that_is_too_long_to_compare_is_known_by_its_ids():
    texts = "\n".join(map(str, range(5001))), "0"
    one, other = (ChangedFile("a.py", "1", new, texts) for new in "23")
    assert (one.shown().lines, one.identity == other.identity) == ((), False)
