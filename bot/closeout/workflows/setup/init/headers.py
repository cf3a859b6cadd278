"""The comments that a team's checks of every file want at the top of a new one."""

import re
from collections import Counter
from collections.abc import Iterator

from closeout.adapters.os_text import native
from closeout.workflows.setup.init.project import Folder

PLACES_THAT_START_CHECKS = (
    *(".github/workflows/*", ".github/actions/*.y*ml", ".pre-commit-config.y*ml", "*lefthook.y*ml"),
    *("Makefile", "justfile", "Taskfile.y*ml", "Rakefile", "scripts/*lint*", "scripts/*check*"),
    *("package.json", "pyproject.toml", "tox.ini", "tox.toml", "noxfile.py", "pom.xml", "build.gradle*"),
)
# Each linter's signs, its settings files, and the comment that makes it pass over a file.
_LINTERS = (
    (r"ya?ml-?lint|super-linter|mega-?linter|ansible-lint", ".yamllint*", "# yamllint disable-file"),
    (r"\byamlfmt\b", ".yamlfmt*", "# !yamlfmt!:ignore"),
    (r"\bdprint\b", "*dprint.json*", "# dprint-ignore-file"),
)
_CHECKS_LICENCES = (
    r"(?i)apache[-.]rat|<groupId>org\.apache\b|\breuse(?: lint|-action|-tool)|skywalking-eyes"
    r"|addlicense|hawkeye|copywrite|licen[sc]e[-_ ]?(?:header|eye|check|maven)"
    r"|check[-_](?:licen[sc]e|copyright|boilerplate)"
)
_LICENCE_SETTINGS = (".licenserc*", "licenserc.toml", "REUSE.toml", ".reuse/*", ".asf.yaml", ".copywrite.hcl")
# Where a header is looked for, nearest in kind first.
_HEADED = (
    (".github/workflows/*", "*.yml", "*.yaml"),
    ("*.py", "*.sh", "*.rb", "*.toml", "*.go", "*.rs", "*.java", "*.kt", "*.js", "*.ts", "*.cs"),
)
_FIRST_COMMENT = re.compile(r"(?:#!.*\n|---\n|\s)*((?:#.*\n)+|(?://.*\n)+|/\*(?s:.*?)\*/)")
_LICENCE = re.compile(r"(?i)copyright|licensed (?:to|under)|spdx-")
_MOST_FILES = 50


def has_yamllint(root: Folder) -> bool:
    return _LINTERS[0][2] in _directives(root)


def licence(root: Folder) -> list[str]:
    """The lines of the project's commonest licence header, if a check asks for one."""
    if root.find(*_LICENCE_SETTINGS) or root.mentions(_CHECKS_LICENCES, *PLACES_THAT_START_CHECKS):
        for patterns in _HEADED:
            found = Counter(_licence_of(root, name) for name in root.find(*patterns)[:_MOST_FILES])
            if header := next((text for text, _ in found.most_common() if text), None):
                return header.split("\n")
    return []


def headed(root: Folder, files: dict[str, str]) -> dict[str, str]:
    """The new files' texts, by path, with those comments."""
    lines, directives = licence(root), _directives(root)
    comment = [f"# {line}".rstrip() for line in lines] + [""] * bool(lines)

    def with_header(path: str, text: str) -> str:
        if path.endswith(".md"):  # A skill's front matter must come first.
            hidden = "\n".join(["<!--", *lines, "-->"])
            return text.replace("\n---\n", f"\n---\n\n{hidden}\n", 1) if lines else text
        return "\n".join([*(directives if path.endswith((".yml", ".yaml")) else ()), *comment, text])

    return {path: with_header(path, text) for path, text in files.items()}


def _directives(root: Folder) -> list[str]:
    return [
        comment
        for signs, settings, comment in _LINTERS
        if root.find(settings) or root.mentions(signs, *PLACES_THAT_START_CHECKS)
    ]


def _licence_of(root: Folder, name: str) -> str:
    found = _FIRST_COMMENT.match((root.root / native(name)).read_text("utf-8-sig", "replace"))
    text = "\n".join(_without_marks(found[1])).strip("\n") if found else ""
    return text if _LICENCE.search(text) and text.replace("\n", "").isprintable() else ""


def _without_marks(comment: str) -> Iterator[str]:
    for line in comment.removesuffix("*/").expandtabs().splitlines():
        yield re.sub(r"^\s*(?:#+|//+|/\*+|\*+) ?", "", line).rstrip()
