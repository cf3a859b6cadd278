"""Chosen keys of a settings file, such as the `scripts` of a package.json."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from closeout.core.model.errors import Unreadable
from closeout.formats.text import decode
from closeout.formats.yaml_tree import YamlError, parse_yaml

_XML = (".xml", ".csproj", ".fsproj", ".vbproj", ".props", ".targets")
_ANY_DEPTH = "**."
# A pull request chooses these files' content, and Python's parsers take quadratic time past these limits.
MAX_KEY_PARTS = 100
MAX_INI_LINES = 10_000
_TOML_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_TOML_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_TOML_KEY_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


class _IniParser(configparser.ConfigParser):
    # The standard pattern reads the same lines, in quadratic time if one has a long run of spaces.
    OPTCRE = re.compile(r"(?P<option>[^=:]*+)(?P<vi>[=:])\s*+(?P<value>.*)$")


def values_of(keys: Iterable[str], path: str, data: bytes | None) -> str:
    """Text that is equal for two files only if those keys' values are. A file that is absent has none."""
    try:
        settings = {} if data is None else _parse(path, decode(data, path))
        # `repr` tells `1` from `true`, and keeps the order of keys, which decides some tools' behaviour.
        return repr([found for key in keys for found in _find(settings, key, ())])
    except (ValueError, RecursionError, YamlError, configparser.Error, ElementTree.ParseError) as error:
        raise Unreadable(f"{path} cannot be parsed: {error}") from None


def _parse(path: str, text: str) -> object:
    if path.endswith(".toml"):
        if _DEEP_TOML_KEY.search(text):
            raise ValueError(f"a key has more parts than the limit of {MAX_KEY_PARTS}")
        return tomllib.loads(text)
    if path.endswith((".ini", ".cfg")):
        return _ini(text)
    if path.endswith(_XML):
        if "<!ENTITY" in text:
            raise ValueError("it declares an entity")
        return dict([_element(ElementTree.fromstring(text))])
    if path.endswith((".yaml", ".yml")):
        root = parse_yaml(text)
        settings = root.plain() if root else {}
    else:
        settings = json.loads(text)
    if not isinstance(settings, dict):
        raise ValueError("it has no keys")
    return settings


def _ini(text: str) -> dict[str, dict[str, str]]:
    too_long = ValueError(
        f"with `[DEFAULT]` in each section, it is past the limit of {MAX_INI_LINES:,} lines"
    )
    if text.count("\n") > MAX_INI_LINES:
        raise too_long
    parser = _IniParser(interpolation=None)
    parser.read_string(text)
    if len(parser.defaults()) * len(parser.sections()) > MAX_INI_LINES:
        raise too_long
    return {name: dict(parser[name]) for name in parser.sections()}


def _element(element: ElementTree.Element) -> tuple[str, list[object]]:
    """Its key and its content. A Maven plugin goes by its `artifactId`, so that a key can single it out."""
    name = element.tag.rpartition("}")[2]
    if name == "plugin":
        name = element.findtext("{*}artifactId", name).strip()
    return name, [element.attrib, (element.text or "").strip(), *(dict([_element(one)]) for one in element)]


def _find(value: object, key: str, parents: tuple[str, ...]) -> Iterator[object]:
    """`tool.pytest` is a key inside a key, or one key with a dot in its name. A list is looked through."""
    if isinstance(value, list):
        for child in value:
            yield from _find(child, key, parents)
    here = key.removeprefix(_ANY_DEPTH)
    for name, child in value.items() if isinstance(value, dict) else ():
        if name == here:
            yield parents, name, child
            continue
        if here.startswith(f"{name}."):
            yield from _find(child, here.removeprefix(f"{name}."), (*parents, name))
        if here != key:
            yield from _find(child, key, (*parents, name))
