"""The entries of `protect` that no runner knows of: the files that this project's test command names."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from closeout.adapters.os_text import native
from closeout.core.model.errors import Unreadable
from closeout.formats.project.settings_file import values_of
from closeout.workflows.setup.init.adopt.wrappers import reached
from closeout.workflows.setup.init.project import Folder, Keys, Suite

# Options whose value is a file of settings, or code that is loaded before the tests.
_NAMES_SETTINGS = re.compile(
    r"-[cfprs]|--([\w-]*config(-file)?|conf|rcfile|require|import|(experimental-)?loader|preload|setup[\w-]*"
    r"|project|settings|options|opts|file|noxfile|env-file|init-script)"
)
_IMPLIED_ENDINGS = (".js", ".ts", ".rb", "/index.js")  # As in `--require test/env`.
_READS_NO_SETTINGS = ("rm", "cp", "mv", "test", "[", "[[", "grep", "gcc", "cc")
_INTERPRETER = re.compile(r"node|tsx|ts-node|bun|deno|python[\d.]*|ruby|(ba)?sh")
# A program that drives the tests. Any other that an interpreter starts is a test, or the product.
_DRIVER = re.compile(r"(.*/)?(scripts?|tools?|ci|hack|build)/.*|(.*/)?run[^/]*")
_HOLDS_DEPENDENCIES = re.compile(
    r"package\.json|pyproject\.toml|setup\.(cfg|py)|tox\.(ini|toml)|pom\.xml|Cargo\.toml|.*proj|.*\.gradle.*"
    r"|Gemfile.*|.*\.(txt|in|lock|mod|gemfile)"
)


def completed(root: Folder, suite: Suite) -> Suite:
    """The suite with those files, and with versions excepted wherever a protected text holds one."""
    entries = [*suite.protect, *_named_files(replace(root, path=suite.folder), suite.run)]
    return replace(suite, protect=[_sparing_versions(root, entry) for entry in entries])


def _named_files(folder: Folder, script: str) -> Iterator[str]:
    for place, words in reached(folder, script):
        if not words or words[0] in _READS_NO_SETTINGS:
            continue
        split = [piece for word in words for piece in (word.split("=", 1) if word[:1] == "-" else [word])]
        named = [value for option, value in pairwise(split) if _NAMES_SETTINGS.fullmatch(option)]
        named += [name + ending for name in named for ending in _IMPLIED_ENDINGS]
        if any(map(_INTERPRETER.fullmatch, words)):
            named += filter(_DRIVER.fullmatch, words)
        for path in (posixpath.normpath(place.at(name)) for name in named):
            is_plain = path in folder.files and re.fullmatch(r"[\w./@+-]+", path)
            if is_plain and not _HOLDS_DEPENDENCIES.fullmatch(posixpath.basename(path)):
                yield path


def _sparing_versions(root: Folder, entry: str | Keys) -> str | Keys:
    keyed = Keys(entry, ()) if isinstance(entry, str) else entry
    path = keyed.path.removeprefix("**/") if keyed.keys else keyed.path
    return keyed._replace(except_versions=True) if _has_versions(root, path, keyed.keys) else entry


def _has_versions(root: Folder, path: str, keys: Sequence[str]) -> bool:
    if root.has(path):
        data = (root.root / native(path)).read_bytes()
        with suppress(Unreadable):
            return values_of(keys, path, data) != values_of(keys, path, data, except_versions=True)
    return False
