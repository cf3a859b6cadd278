"""Whether a step's command would work in a fresh checkout, where kept tests run without the job's steps."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from closeout.formats.github.workflows import steps
from closeout.formats.project import shell
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt.command import filled, script_of
from closeout.workflows.setup.init.adopt.steps import Step
from closeout.workflows.setup.init.adopt.wrappers import inside, unwrap
from closeout.workflows.setup.init.project import Folder

# Commands that leave something in the work tree, or tie an environment to it. `node_modules` and editable
# installs are not among them, since a fresh checkout is given those.
_PREPARES = re.compile(
    r"pip\S* install(?!.* (-e|--editable)\b).* (\.(\[|/| |$)|\S+\.whl)"
    r"|setup\.py (install|build)|maturin|flit install"
    r"|(poetry|pdm|pipenv|bundle|composer) (install|sync)|uv sync.* --(all-|extra|group|only)"
    r"|\bvenv\b|virtualenv"
    r"|^(npm|pnpm|yarn|bun|npx|turbo|nx|lerna) .*\b(build|compile|bundle|generate|codegen|prepare|tsc)\b"
    r"|^(tsc|cmake|cp|ln|mv|tar|unzip|protoc|\./configure)\b|go generate|rake compile|^> "
)
_RELIES_ON_EARLIER_STEPS = re.compile(
    r"--no-(build|restore|sync)\b|\bvenv/|github\.workspace|GITHUB_WORKSPACE"
)
_WRITTEN_FILE = re.compile(r"(?<=\s)>>? *([A-Za-z_.][\w./-]*)")  # A redirection into the work tree.
_BUILDS_FOR_ITSELF = ("tox", "nox")
_DEEPEST = 3


def lacking(step: Step) -> str | None:
    """The first thing that the job does for the tests, and that a fresh checkout would be without."""
    script, leg = script_of(step.keys), (step.legs or step.job.legs)[0]
    if found := _RELIES_ON_EARLIER_STEPS.search(script):
        return found[0]
    if step.tests[0].suite.runner in _BUILDS_FOR_ITSELF:
        return None
    earlier = steps(step.job.keys)[step.checkout or 0 : step.index]
    lines = (
        line
        for keys in earlier
        for line in (
            *_of_action(step.root, keys),
            *_lines(step.folder(keys, leg), filled(script_of(keys), leg)),
        )
    )
    return next(filter(_PREPARES.search, lines), None)


def _of_action(root: Folder, keys: Mapping[str, Any]) -> Iterator[str]:
    if table(keys, "with").get("bundler-cache"):
        yield "bundle install"
    if (uses := text(keys.get("uses"))).startswith("./") and (folder := inside(root, uses)):
        source = folder.text(folder.first("action.yml", "action.yaml") or "")
        yield from (re.sub(r"^[\s-]*(run: )?", "", line) for line in source.splitlines())


def _lines(folder: Folder, script: str, depth: int = 0) -> Iterator[str]:
    yield from (f"> {path}" for path in _WRITTEN_FILE.findall(script))
    for command in shell.commands(script):
        yield " ".join(command.words)
        if depth < _DEEPEST and (wrapped := unwrap(folder, command.words)):
            yield from _lines(wrapped.folder, wrapped.script, depth + 1)
