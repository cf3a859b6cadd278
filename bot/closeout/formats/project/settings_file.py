"""Chosen keys of a settings file, such as the `scripts` of a package.json."""

import configparser
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

import tomli

from closeout.core.model.errors import Unreadable
from closeout.formats.project import gradle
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


# Three numbers, or any after a package's `==` or `@`, or as the value of a name that ends in "version".
_VERSION = re.compile(
    r"((?<![\w.])v?(?=\d+\.\d+\.\d+(?!\.?\d))|(?<=[\w\]])(?:[=~><]=|@[v^~]?)"
    r"""|(?i:version)_{0,2}["']? {0,20}[:?]?= {0,20}["']?v?)"""
    r"\d++(?:\.\d++)*+(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d+)?(?![\w@])"
)


class _FoundKey(NamedTuple):
    parents: tuple[str, ...]
    name: str
    holder: dict[str, object]


def values_of(keys: Sequence[str], path: str, data: bytes | None, *, except_versions: bool = False) -> str:
    """Text that is equal for two files only if those keys' values are. A file that is absent has none.

    A key that starts with `!` is left out of the others' values. With no keys, the whole text counts.
    """
    text = _values_of(keys, path, data) if keys else "" if data is None else f"text: {decode(data, path)}"
    return _VERSION.sub(r"\g<1>0", text) if except_versions else text


def _values_of(keys: Sequence[str], path: str, data: bytes | None) -> str:
    try:
        settings = {} if data is None else _parse(path, decode(data, path))
        for unwanted in [one for key in keys if key[:1] == "!" for one in _find(settings, key[1:], ())]:
            unwanted.holder.pop(unwanted.name, None)
        found = (one for key in keys if key[:1] != "!" for one in _find(settings, key, ()))
        # `repr` tells `1` from `true`, and keeps the order of keys, which decides some tools' behaviour.
        return repr([(one.parents, one.name, one.holder[one.name]) for one in found])
    except (ValueError, RecursionError, YamlError, configparser.Error, ElementTree.ParseError) as error:
        raise Unreadable(f"{path} cannot be parsed: {error}") from None


def _parse(path: str, text: str) -> object:
    if path.endswith(".toml"):
        if _DEEP_TOML_KEY.search(text):
            raise ValueError(f"a key has more parts than the limit of {MAX_KEY_PARTS}")
        tables = tomli.loads(text)
        match tables:
            case {"tool": {"tox": {"legacy_tox_ini": str(ini)}}}:
                tables["tool"]["tox"]["legacy_tox_ini"] = _parse("tox.ini", ini)
        return tables
    if path.endswith((".ini", ".cfg")):
        return _ini(text)
    if path.endswith((".gradle", ".gradle.kts")):
        return gradle.statements(text)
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


def _find(value: object, key: str, parents: tuple[str, ...]) -> Iterator[_FoundKey]:
    """`tool.pytest` is a key inside a key, or one key with a dot in its name. A list is looked through."""
    if isinstance(value, list):
        for child in value:
            yield from _find(child, key, parents)
    here = key.removeprefix(_ANY_DEPTH)
    if not isinstance(value, dict):
        return
    for name, child in value.items():
        if name == here:
            yield _FoundKey(parents, name, value)
            continue
        if here.startswith(f"{name}."):
            yield from _find(child, here.removeprefix(f"{name}."), (*parents, name))
        if here != key:
            yield from _find(child, key, (*parents, name))
