import pytest

from closeout.core.model import globs, scenarios
from closeout.core.model.media import medium_of


@pytest.mark.parametrize(
    ("content_type", "medium"),
    [("", None), ("image/png", "image"), ("video/mp4", "video"), ("image/svg+xml", "file"), ("a/b", "file")],
)
def test_the_medium_of_a_file(content_type, medium):
    assert medium_of(content_type) == medium


def test_a_pattern_that_ends_in_a_slash_takes_the_whole_folder():
    assert [globs.matches(path, ["docs/"]) for path in ("docs/a/b.md", "docs", "a/docs/b")] == [
        True,
        False,
        False,
    ]


def test_a_feature_file_is_the_same_whatever_its_line_ends():
    same = {scenarios.source_digest(text) for text in ("a\nb", "\ufeffa\r\nb\r\n", "a\rb\n\n")}
    assert len(same) == 1
    assert same.isdisjoint(map(scenarios.source_digest, ["a\nb ", "a\nc", "\na\nb"]))


def test_a_step_is_spelled_with_its_table_and_doc_string():
    spelled = scenarios.spell_step("a", "x\r\ny", [["|", "\\"], ["\n"]])
    assert spelled.splitlines() == ["a", r"| \| | \\ |", r"| \n |", '"""', "x", "y", '"""']


@pytest.mark.parametrize(
    ("uri", "cwd", "first"),
    [
        ("f/a.feature", "web", "web/f/a.feature"),
        ("f/a.feature", None, "f/a.feature"),
        ("file:///home/ci/web/f/a.feature", None, "web/f/a.feature"),
        ("[chromium]:..\\f\\a.feature", "api/tests", "api/f/a.feature"),
    ],
)
def test_the_file_that_a_runner_means(uri, cwd, first):
    index = scenarios.FileIndex(["api/f/a.feature", "web/f/a.feature", "f/a.feature", "of/a.feature"])
    found = index.candidates(uri, cwd)
    assert (found[0], "of/a.feature" in found, "f/a.feature" in found) == (first, False, True)
