"""Commands that change tracked files. After one of them, a run is no proof of its commit."""

import posixpath
import re

from closeout.formats.project import shell
from closeout.workflows.setup.init.project import Folder

# Each command, and the file that it rewrites.
_REWRITES = {
    r"npm (i|install|add|uninstall|rm)( -\S+)* [^\s-]|npm pkg (set|delete)|npm version": "package.json",
    r"(yarn|pnpm|bun) (add|remove|up|upgrade|update)\b|pnpm (i|install)( -\S+)* [^\s-]\S*@": "package.json",
    r"(uv|poetry|pdm) (add|remove)\b": "pyproject.toml",
    r"poetry update\b": "poetry.lock",
    r"uv .*(--upgrade|--resolution)\b": "uv.lock",
    r"cargo( \+\S+)? (update|generate-lockfile)\b": "Cargo.lock",
    r"go mod edit\b|go get( -\S+)* \S+@": "go.mod",
    r"bundle update\b": "Gemfile.lock",
    r"composer (require|remove)\b": "composer.json",
}
_LEAVES_FILES = re.compile(
    r" (-g|--global|--no-save|--locked|--frozen|--isolated|--location.global|pip|tool)\b"
)


def may_rewrite_npm_lock(folder: Folder, script: str) -> bool:
    """A bare `npm install` rewrites a lock file that is stale, or that another version of npm wrote."""
    lines = (" ".join(command.words) for command in shell.commands(script))
    installs = any(re.fullmatch(r"npm (i|install|it|install-test)( -\S+)*", line) for line in lines)
    return installs and bool(folder.first("package-lock.json", "npm-shrinkwrap.json"))


def changed_file(folder: Folder, script: str) -> str | None:
    """A tracked file or folder that the script plainly changes."""
    for words in (command.words for command in shell.commands(script)):
        line = " ".join(words)
        names = [name for pattern, name in _REWRITES.items() if re.match(pattern, line)]
        names = [] if _LEAVES_FILES.search(line) else names
        if re.match(r"(rm|git rm|sed( \S+)* -i\S*) ", line):
            names = words[1:]
        if words[:1] == ["mv"]:
            names = words[1:-1]
        for name in map(posixpath.normpath, names):
            if folder.has(name) or folder.find(f"{name}/*"):
                return folder.at(name)
    return None
