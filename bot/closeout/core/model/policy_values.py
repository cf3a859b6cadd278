"""What a policy's values may be. A value that could pass on nothing, or leave the repository, is refused."""

import re
from collections import Counter
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

T = TypeVar("T")

ID = r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$"
# Braces, extended globs and character classes: other tools expand them, and here they would match nothing.
_ALTERNATIVES = re.compile(r"\{[^{}]*,|\([^()]*\||\*[^/*]*\[|\][^/\]]*\*")
_MAX_DOUBLE_STARS = 4


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty; give it a value or remove it")
    return text


def _trimmed(text: str) -> str:
    return _filled(text).strip()


def _script(text: str) -> str:
    if all(line.lstrip().startswith("#") for line in text.split("\n") if line.strip()):
        raise ValueError("holds only a comment, so it would pass without running anything")
    return text


def _argv(words: tuple[str, ...]) -> tuple[str, ...]:
    if not words[0].strip():
        raise ValueError("must start with a program")
    return words


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    for value, times in Counter(values).items():
        if times > 1:
            raise ValueError(f"lists `{value}` twice")
    return values


def _inside_repository(path: str) -> str:
    """The path as git spells it, with no `./` or doubled slash."""
    segments = path.split("/")
    if not path.isprintable() or path != path.strip():
        raise ValueError("must be one line, with no space around it")
    if "\\" in path:
        raise ValueError("must use `/` between folders, not a backslash")
    if re.match(r"/|~/|[A-Za-z]:/", path):
        raise ValueError("must be relative to the repository, not start at `/`, `~` or a drive")
    if ".." in segments:
        raise ValueError("must stay inside the repository, with no `..`")
    return "/".join(segment for segment in segments if segment not in ("", ".")) or "."


def _file(path: str) -> str:
    if path == "." or "*" in path or "?" in path:
        raise ValueError("must name one file")
    return path


def _pattern(pattern: str) -> str:
    if pattern.startswith("!"):
        raise ValueError("cannot be negated with `!`; list the paths that should match")
    if _ALTERNATIVES.search(pattern):
        raise ValueError("can use only `*`, `?` and `**`; list each alternative as its own pattern")
    if pattern.count("**") > _MAX_DOUBLE_STARS:
        raise ValueError(f"can use `**` at most {_MAX_DOUBLE_STARS} times")
    path = _inside_repository(pattern)
    if path == ".":
        raise ValueError("matches no file; use `**` for all of them")
    return f"{path}/" if pattern.endswith(("/", "/.")) else path


def is_pattern(text: str) -> bool:
    """Whether a policy may hold it as a path pattern."""
    try:
        return bool(_pattern(text))
    except ValueError:
        return False


def _tag_expression(text: str) -> str:
    import cucumber_tag_expressions as expressions  # type: ignore[import-untyped, unused-ignore]

    try:
        expressions.parse(text)
    except expressions.TagExpressionError as error:
        raise ValueError(f"is not a tag expression: {str(error).splitlines()[0]}") from None
    tags = [word for word in re.findall(r"(?:\\.|[^\s()])+", text) if word not in ("and", "or", "not")]
    if not tags:
        raise ValueError("names no tag")
    for tag in tags:
        if not tag.startswith("@"):
            raise ValueError(f"has `{tag}`, which is neither a tag like `@{tag}` nor `and`, `or` or `not`")
    return text


def _file_command(text: str) -> str:
    if "{files}" not in text:
        raise ValueError("must contain `{files}`, where the selected files go")
    return text


def _spelled(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {expected}")
        return text

    return AfterValidator(check)


Some = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
Text = Annotated[str, Field(min_length=1), AfterValidator(_filled)]
Id = Annotated[str, Field(pattern=ID, max_length=64)]
Mark = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_trimmed)]
Count = Annotated[int, Field(ge=1, le=100_000)]
Seconds = Annotated[int, Field(ge=1, le=7 * 24 * 3600)]
AccountId = Annotated[int, Field(ge=1, le=2**63 - 1)]
Script = Annotated[Text, AfterValidator(_script)]
FileCommand = Annotated[Script, AfterValidator(_file_command)]
CaseCommand = Annotated[FileCommand, _spelled(r"(?s).*\{case\}.*", "a command with `{case}` for the name")]
Argv = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_argv)]
_Short = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_filled)]
FolderPath = Annotated[_Short, AfterValidator(_inside_repository)]
FilePath = Annotated[FolderPath, AfterValidator(_file)]
Pattern = Annotated[_Short, AfterValidator(_pattern)]
Tags = Annotated[_Short, AfterValidator(_tag_expression)]
Url = Annotated[str, _spelled(r"https?://[^\s/]\S*", "a URL that starts with `http://` or `https://`")]
Login = Annotated[str, _spelled(r"\w[\w.-]*(\[bot\])?", "a GitHub login, with no `@`")]
Team = Annotated[str, _spelled(r"(\w[\w.-]*/)?\w[\w.-]*", "a team's slug or `org/slug`, with no `@`")]
RepositoryName = Annotated[
    str, _spelled(r"(?a)[\w-]{1,39}/(?!\.\.?$)[\w.-]{1,100}", "a repository's `owner/name`")
]
Ref = Annotated[str, _spelled(r"(?a)(?!.*\.\.)\w[\w./+-]{0,199}", "a branch, a tag or a commit")]
Memory = Annotated[str, _spelled(r"(?i)[1-9][0-9]{0,8}[mg]b?", "a size such as `512m` or `2g`")]
When = Annotated[
    str,
    _spelled(
        r"always|on-failure|sampled:([1-9][0-9]?|100)", "`always`, `on-failure` or `sampled:N` (1 to 100)"
    ),
]
WhenToWalk = Annotated[
    str,
    _spelled(
        r"always|on-script-absence|on-failure-or-absence|sampled:([1-9][0-9]?|100)",
        "`always`, `on-script-absence`, `on-failure-or-absence` or `sampled:N` (1 to 100)",
    ),
]
