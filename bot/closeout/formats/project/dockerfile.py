"""A Dockerfile's instructions, the images that it names, and the lines that only BuildKit understands."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from closeout.formats.text import unix_lines

HERE_DOCUMENT = "a here-document"

_DIRECTIVE = re.compile(r"\s*#\s*(syntax|escape|check)\s*=\s*(\S+)", re.IGNORECASE)
_STANDARD_SYNTAX = re.compile(r"(docker\.io/)?docker/dockerfile(-upstream)?([:@].*)?")
# Quoted text is matched too, so that a `<<` inside it is passed over.
_HERE_DOCUMENT = re.compile(r"""(?<!\S)\d*<<-?(\s*)["'\\]?([^\s<"']+)["']?|"(?:\\.|[^"\\])*"|'[^']*'|\\.""")
_PLATFORM_ARGUMENT = re.compile(r"\b(?:(?:TARGET|BUILD)(?:PLATFORM|OS|OSVERSION|ARCH|VARIANT)|TARGETSTAGE)\b")
_GIT_ADDRESS = re.compile(r"git@.*|(git|ssh)://.*|https?://.*\.git(#.*)?")
_VARIABLE = re.compile(r"\$\{(\w+)(?::?-([^}$]*))?\}|\$(\w+)")
_LONGEST_VALUE = 1000  # No image has so long a name, and each `ARG` could double the one before it.
_CLASSIC_FLAGS = {"RUN": (), "COPY": ("--from", "--chown"), "ADD": ("--chown",)}


class Instruction(NamedTuple):
    line: int
    last_line: int
    keyword: str
    flags: list[str]
    words: list[str]
    has_here_document: bool


class BuildKitLine(NamedTuple):
    number: int
    feature: str


class Dockerfile:
    def __init__(self, text: str) -> None:
        self._lines = unix_lines(text.removeprefix("\ufeff")).split("\n")
        self._directives: dict[str, tuple[int, str]] = {}
        for number, line in enumerate(self._lines, 1):
            if not (found := _DIRECTIVE.match(line)):
                break
            self._directives[found[1].lower()] = number, found[2]
        self._instructions = list(self._read())

    @property
    def syntax(self) -> str | None:
        """The image of the parser that `# syntax=` asks BuildKit for."""
        return self._directives["syntax"][1] if "syntax" in self._directives else None

    def text(self, after_each_from: str = "") -> str:
        ends = {one.last_line for one in self._instructions if one.keyword == "FROM" and after_each_from}
        lines = enumerate(self._lines, 1)
        return "".join(f"{line}\n{after_each_from}\n" if n in ends else f"{line}\n" for n, line in lines)

    def buildkit_lines(self) -> Iterator[BuildKitLine]:
        """What the classic builder would skip, leave empty or fail on."""
        if self.syntax and not _STANDARD_SYNTAX.fullmatch(self.syntax):
            yield BuildKitLine(self._directives["syntax"][0], "a `# syntax` of its own")
        defaults = self._global_arguments()
        for one in self._instructions:
            if one.has_here_document:
                yield BuildKitLine(one.line, HERE_DOCUMENT)
            for flag in (flag.partition("=")[0] for flag in one.flags):
                if flag not in _CLASSIC_FLAGS.get(one.keyword, [flag]):
                    yield BuildKitLine(one.line, f"`{one.keyword} {flag}`")
            if one.keyword == "ADD" and any(map(_GIT_ADDRESS.fullmatch, one.words[:-1])):
                yield BuildKitLine(one.line, "`ADD` of a git repository")
            if one.keyword in ("ARG", "FROM"):
                # `ARG TARGETARCH=amd64` sets the value itself, so only what follows an `=` is searched.
                used = " ".join(word.split("=", 1)[-1] for word in one.flags + one.words)
                for name in _PLATFORM_ARGUMENT.findall(used):
                    if name not in defaults:
                        yield BuildKitLine(one.line, f"`{name}`")

    def images(self) -> list[str]:
        """The images that a build reads, but for those whose names only the builder can work out."""
        arguments, stages, names = self._global_arguments(), {"scratch"}, [self.syntax or ""]
        for one in self._instructions:
            if one.keyword == "FROM" and one.words:
                names.append(_expanded(one.words[0], arguments))
                if len(one.words) == 3 and one.words[2].lower() != names[-1]:
                    stages.add(one.words[2].lower())
            names += re.findall(r"(?:--|[=,])from=([^,\s]+)", " ".join(one.flags))
        known = (name for name in dict.fromkeys(names) if name and "$" not in name)
        return [name for name in known if name.lower() not in stages and not name.isdigit()]

    def _global_arguments(self) -> dict[str, str]:
        """The defaults of the `ARG`s before the first `FROM`."""
        defaults: dict[str, str] = {}
        for one in self._instructions:
            if one.keyword != "ARG":
                break
            for name, value in (word.split("=", 1) for word in one.words if "=" in word):
                defaults[name] = _expanded(value.strip("\"'"), defaults)
        return defaults

    def _read(self) -> Iterator[Instruction]:
        escape = self._directives.get("escape", (0, "\\"))[1]
        last_seen = {line.strip(): number for number, line in enumerate(self._lines, 1)}
        first, text, awaited = 0, "", list[str]()
        for number, line in enumerate(self._lines, 1):
            if awaited:
                awaited = awaited[line.strip() == awaited[0] :]
            elif line.strip()[:1] not in ("", "#"):
                first, text = first or number, text + line.rstrip().removesuffix(escape)
                if line.rstrip().endswith(escape):
                    continue
                keyword, *words = text.split()
                if keyword.upper() in _CLASSIC_FLAGS:
                    # A shift, as in `$((size << bits))`, has no line that ends it.
                    awaited = [
                        end
                        for space, end in _HERE_DOCUMENT.findall(text)
                        if end and (last_seen.get(end, 0) > number or (end.isidentifier() and not space))
                    ]
                flags = list(takewhile(lambda word: word.startswith("--"), words))
                yield Instruction(first, number, keyword.upper(), flags, words[len(flags) :], bool(awaited))
                first, text = 0, ""


def _expanded(text: str, arguments: dict[str, str]) -> str:
    whole = _VARIABLE.sub(lambda found: arguments.get(found[1] or found[3]) or found[2] or found[0], text)
    return whole[:_LONGEST_VALUE]
