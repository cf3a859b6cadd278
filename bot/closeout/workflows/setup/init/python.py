"""pytest and behave, under uv, Poetry, Pipenv or pip."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from closeout.formats.loose import table, texts
from closeout.workflows.setup.init.project import Folder, Install, Suite, Tool

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini")
_SETUP_PYTHON = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
_SETUP_UV = "astral-sh/setup-uv@08807647e7069bb48b6ef5acd8ec9567f424441b # v8.1.0"
_VENV = ".closeout-venv"  # Separate, so that a local run installs nothing into the user's Python.

# Protected even if absent, since a pull request could add one that deselects a test.
_PYTEST_SETTINGS = (
    *("**/conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "setup.cfg", "tox.ini"),
    *("pytest.py", "pytest/__init__.py"),  # `python -m pytest` would start these.
)


class _List(NamedTuple):
    """A list of dependencies."""

    kind: str  # `main`, `extra`, `group`, or `file` for a requirements file.
    name: str
    packages: frozenset[str]


class _PythonManager(NamedTuple):
    tools: Sequence[Tool]
    install: str
    prefix: str  # Puts a command in the environment.
    venv: str = ".venv"


def suites(folder: Folder) -> Iterator[Suite]:
    lists = list(_lists(folder))
    declared = {package for one in lists for package in one.packages}
    used = {
        "pytest": "pytest" in declared or _has_pytest_files(folder),
        "behave": "behave" in declared or bool(folder.find("features/steps/*.py")),
    }
    runners = [name for name in used if used[name]]
    if not runners:
        return
    wanted = [name for name in (*runners, "closeout-bot") if name in declared]
    # Prefer the main dependencies, then a test list, then a dev list, to install as little as possible.
    lists.sort(key=lambda one: (one.kind != "main", "test" not in one.name, "dev" not in one.name))
    needed = list(dict.fromkeys(next(one for one in lists if name in one.packages) for name in wanted))
    manager = _manager(folder, needed, [name for name in runners if name not in declared])

    common = Suite(
        runner="",
        folder=folder.path,
        run="",
        tools=manager.tools,
        setup=[Install("install-python", folder.path, manager.install)],
        ignore=[folder.at(f"{manager.venv}/")],
    )
    python = f"{manager.prefix} python -m"
    if used["pytest"]:
        yield _pytest(folder, common, python)
    if used["behave"]:
        yield _behave(folder, common, python, has_formatter="closeout-bot" in declared)


def _pytest(folder: Folder, common: Suite, python: str) -> Suite:
    return replace(
        common,
        runner="pytest",
        run=f"{python} pytest --junitxml=closeout-pytest.xml",
        file_command=f"{python} pytest {{files}}",
        reports={"junit": folder.at("closeout-pytest.xml")},
        protect=[folder.at(name) for name in _PYTEST_SETTINGS],
        ignore=[*common.ignore, *map(folder.at, (".hypothesis/", "htmlcov/", "coverage.xml"))],
    )


def _behave(folder: Folder, common: Suite, python: str, has_formatter: bool) -> Suite:
    settings = ["behave.ini", ".behaverc", "features/environment.py"]
    suite = replace(common, runner="behave", profile="integration", protect=[*map(folder.at, settings)])
    if has_formatter:
        run = f"{python} behave -f closeout.behave:Messages -o closeout-behave.ndjson -f progress"
        return replace(suite, run=run, reports={"cucumber": folder.at("closeout-behave.ndjson")})
    return replace(
        suite,
        run=f"{python} behave --junit --junit-directory closeout-behave",
        reports={"junit": folder.at("closeout-behave/*.xml")},
        advice="To prove an issue's scenarios, depend on closeout-bot, run with "
        "`-f closeout.behave:Messages -o FILE`, and list FILE under `reports.cucumber`.",
    )


def _has_pytest_files(folder: Folder) -> bool:
    configured = folder.has("pytest.ini") or "pytest" in table(folder.toml("pyproject.toml"), "tool")
    tests = folder.find("test_*.py", "tests/*test_*.py", "test/*test_*.py", "tests/*_test.py", "conftest.py")
    return configured or "[tool:pytest]" in folder.text("setup.cfg") or bool(tests)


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


def _manager(folder: Folder, needed: Sequence[_List], absent: Sequence[str]) -> _PythonManager:
    """`absent` are runners that the project uses and does not declare."""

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
        return _PythonManager([Tool(_SETUP_UV)], sync + then("uv pip"), "uv run --no-sync")
    python = _setup_python(folder)
    if folder.has("poetry.lock") or table(project, "tool", "poetry"):
        install = shlex.join(["poetry", "install", *flags(extra="--extras", group="--with")])
        return _PythonManager(
            [python, Tool(run="pipx install poetry")], install + then("poetry run pip"), "poetry run"
        )
    if folder.has("Pipfile") and not named("extra") + named("group"):
        install = "pipenv sync --dev" if folder.has("Pipfile.lock") else "pipenv install --dev --skip-lock"
        return _PythonManager(
            [python, Tool(run="pipx install pipenv")], install + then("pipenv run pip"), "pipenv run"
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
    install = f"python3 -m venv{upgrade} {_VENV} && {_VENV}/bin/pip install {shlex.join(words)}"
    return _PythonManager([python], install, f". {_VENV}/bin/activate &&", _VENV)


def _setup_python(folder: Folder) -> Tool:
    if place := next((above for above in folder.upwards() if above.has(".python-version")), None):
        return Tool(_SETUP_PYTHON, {"python-version-file": place.at(".python-version")})
    if "requires-python" in table(folder.toml("pyproject.toml"), "project"):
        return Tool(_SETUP_PYTHON, {"python-version-file": folder.at("pyproject.toml")})
    return Tool(_SETUP_PYTHON, {"python-version": "3.x"})
