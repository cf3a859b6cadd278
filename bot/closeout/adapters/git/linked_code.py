"""Links into the work tree, as `npm link` and workspaces make, led to a separate checkout's own code."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from closeout.adapters.os_text import exact, native

_MOST_HOPS = 40  # Linux follows no longer chain of links.


@dataclass(frozen=True)
class Checkouts:
    """The user's work tree, and a separate checkout whose parent folder is ours too."""

    root: Path
    other: Path
    tracked: Collection[str]  # The files of either.

    @cached_property
    def _places(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.tracked}
        folders = (path[: slash.start()] for path in parents for slash in re.finditer("/", f"{path}/"))
        return {".", *self.tracked, *folders}

    def twin(self, path: Path) -> Path | None:
        """The same place in the separate checkout, if the path leads to tracked files of the work tree."""
        real = os.path.realpath(path)
        if not f"{real}/".startswith(f"{str(self.root).rstrip('/')}/"):
            return None
        inside = Path(real).relative_to(self.root)
        return self.other / inside if exact(bytes(inside)) in self._places else None

    def is_in_an_earlier_one(self, path: Path) -> bool:
        """Whether the path is in a separate checkout of this repository that an earlier run had."""
        scratch = self.other.parent
        is_alike = any(
            folder.name == self.other.name
            and folder.parent.parent == scratch.parent
            and folder.parent.name.startswith("closeout-")
            for folder in (path, *path.parents)
        )
        return is_alike and not path.is_relative_to(scratch)


def lend_packages(checkouts: Checkouts) -> None:
    """Gives the separate checkout the work tree's `node_modules`, for a policy that installs none."""
    for manifest in (Path(native(path)) for path in checkouts.tracked if path.endswith("package.json")):
        packages = manifest.parent / "node_modules"
        theirs, ours = checkouts.root / packages, checkouts.other / packages
        is_inside = Path(os.path.realpath(ours.parent)) == ours.parent
        if theirs.is_dir() and is_inside and ours.parent.is_dir() and not os.path.lexists(ours):
            _mirror(checkouts, theirs, ours)


def relink(checkouts: Checkouts) -> None:
    """Makes each link that setup left lead to the separate checkout, not to the work tree."""
    for link in list(_links(checkouts.other)):
        target = Path(os.path.realpath(link))
        if twin := checkouts.twin(target):
            link.unlink()
            link.symlink_to(twin)
        elif not target.is_relative_to(checkouts.other) and _linked(checkouts, target):
            link.unlink()
            _mirror(checkouts, target, link)


def shadowed(checkouts: Checkouts, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables, once a twin comes before each linked package on NODE_PATH and program on PATH."""
    programs = checkouts.other.parent / ".bin"
    for name, shadows in (("NODE_PATH", checkouts.other.parent / "node_modules"), ("PATH", programs)):
        for folder in dict.fromkeys(map(Path, map(os.path.realpath, _folders(variables.get(name, ""))))):
            for entry, twin in _linked(checkouts, folder).items():
                (shadows / entry).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    (shadows / entry).symlink_to(twin)
    first = {"PATH": exact(bytes(programs)) + os.pathsep + variables["PATH"]} if programs.exists() else {}
    return {**variables, **first}


def global_links(variables: Mapping[str, str]) -> Iterator[Path]:
    """Where the packages that `npm link` has registered lead."""
    prefixes = [folder.parent for folder in _folders(variables.get("PATH", ""))]
    for name in ("NPM_CONFIG_PREFIX", "npm_config_prefix"):
        prefixes += _folders(variables.get(name, ""))
    for prefix in dict.fromkeys(prefixes):
        packages = prefix / "lib/node_modules"
        yield from (Path(os.path.realpath(packages / entry)) for entry in _entries(packages))


def _folders(paths: str) -> list[Path]:
    return [Path(native(entry)) for entry in dict.fromkeys(paths.split(os.pathsep)) if entry.startswith("/")]


def _links(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield Path(entry.path)
            elif entry.is_dir() and entry.name != ".git":
                yield from _links(Path(entry.path))


def _entries(folder: Path, only_links: bool = False) -> Iterator[str]:
    """A folder's packages and programs, by their path from it. Caches are left out."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith("@") or name == ".bin":
                yield from (f"{name}/{inner}" for inner in _entries(folder / name, only_links))
            elif not name.startswith(".") and (not only_links or entry.is_symlink()):
                yield name


def _linked(checkouts: Checkouts, folder: Path) -> dict[str, Path]:
    real_folder, inside = cache(os.path.realpath), f"{str(checkouts.root).rstrip('/')}/"

    def leads_inside(path: str) -> bool:
        """Resolves each folder once, since PATH has a thousand links, and they lead to a few folders."""
        for hops in range(_MOST_HOPS):
            parent, _, name = path.rpartition("/")
            try:
                target = os.readlink(path)  # noqa: PTH115
            except OSError:
                return hops > 0 and f"{os.path.normpath(f'{real_folder(parent)}/{name}')}/".startswith(inside)
            path = os.path.join(parent, target).rstrip("/")  # noqa: PTH118
        return False

    links = (entry for entry in _entries(folder, only_links=True) if leads_inside(f"{folder}/{entry}"))
    return {entry: twin for entry in links if (twin := checkouts.twin(folder / entry))}


def _mirror(checkouts: Checkouts, theirs: Path, ours: Path) -> None:
    """A folder of links, so that a tool's caches are written here and not in the work tree."""
    twins = _linked(checkouts, theirs)
    for entry in _entries(theirs):
        (ours / entry).parent.mkdir(parents=True, exist_ok=True)
        (ours / entry).symlink_to(twins.get(entry, theirs / entry))
