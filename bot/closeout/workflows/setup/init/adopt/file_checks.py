"""A team's rules for every file in the repository, which would reject or hide the files that `init` adds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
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
_PERMISSION = re.compile(r" +([a-z-]+): (?:read|write)(?=\r?$)")
_OUR_REASONS = {
    "contents": "the code and the policy",
    "issues": "Closeout reads linked issues",
    "pull-requests": "Closeout reads the pull request",
    "id-token": "Closeout reports to its App",
}


def with_exceptions(adoption: Adoption, root: Folder, git: Git, ours: Sequence[str]) -> Adoption:
    """The adoption with the edits to those rules. `ours` are the paths of the files that it may add."""
    before, edited = dict(adoption.before), dict(adoption.edited)
    if root.find("*zizmor.y*ml") or root.mentions(r"zizmor", *PLACES_THAT_START_CHECKS):
        edited = {path: _explaining_permissions(before[path], text) for path, text in edited.items()}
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


def _explaining_permissions(before: str, after: str) -> str:
    """zizmor's stricter personas reject a permission that has no comment."""

    def explained(found: re.Match[str]) -> str:
        is_ours = found[1] in _OUR_REASONS and (found[0].endswith("read") or found[1] == "id-token")
        return f"{found[0]} # {_OUR_REASONS[found[1]] if is_ours else 'the job had this already'}"

    lines = after.split("\n")
    for change, _, _, start, end in SequenceMatcher(None, before.split("\n"), lines, False).get_opcodes():
        if change != "equal":
            lines[start:end] = [_PERMISSION.sub(explained, line) for line in lines[start:end]]
    return _if_same_data("\n".join(lines), after)


def _if_same_data(commented: str, text: str) -> str:
    """Inside a script of several lines, a comment would become a part of it."""
    return commented if yaml_edit.load(commented) == yaml_edit.load(text) else text


def _excusing_long_lines(before: str, after: str) -> str:
    def excused(line: re.Match[str]) -> str:
        is_ours = len(line[0].rstrip()) > _LONGEST_LINE and line[0] not in before
        return f"{line[1]}# yamllint disable-line rule:line-length{line[2]}" * is_ours + line[0]

    return _if_same_data(re.sub(r"^( *).*?(\r?\n)", excused, after, flags=re.MULTILINE), after)


def _notes(root: Folder) -> Iterator[str]:
    if found := root.mentions(_OTHER_CHECKS, *PLACES_THAT_START_CHECKS):
        yield f"{code(found[0])} may reject the new files. If so, have it pass over them."
