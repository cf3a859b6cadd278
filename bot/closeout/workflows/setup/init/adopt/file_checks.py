"""A team's rules for every file in the repository, which would reject or hide the files that `init` adds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from closeout.adapters.git.repository import Git
from closeout.adapters.os_text import exact
from closeout.core.model.wording import code
from closeout.formats.project import yaml_edit
from closeout.workflows.setup.init import headers
from closeout.workflows.setup.init.adopt.adoption import Adoption
from closeout.workflows.setup.init.headers import PLACES_THAT_START_CHECKS
from closeout.workflows.setup.init.project import Folder

_OUR_WORKFLOWS = ".github/workflows/closeout-*.yml"
_CHECK_MANIFEST = r"check[-_]manifest"
# Prettier as a hook or an action, or started on the whole tree or on YAML files. oxfmt obeys its list too.
_PRETTIER = (
    r"id: prettier\b|prettier[-_]action|\boxfmt\b|\bvp (check|fmt)\b|super-linter|mega-?linter"
    r"""|\bprettier [^\n&|]*((?<= )\./?(?=["\s]|$)|\*\*/\*(?![.\w])|[.{,](ya?ml|md)\b)"""
)
# These have no list of exceptions to which a line can simply be added.
_OTHER_CHECKS = r"check-sdist|eslint-plugin-yml|@antfu/eslint-config"
_LONGEST_LINE = 80  # yamllint's default.


def with_exceptions(adoption: Adoption, root: Folder, git: Git, ours: Sequence[str]) -> Adoption:
    """The adoption with the edits to those rules. `ours` are the paths of the files that it may add."""
    before, edited = dict(adoption.before), dict(adoption.edited)
    if headers.has_yamllint(root):
        edited = {path: _excusing_long_lines(before[path], text) for path, text in edited.items()}
    folders = [str(PurePosixPath(path).parent) for path in ours if not path.startswith(".github/")]
    wanted, added = {}, []
    if root.mentions(_PRETTIER, *PLACES_THAT_START_CHECKS):
        wanted[".prettierignore"] = [*(f"{folder}/" for folder in folders), _OUR_WORKFLOWS]
    if root.mentions(_CHECK_MANIFEST, *PLACES_THAT_START_CHECKS):
        # check-manifest obeys this file whichever tool builds the package.
        added = [path for path in (*wanted, "MANIFEST.in") if not root.has(path)]
        wanted["MANIFEST.in"] = [*(f"prune {one}" for one in folders), *(f"exclude {one}" for one in added)]
    wanted[".gitignore"] = _unignoring(git, [*ours, *(path for path in wanted if not root.has(path))])
    for path, lines in wanted.items():
        old = exact((root.root / path).read_bytes()) if (root.root / path).is_file() else ""
        newline = "\r\n" if "\r\n" in old else "\n"
        ended = old if old.endswith("\n") or not old else old + newline
        # In .gitignore the last line that matches decides, so an earlier copy is of no use.
        known = () if path == ".gitignore" else old.splitlines()
        if lacking := "".join(line + newline for line in lines if line not in known):
            before[path] = old
            edited[path] = ended + lacking if old else headers.headed(root, {path: lacking})[path]
    return replace(adoption, before=before, edited=edited, notes=[*adoption.notes, *_notes(root)])


def _unignoring(git: Git, paths: Sequence[str]) -> list[str]:
    """Git does not look into an ignored folder. So that is opened, and all else in it is ignored again."""
    routes = {path: [f"{one}/" for one in PurePosixPath(path).parents[-2::-1]] for path in paths}
    asked = dict.fromkeys(one for path, folders in routes.items() for one in (*folders, path))
    answer = git.optional("--no-literal-pathspecs", "check-ignore", "--no-index", "--", *asked) or ""
    ignored = [one for one in asked if one in answer.splitlines()]
    return [line for one in ignored for line in (f"!/{one}", *([f"/{one}*"] if one.endswith("/") else []))]


def _excusing_long_lines(before: str, after: str) -> str:
    def excused(line: re.Match[str]) -> str:
        is_ours = len(line[0].rstrip()) > _LONGEST_LINE and line[0] not in before
        return f"{line[1]}# yamllint disable-line rule:line-length{line[2]}" * is_ours + line[0]

    text = re.sub(r"^( *).*?(\r?\n)", excused, after, flags=re.MULTILINE)
    # Inside a script of several lines, the comment would become a part of it.
    return text if yaml_edit.load(text) == yaml_edit.load(after) else after


def _notes(root: Folder) -> Iterator[str]:
    if found := root.mentions(_OTHER_CHECKS, *PLACES_THAT_START_CHECKS):
        yield f"{code(found[0])} may reject the new files. If so, have it pass over them."
