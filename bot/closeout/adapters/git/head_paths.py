"""Redirecting paths and editable installs, so that a separate checkout loads its own code."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from closeout.adapters.git.linked_code import Checkouts
from closeout.adapters.os_text import exact, native

_PREFIX_OF_A_PROGRAM = re.compile(r"""(?<![^\s'"=:])[^\s'"=:/]*+(/[^\s'"=:]*)/bin/""")
_FINDER_MAPPING = re.compile(r"^MAPPING\b.*", re.MULTILINE)
_MAPPED = re.compile(r"""['"]([\w.]+)['"]: ['"](/[^'"]+)['"]""")


def site_packages(root: Path, variables: Mapping[str, str], words: Iterable[str]) -> list[Path]:
    """The package folders of the Python environments that a command is likely to use."""
    prefixes = [
        *(variables.get(name, "") for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")),
        *(prefix for word in words if "/bin/" in word for prefix in _PREFIX_OF_A_PROGRAM.findall(word)),
        *(entry.rstrip("/").rpartition("/")[0] for entry in variables.get("PATH", "").split(os.pathsep)),
        f"{variables.get('HOME', '')}/.local",
    ]
    roots = dict.fromkeys(root / native(prefix) / "lib" for prefix in filter(None, prefixes))
    return [packages for lib in roots for packages in lib.glob("python*/*-packages")]


def editable_installs(environments: Iterable[Path]) -> list[Path]:
    """The import roots of the editable installs in those package folders."""
    found: list[Path] = []
    for packages in environments:
        with suppress(OSError):
            found += [Path(os.path.realpath(path)) for path in _import_roots(packages)]
    return list(dict.fromkeys(found))


def renamed_packages(environments: Iterable[Path]) -> dict[str, Path]:
    """Editable packages whose folder has another name, as with `package-dir`. PYTHONPATH cannot find them."""
    found: dict[str, str] = {}
    for packages in environments:
        with suppress(OSError):
            found.update(_hooked(packages))
    return {
        name: Path(path) for name, path in found.items() if not path.endswith(f"/{name}".replace(".", "/"))
    }


def redirected(
    variables: Mapping[str, str], installs: Iterable[Path], checkouts: Checkouts
) -> dict[str, str]:
    """The variables, with paths to tracked files moved to the separate checkout. A virtualenv stays."""

    def moved(entry: str) -> str:
        twin = checkouts.twin(Path(native(entry))) if entry.startswith("/") else None
        return exact(bytes(twin)) if twin else entry

    result = {name: os.pathsep.join(map(moved, value.split(os.pathsep))) for name, value in variables.items()}
    # Python searches PYTHONPATH before any install.
    shadows = [moved(entry) for entry in map(exact, map(bytes, installs)) if moved(entry) != entry]
    if shadows:
        result["PYTHONPATH"] = os.pathsep.join(filter(None, [result.get("PYTHONPATH"), *shadows]))
    return result


def _import_roots(packages: Path) -> Iterator[Path]:
    for file in packages.glob("*.pth"):
        lines = os.fsdecode(file.read_bytes()).splitlines()
        yield from (Path(line.rstrip()) for line in lines if line.startswith("/"))
    for package, path in _hooked(packages):
        yield Path(path, *[".."] * len(package.split(".")))


def _hooked(packages: Path) -> Iterator[tuple[str, str]]:
    """For a flat layout, setuptools installs an import hook with a table of packages and their paths."""
    for file in packages.glob("__editable__*_finder.py"):
        for table in _FINDER_MAPPING.findall(os.fsdecode(file.read_bytes())):
            yield from _MAPPED.findall(table)
