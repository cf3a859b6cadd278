"""Installing a Python project with uv, Poetry, Pipenv or pip."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from closeout.formats.project.loose import table, texts
from closeout.workflows.run.own_files import VENV
from closeout.workflows.setup.init.project import Folder, WorkflowStep

_SETUP_PYTHON = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
_SETUP_UV = "astral-sh/setup-uv@08807647e7069bb48b6ef5acd8ec9567f424441b # v8.1.0"


class _List(NamedTuple):
    """A list of dependencies."""

    kind: str  # `main`, `extra`, `group`, or `file` for a requirements file.
    name: str
    packages: frozenset[str]


class PythonEnvironment(NamedTuple):
    tools: Sequence[WorkflowStep]
    install: str
    launcher: Sequence[str]  # The words that start a program in it.
    venv: str = ".venv"
    activate: str = ""  # Shell text that must come first.


def declared(folder: Folder) -> frozenset[str]:
    """The packages in any of the project's lists of dependencies."""
    return frozenset(package for one in _lists(folder) for package in one.packages)


def environment(folder: Folder, packages: Sequence[str]) -> PythonEnvironment:
    """An environment with the project and those packages."""
    # Prefer the main dependencies, then a test list, then a dev list, to install as little as possible.
    lists = sorted(
        _lists(folder), key=lambda one: (one.kind != "main", "test" not in one.name, "dev" not in one.name)
    )
    holders = {name: next((one for one in lists if name in one.packages), None) for name in packages}
    needed = list(dict.fromkeys(filter(None, holders.values())))
    return _manager(folder, needed, [name for name, holder in holders.items() if holder is None])


def _lists(folder: Folder) -> Iterator[_List]:
    project, pipfile = folder.toml("pyproject.toml"), folder.toml("Pipfile")
    poetry = table(project, "tool", "poetry")
    main = [
        table(project, "project").get("dependencies"),
        table(project, "tool", "uv").get("dev-dependencies"),
    ]
    main += [poetry.get("dependencies"), poetry.get("dev-dependencies")]
    main += [pipfile.get("packages"), pipfile.get("dev-packages")]
    yield _List("main", "", _packages([line for lines in main for line in texts(lines)]))
    for name, lines in table(project, "project", "optional-dependencies").items():
        yield _List("extra", name, _packages(texts(lines)))
    for name, lines in table(project, "dependency-groups").items():
        yield _List("group", name, _packages(texts(lines)))
    for name, group in table(poetry, "group").items():
        yield _List("group", name, _packages(texts(table(group, "dependencies"))))
    for name in folder.find("*requirements*.txt"):
        if "/" not in name or name.split("/")[0] in ("requirements", "tests", "test"):
            yield _List("file", name, _packages(folder.text(name).splitlines()))


def _packages(requirements: Sequence[str]) -> frozenset[str]:
    found = (re.match(r"\s*(\w[\w.-]*)", line) for line in requirements)
    names = {re.sub(r"[_.-]+", "-", name[1]).lower() for name in found if name}
    # A plugin brings its runner.
    return frozenset(names | {"pytest" for name in names if name.startswith("pytest-")})


def _manager(folder: Folder, needed: Sequence[_List], absent: Sequence[str]) -> PythonEnvironment:
    """`absent` are packages that the project uses and does not declare."""

    def named(kind: str) -> list[str]:
        return [one.name for one in needed if one.kind == kind]

    def flags(**by_kind: str) -> list[str]:
        return [word for one in needed if one.kind in by_kind for word in (by_kind[one.kind], one.name)]

    def then(installer: str) -> str:
        more = [*flags(file="-r"), *absent]
        return f" && {installer} install {shlex.join(more)}" if more else ""

    project = folder.toml("pyproject.toml")
    locked = ["--locked"] if any(above.has("uv.lock") for above in folder.upwards()) else []
    if folder.has("pyproject.toml") and (locked or table(project, "tool", "uv")):
        sync = shlex.join(["uv", "sync", *locked, *flags(extra="--extra", group="--group")])
        return PythonEnvironment([WorkflowStep(_SETUP_UV)], sync + then("uv pip"), ["uv", "run", "--no-sync"])
    python = _setup_python(folder)
    if folder.has("poetry.lock") or table(project, "tool", "poetry"):
        install = shlex.join(["poetry", "install", *flags(extra="--extras", group="--with")])
        return PythonEnvironment(
            [python, WorkflowStep(run="pipx install poetry")],
            install + then("poetry run pip"),
            ["poetry", "run"],
        )
    if folder.has("Pipfile") and not named("extra") + named("group"):
        install = "pipenv sync --dev" if folder.has("Pipfile.lock") else "pipenv install --dev --skip-lock"
        return PythonEnvironment(
            [python, WorkflowStep(run="pipx install pipenv")],
            install + then("pipenv run pip"),
            ["pipenv", "run"],
        )

    files = dict.fromkeys([*filter(folder.has, ["requirements.txt"]), *named("file")])
    words = [word for name in files for word in ("-r", name)] + flags(group="--group") + list(absent)
    # An application's pyproject.toml often describes nothing that can be built.
    in_src = "project" in project and bool(folder.find("src/*.py"))
    if folder.has("setup.py") or "build-system" in project or in_src:
        words += ["-e", f".[{','.join(extras)}]" if (extras := named("extra")) else "."]
    else:
        about = table(project, "project")
        words += texts(about.get("dependencies"))
        words += [line for name in named("extra") for line in texts(about["optional-dependencies"][name])]
    upgrade = " --upgrade-deps" if "--group" in words else ""  # `--group` came with pip 25.1.
    install = f"python3 -m venv{upgrade} {VENV} && {VENV}/bin/pip install {shlex.join(words)}"
    return PythonEnvironment([python], install, [], VENV, f". {VENV}/bin/activate && ")


def _setup_python(folder: Folder) -> WorkflowStep:
    if place := next((above for above in folder.upwards() if above.has(".python-version")), None):
        return WorkflowStep(_SETUP_PYTHON, {"python-version-file": place.at(".python-version")})
    if "requires-python" in table(folder.toml("pyproject.toml"), "project"):
        return WorkflowStep(_SETUP_PYTHON, {"python-version-file": folder.at("pyproject.toml")})
    return WorkflowStep(_SETUP_PYTHON, {"python-version": "3.x"})
