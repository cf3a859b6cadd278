"""Chosen keys of a JSON, TOML or YAML file, such as the `scripts` of a package.json."""

import json
import tomllib
from collections.abc import Iterable, Iterator

from closeout.core.model.errors import Unreadable
from closeout.formats.text import decode
from closeout.formats.yaml_tree import YamlError, parse_yaml


def values_of(keys: Iterable[str], path: str, data: bytes | None) -> str:
    """Text that is equal for two files only if those keys' values are. A file that is absent has none."""
    try:
        settings = {} if data is None else _parse(path, decode(data, path))
        # `repr` tells `1` from `true`, and keeps the order of keys, which decides some tools' behaviour.
        return repr([found for key in keys for found in _find(settings, key, ())])
    except (ValueError, RecursionError, YamlError) as error:
        raise Unreadable(f"{path} cannot be parsed: {error}") from None


def _parse(path: str, text: str) -> object:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    if path.endswith((".yaml", ".yml")):
        root = parse_yaml(text)
        settings = root.plain() if root else {}
    else:
        settings = json.loads(text)
    if not isinstance(settings, dict):
        raise ValueError("it has no keys")
    return settings


def _find(value: object, key: str, parents: tuple[str, ...]) -> Iterator[object]:
    """`tool.pytest` is a key inside a key, or one key with a dot in its name."""
    for name, child in value.items() if isinstance(value, dict) else ():
        if name == key:
            yield parents, name, child
        elif key.startswith(f"{name}."):
            yield from _find(child, key.removeprefix(f"{name}."), (*parents, name))
