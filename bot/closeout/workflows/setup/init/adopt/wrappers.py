"""What a make target, a package script or a script file goes on to run."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from closeout.core.model.policy_values import is_pattern
from closeout.formats.project import shell
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.project import Folder, Keys

# Programs that run a named task, and the files that define it.
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile", "*.mk"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "invoke": ("tasks.py",),
    "mage": ("magefile.go",),
    "turbo": ("turbo.json",),
    "nx": ("nx.json",),
    "deno": ("deno.jsonc",),
}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p", "nr")
_NO_DEPENDENCIES = ("!**.dependencies", "!**.extra-dependencies")
# Those whose tasks share a file with versions and dependencies.
_TASK_KEYS = {
    **{name: [("package.json", "scripts")] for name in (*_PACKAGE_MANAGERS, "turbo", "nx", "lerna")},
    **{name: [("pyproject.toml", f"tool.{name}.scripts")] for name in ("pdm", "rye")},
    "poe": [("pyproject.toml", "tool.poe")],
    "hatch": [
        *(("pyproject.toml", key) for key in ("tool.hatch.envs", *_NO_DEPENDENCIES)),
        *(("hatch.toml", key) for key in ("envs", *_NO_DEPENDENCIES)),
    ],
    "mise": [(name, key) for name in ("mise.toml", ".mise.toml") for key in ("tasks", "env")],
    "pixi": [("pixi.toml", "**.tasks"), ("pyproject.toml", "tool.pixi.**.tasks")],
    "deno": [("deno.json", key) for key in ("tasks", "test", "exclude", "compilerOptions")],
    "composer": [("composer.json", "scripts")],
}
_WITH_TEST_TASKS = {*_TASK_FILES, *_TASK_KEYS, "mix", "swift", "sbt", "bazel"}
_WITH_TEST_TASKS |= {"cabal", "stack", "meson", "dart", "flutter", "lein", "rails", "manage.py", "zig", "vp"}
_WITH_TEST_TASKS |= {"richgo", "cross", "wasm-pack", "xtask", "forge", "flit", "artisan"}
_LAUNCHERS = {"env", "time", "exec", "sudo", "xvfb-run", "npx", "uvx", "corepack", "python", "python3"}
_LAUNCHERS |= {
    "bundle",
    "uv",
    "poetry",
    "pipenv",
    "run",
    "coverage",
    "bash",
    "sh",
    "cross-env",
    "source",
    ".",
}
_LAUNCHERS |= {"nyc", "c8", "ruby", "jruby"}
# A launcher's options that take the next word as their value.
_WITH_A_VALUE = {"--python", "-p", "--with", "--group", "--extra", "--package", "--from"}
_PYPROJECT_TASKS = {"poe": "tasks", "pdm": "scripts", "rye": "scripts"}
_TEST_TASK = re.compile(r"(\w+[:_-])?(tests?|spec)([:_-].*)?")
_NO_TEST_TASK = re.compile(r"lint|type|format|fmt|build|install|dep|setup|prepare|clean|size|docs|bench")
_XTASK = re.compile(r"cargo (?:xtask|run (?:-p|--package) xtask(?: --)?) (\S+).*")
_MAKE_VARIABLE = re.compile(r"^(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*(.*)$", re.MULTILINE)
_MAKE_RULE = re.compile(r"^@?([^\s#:=][^\n#:=]*):(?!=)([^\n#]*).*\n((?:(?:[ \t#].*)?\n)*)", re.MULTILINE)
_DEEPEST = 4
_LARGEST_EXPANSION = 100_000


class Wrapped(NamedTuple):
    name: str  # The program, such as `make`.
    folder: Folder
    script: str  # What it runs, as far as that can be read.
    protect: Sequence[str | Keys]
    is_named_test: bool  # The task's name says that it runs tests.


def unwrap(folder: Folder, words: Sequence[str]) -> Wrapped | None:
    starts = (
        n
        for n, (previous, word) in enumerate(pairwise(["", *words]))
        if word not in _LAUNCHERS and previous not in _WITH_A_VALUE and not re.match(r"-|\w+=", word)
    )
    if (start := next(starts, None)) is None:
        return None
    program, *arguments = words[start:]
    name = posixpath.basename(program).replace("gmake", "make")
    if xtask := _XTASK.fullmatch(" ".join([name, *arguments])):
        runs_cargo = folder.mentions(r"cargo test\b", "xtask/*.rs")
        is_test = xtask[1] == "test" or (xtask[1] == "ci" and bool(runs_cargo))
        return Wrapped("xtask", folder, "", [folder.at("xtask/src/"), folder.at(".cargo/")], is_test)
    if name not in _WITH_TEST_TASKS:
        return _script_file(folder, program)
    if moved := re.search(r"(?:^| )(?:-C ?|--(?:directory|prefix|cwd|dir)[ =])(\S+)", " ".join(arguments)):
        folder = inside(folder, moved[1]) or folder
        arguments = " ".join(arguments).replace(moved[0], " ").split()
    tasks = [word for word in arguments if not word.startswith("-") and "=" not in word]
    script = ""
    if name in _PACKAGE_MANAGERS:
        script = _package_scripts(folder, name, tasks)
    elif name in ("make", "just"):
        script = _recipes(folder, name, tasks)
    elif name in _PYPROJECT_TASKS:
        defined = table(folder.toml("pyproject.toml"), "tool", name, _PYPROJECT_TASKS[name])
        script = _pyproject_task(defined, next((task for task in tasks if task != "run"), ""))
    installs = not {"install", "ci", "i", "add"}.isdisjoint(tasks[:1]) and name in _PACKAGE_MANAGERS
    is_test = any(_TEST_TASK.fullmatch(task) and not _NO_TEST_TASK.search(task) for task in tasks)
    is_test = (is_test and not installs) or (name == "rake" and tasks in ([], ["default"]))
    protect: list[str | Keys] = [*map(folder.at, _TASK_FILES.get(name, ()))]
    protect += [Keys(folder.at(path), (key,)) for path, key in _TASK_KEYS.get(name, ())]
    return Wrapped(name, folder, script, protect, is_test)


def reached(folder: Folder, script: str, depth: int = 0) -> Iterator[tuple[Folder, list[str]]]:
    """The words of each command that the script runs, also through tasks and script files, and where."""
    for command in shell.commands(script):
        yield folder, command.words
        if depth < _DEEPEST and (wrapped := unwrap(folder, command.words)):
            yield from reached(wrapped.folder, wrapped.script, depth + 1)


def inside(folder: Folder, path: str) -> Folder | None:
    """The folder at that path, unless a policy cannot name it or it has a variable in its name."""
    joined = posixpath.normpath(posixpath.join(folder.path, path))
    is_usable = joined == "." or is_pattern(joined)
    return replace(folder, path=joined) if is_usable and not re.search(r"[$~*]", path) else None


def _script_file(folder: Folder, program: str) -> Wrapped | None:
    root, path = replace(folder, path="."), posixpath.normpath(folder.at(program))
    if not root.has(path):
        return None
    content = (root.root / path).read_text(errors="replace")
    is_shell = path.endswith(("sh", ".bash")) or re.match(r"#!.*sh\b", content)
    is_test = re.fullmatch(r"(run[_-]?)?tests?(\.\w+)?", posixpath.basename(path)) is not None
    return Wrapped("tests", folder, content if is_shell else "", [path], is_test)


def _package_scripts(folder: Folder, manager: str, tasks: Sequence[str]) -> str:
    scripts = table(folder.json("package.json"), "scripts")
    if manager.startswith(("run-", "npm-run")):
        names = [name for name in scripts if any(fnmatchcase(name, task) for task in tasks)]
    elif tasks[:1] in (["run"], ["run-script"]):
        names = list(tasks[1:2])
    elif manager == "npm":
        names = ["test"] if tasks[:1] in (["test"], ["t"], ["it"], ["cit"], ["install-test"]) else []
    else:
        names = list(tasks[:1])
        if names and names[0] not in scripts:  # It starts an installed program.
            return " ".join(tasks[names == ["exec"] :])
    return "\n".join(text(scripts.get(name)) for name in names)


def _pyproject_task(defined: Mapping[str, object], name: str) -> str:
    """The commands of a task of Poe, PDM or Rye, and of the tasks that it lists."""
    unread, lines = dict(defined), []
    wanted = [unread.pop(name, None)]
    for task in wanted:  # The list grows by each task's steps. No task is read twice, so a cycle ends.
        if isinstance(task, str):
            wanted += [unread.pop(task)] if task in unread else []
            lines.append(task)
        elif isinstance(task, list):
            wanted += task
        elif isinstance(task, dict):
            wanted += [task.get(key) for key in ("cmd", "shell", "ref", "sequence", "composite", "chain")]
    return "\n".join(lines)


def _recipes(folder: Folder, program: str, targets: Sequence[str]) -> str:
    """The recipes of those targets and of all that they need, with plain variables filled in."""
    source = folder.text(folder.first(*_TASK_FILES[program]) or "").replace("\\\n", " ") + "\n"
    variables = {"MAKE": "make"} | dict(reversed(_MAKE_VARIABLE.findall(source)))
    for _ in range(3):
        if len(source) < _LARGEST_EXPANSION:
            source = re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], "")[:200], source)
    source = re.sub(r"(?m)^(ifn?eq|ifn?def|else|endif)\b.*", "", source)
    rules = [rule for rule in _MAKE_RULE.findall(source) if not rule[0].startswith(".")]
    wanted, lines = list(targets) or [names.split()[0] for names, _, _ in rules[:1]], []
    for target in wanted:  # The list grows by what each target needs.
        for names, needs, recipe in rules:
            if target in names.split():
                wanted += [one for one in needs.split() if one not in wanted]
                lines += [line.lstrip(" \t@+-") for line in recipe.splitlines()]
    return "\n".join(lines).replace("$$", "$")
