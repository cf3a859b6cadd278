"""What a policy's values may be, and what a refused one is told."""

import pytest
from pydantic import TypeAdapter, ValidationError

from closeout.core.model import policy_values as v


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [
        (v.Script, "# Build\n  make", "# Build\n  make"),
        (v.Script, "echo #1", "echo #1"),
        (v.Argv, ["make", ""], ("make", "")),
        (v.FolderPath, "./", "."),
        (v.FilePath, "./a//b.md", "a/b.md"),
        (v.Pattern, "./web/.", "web/"),
        (v.Pattern, "**/a/**/b/**/c/**", "**/a/**/b/**/c/**"),
        (v.Tags, r"(@a or @b\ c) and not @d", r"(@a or @b\ c) and not @d"),
        (v.FileCommand, "pytest {files}", "pytest {files}"),
    ],
)
def test_a_value_that_is_accepted(kind, written, read):
    assert TypeAdapter(kind).validate_python(written) == read


RELATIVE = "must be relative to the repository, not start at `/`, `~` or a drive"


@pytest.mark.parametrize(
    ("kind", "written", "reason"),
    [
        (v.Text, " ", "is empty; give it a value or remove it"),
        (v.Script, "# To do\n\n  # make", "holds only a comment, so it would pass without running anything"),
        (v.Argv, [" ", "test"], "must start with a program"),
        (v.Some[v.Text], ["a", "b", "a"], "lists `a` twice"),
        (v.FolderPath, "web ", "must be one line, with no space around it"),
        (v.FolderPath, "a\nb", "must be one line, with no space around it"),
        (v.FolderPath, "web\\app", "must use `/` between folders, not a backslash"),
        *((v.FolderPath, path, RELATIVE) for path in ("/web", "~/web", "C:/web", "c:/web")),
        (v.FolderPath, "web/../..", "must stay inside the repository, with no `..`"),
        *((v.FilePath, path, "must name one file") for path in ("./", "*.md", "a?.md")),
        (v.Pattern, "!docs/", "cannot be negated with `!`; list the paths that should match"),
        (v.Pattern, "*.{js,ts}", "can use only `*`, `?` and `**`; list each alternative as its own pattern"),
        (v.Pattern, "**/" * 5, "can use `**` at most 4 times"),
        (v.Pattern, "./", "matches no file; use `**` for all of them"),
        (v.Tags, "smoke", "has `smoke`, which is neither a tag like `@smoke` nor `and`, `or` or `not`"),
        (v.FileCommand, "pytest", "must contain `{files}`, where the selected files go"),
        (v.Login, "@ann", "must be a GitHub login, with no `@`"),
    ],
)
def test_a_value_that_is_refused(kind, written, reason):
    with pytest.raises(ValidationError) as refusal:
        TypeAdapter(kind).validate_python(written)
    assert refusal.value.errors()[0]["msg"] == f"Value error, {reason}"


def test_a_broken_tag_expression_gets_the_first_line_of_the_parsers_reason():
    with pytest.raises(ValidationError) as refusal:
        TypeAdapter(v.Tags).validate_python("@a @b")
    (line,) = refusal.value.errors()[0]["msg"].splitlines()
    assert line.startswith("Value error, is not a tag expression: Syntax error")
