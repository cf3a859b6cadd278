"""The pieces that messages are made of."""

import pytest

from closeout.core.model.wording import code, count, duration, listing, nearest, one_line, quoted


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a  `b`\n c", "`a 'b' c`"),
        (" \n", "`?`"),
        ("a" * 120, f"`{'a' * 120}`"),
        ("a" * 121, f"`{'a' * 119}…`"),
    ],
)
def test_somebodys_text_is_one_line_of_code(text, shown):
    assert code(text) == shown


@pytest.mark.parametrize(
    ("output", "stored"),
    [
        (" \x1b[31mred\x1b[0m\nline\n", "red line"),
        ("a" * 200, "a" * 200),
        ("a" * 201, "a" * 199 + "…"),
        ("\x1b[31ma" * 200, "a" * 200),
    ],
)
def test_a_tools_output_is_one_short_plain_line(output, stored):
    assert one_line(output) == stored


def test_quoted_output_keeps_its_spaces():
    assert [quoted("a  `b`"), quoted("")] == ["`a  'b'`", "` `"]


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ("", ""),
        ("aa", "`a`"),
        ("ab", "`a` and `b`"),
        ("abc", "`a`, `b` and `c`"),
        ("abcde", "`a`, `b`, `c` and 2 more"),
    ],
)
def test_a_list_names_each_once_and_at_most_three(names, shown):
    assert listing(names) == shown


def test_a_count_agrees_with_its_noun():
    assert [count(number, "run") for number in range(3)] == ["0 runs", "1 run", "2 runs"]


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(0.26, "0.3 s"), (9.9, "9.9 s"), (10, "10 s"), (59.6, "1 min 0 s"), (125, "2 min 5 s")],
)
def test_a_duration_is_as_exact_as_is_useful(seconds, shown):
    assert duration(seconds) == shown


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("itmes", "did you mean `items`?"),
        ("TIMEOUTSECONDS", "did you mean `timeoutSeconds`?"),
        ("time", "did you mean `timeoutSeconds`?"),
        ("zebra", "use `items`, `timeoutSeconds`"),
        ("", "use `items`, `timeoutSeconds`"),
    ],
)
def test_a_misspelling_gets_the_nearest_choice_or_all_of_them(typed, advice):
    assert nearest(typed, ["items", "timeoutSeconds"]) == advice
