"""A team's checks of every file in the repository, which would fail on the files that `init` adds."""

import posixpath
from collections.abc import Iterator

from closeout.adapters.os_text import exact
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import code
from closeout.workflows.setup.init.project import Folder

_POLICY_FOLDER = posixpath.dirname(POLICY_PATHS[0])
_PLACES_THAT_START_CHECKS = (
    *(".github/workflows/*", ".pre-commit-config.yaml", "Makefile", "justfile"),
    *("package.json", "pyproject.toml", "tox.ini", "tox.toml", "noxfile.py", "pom.xml"),
)
_CHECK_MANIFEST = r"check[-_]manifest"
# Prettier as a pre-commit hook, or started on the whole tree or on YAML files.
_PRETTIER = r"""id: prettier\b|\bprettier [^\n&|]*((?<= )\.(?=["\s]|$)|\*\*/\*(?![.\w])|[.{,]ya?ml\b)"""
# These have no list of exceptions to which a line can simply be added.
_OTHER_CHECKS = r"yamllint|apache-rat|reuse(?: lint|-action)|skywalking-eyes|addlicense|template-oss-check"


def exceptions(root: Folder) -> Iterator[tuple[str, str, str]]:
    """Each settings file that must except our files: its path, its text, and its new text."""
    wanted = {}
    if root.has("MANIFEST.in") and root.mentions(_CHECK_MANIFEST, *_PLACES_THAT_START_CHECKS):
        wanted["MANIFEST.in"] = [f"prune {_POLICY_FOLDER}"]
    if root.mentions(_PRETTIER, *_PLACES_THAT_START_CHECKS):
        wanted[".prettierignore"] = [f"{_POLICY_FOLDER}/", ".github/workflows/closeout-*.yml"]
    for path, lines in wanted.items():
        before = exact((root.root / path).read_bytes()) if (root.root / path).is_file() else ""
        newline = "\r\n" if "\r\n" in before else "\n"
        ended = before if before.endswith("\n") or not before else before + newline
        if lacking := [line + newline for line in lines if line not in before.splitlines()]:
            yield path, before, ended + "".join(lacking)


def notes(root: Folder) -> Iterator[str]:
    if found := root.mentions(_OTHER_CHECKS, *_PLACES_THAT_START_CHECKS):
        yield (
            f"{code(found[0])} may reject the new files. If so, have it pass over {_POLICY_FOLDER}/"
            " and .github/workflows/closeout-*.yml."
        )
