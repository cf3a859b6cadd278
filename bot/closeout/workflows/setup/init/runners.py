"""Finds a repository's test suites."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from closeout.workflows.setup.init import node, python
from closeout.workflows.setup.init.project import Folder, Suite, Tool

LOOKED_FOR = (
    "pytest: in pyproject.toml, a requirements file or Pipfile; or settings, conftest.py, tests/test_*.py",
    "behave: in the same lists of dependencies; or features/steps/*.py",
    *(f"{runner.name}: {runner.package} in package.json" for runner in node.RUNNERS),
    "go: go.mod, with *_test.go files",
    "cargo: Cargo.toml",
)
_SETUP_GO = "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0"
_DEPTH = 2
_NOT_PROJECTS = frozenset(
    {"docs", "example", "examples", "fixtures", "node_modules", "samples", "templates"}
    | {"test", "testdata", "tests", "third_party", "vendor"}
)


def find_suites(root: Folder) -> list[Suite]:
    return [
        *_outermost(root, python.MANIFESTS, python.suites),
        *_outermost(root, node.MANIFESTS, node.suites),
        # `./...` stops at a module inside another.
        *(suite for folder in _folders(root, ["go.mod"]) for suite in _go(folder)),
        *_outermost(root, ["Cargo.toml"], _cargo),
    ]


def _folders(root: Folder, manifests: Sequence[str]) -> list[Folder]:
    """The root, then the folders near it that hold one of those files."""
    places = {PurePosixPath(path).parent for path in root.files if path.rpartition("/")[2] in manifests}
    return [root] + [
        replace(root, path=str(place))
        for place in sorted(places)
        if 0 < len(place.parts) <= _DEPTH
        # Skip names with characters that are special in a glob or a workflow.
        and re.fullmatch(r"[\w./ @+-]+", str(place))
        and not any(part in _NOT_PROJECTS or part.startswith(".") for part in place.parts)
    ]


def _outermost(
    root: Folder, manifests: Sequence[str], find: Callable[[Folder], Iterator[Suite]]
) -> list[Suite]:
    """A runner's suite in one folder is taken to cover the folders below."""
    suites: list[Suite] = []
    for folder in _folders(root, manifests):
        above = {one.path for one in folder.upwards()}
        covered = {suite.runner for suite in suites if suite.folder in above}
        suites += [suite for suite in find(folder) if suite.runner not in covered]
    return suites


def _go(folder: Folder) -> Iterator[Suite]:
    if folder.has("go.mod") and folder.find("*_test.go"):
        yield Suite(
            runner="go",
            folder=folder.path,
            run="go test ./...",
            advice="For failing names, run it with gotestsum and list its file under `reports.junit`.",
            tools=[Tool(_SETUP_GO, {"go-version-file": folder.at("go.mod")})],
        )


def _cargo(folder: Folder) -> Iterator[Suite]:
    """GitHub's runners have rustup, which obeys rust-toolchain.toml."""
    if folder.has("Cargo.toml"):
        locked = folder.has("Cargo.lock")
        yield Suite(
            runner="cargo",
            folder=folder.path,
            run="cargo test --workspace" + (" --locked" if locked else ""),
            advice="For failing names, run it with nextest and list its file under `reports.junit`.",
            protect=[folder.at(".cargo/")],
            ignore=[folder.at("target/"), *([] if locked else [folder.at("Cargo.lock")])],
        )
