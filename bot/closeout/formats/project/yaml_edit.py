"""Edits to a YAML file that leave every other character as it was.

ruamel.yaml finds each node's place, and the new text is spliced in there. Dumping the whole document would
change its indentation and line folding. It reads YAML 1.2, as GitHub does.
"""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

YamlPath = Sequence[str | int]
YamlValue = str | float | Sequence["YamlValue"] | Mapping[str, "YamlValue"] | None


class UnsafeEdit(Exception):
    """The edit would change more or less than was meant, as it does through an anchor."""


def load(text: str) -> Any:
    """The document with YAML 1.2's types and no shared values, or None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of a reused anchor, which YAML allows.
            return json.loads(json.dumps(_yaml().load(text), default=str))
    except (YAMLError, ValueError, TypeError):
        return None


class Document:
    """Each edit is made to the text and to the data, and must leave the two equal."""

    def __init__(self, text: str) -> None:
        self._bom, self._text = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._data = load(self._text)
        # New text follows the file's own style, which a linter may enforce.
        nested = re.search(r"^[^\s#].*:\s*\n(?:\s*#.*\n)*\s*?^( +)[^\s#-]", self._text, re.MULTILINE)
        self._indent = len(nested[1]) if nested else 2
        self._list_indent = (
            0 if re.search(r"^( *)[\w-]+:\s*\n\1- ", self._text, re.MULTILINE) else self._indent
        )
        singles, doubles = (len(re.findall(rf"[:,\[-] ?{quote}", self._text)) for quote in "'\"")
        self._quote = "'" if singles > doubles else '"'

    @property
    def text(self) -> str:
        return self._bom + self._text

    def get(self, path: YamlPath) -> Any:
        return reduce(getitem, path, self._data)  # type: ignore[arg-type, unused-ignore]

    def put(self, path: YamlPath, key: str, value: YamlValue, instead_of: str | None = None) -> None:
        """Sets a key of the mapping at `path`. A new key goes last, unless it replaces another."""
        old = instead_of or key
        if old in self.get(path):
            self._save_comments_of_key(path, old)
        mapping = self._node(path)
        text = self._entry(key, value, mapping)
        if old in self.get(path):
            self.get(path).pop(old)
            start, end = self._span(mapping, old)
        elif mapping.flow_style:
            start = end = self._end(mapping.value[-1][1]) if mapping.value else mapping.end_mark.index - 1
            text = f", {text}" if mapping.value else text
        else:
            start = end = self._line_end(self._end(mapping))
            text = self._break(mapping) + text
        self.get(path)[key] = deepcopy(value)
        self._splice(start, end, text)

    def put_before(self, path: YamlPath, key: str, value: YamlValue, before: str) -> None:
        """Adds a key above another, and above that one's comments."""
        mapping = self._node(path)
        start, _ = self._span(mapping, before)
        self.get(path)[key] = deepcopy(value)
        while (
            above := self._text.rfind("\n", 0, self._text.rfind("\n", 0, start)) + 1
        ) and self._text.startswith(" " * _column(mapping) + "#", above):
            start = above + _column(mapping)
        between = ", " if mapping.flow_style else self._break(mapping)
        if not path and self._text.endswith(self._newline * 2, 0, start):  # Its sections stand apart.
            between = self._newline + between
        self._splice(start, start, self._entry(key, value, mapping) + between)

    def remove(self, path: YamlPath, key: str) -> None:
        """Removes a key, if it is there. Its comments stay."""
        if key not in self.get(path):
            return
        self._save_comments_of_key(path, key)
        mapping = self._node(path)
        start, end = self._span(mapping, key)
        line = self._text.rfind("\n", 0, start) + 1
        if not self._text[line:start].strip() and not self._text[end : self._line_end(end)].strip():
            start, end = line - len(self._newline), self._line_end(end)
        else:
            end = len(self._text) - len(self._text[end:].lstrip(", \t\r\n" if mapping.flow_style else None))
        del self.get(path)[key]
        self._splice(start, end, "")

    def repeat(self, path: YamlPath, index: int) -> None:
        """Follows an item of the list at `path` with a copy."""
        items = self._node(path)
        item = items.value[index]
        start, end = item.start_mark.index, self._end(item)
        self.get(path).insert(index, deepcopy(self.get(path)[index]))
        if items.flow_style:
            self._splice(end, end, f", {self._text[start:end]}")
            return
        start, end = self._text.rfind("\n", 0, self._text.rfind("-", 0, start)) + 1, self._line_end(end)
        self._splice(end, end, self._newline + self._text[start:end])

    def replace_item(self, path: YamlPath, index: int, values: Sequence[YamlValue]) -> None:
        """Puts those items in the place of one of the list at `path`."""
        item = self._node([*path, index])
        self._save_comments([item], item.start_mark.index, self._end(item))
        items = self._node(path)
        item = items.value[index]
        dash = self._text.rfind("-", 0, item.start_mark.index)
        if items.flow_style:
            raise UnsafeEdit
        margin = self._newline + self._text[self._text.rfind("\n", 0, dash) + 1 : dash]
        self.get(path)[index : index + 1] = deepcopy(values)
        self._splice(dash, self._end(item), margin.join(self._items(values)))

    def _save_comments_of_key(self, path: YamlPath, key: str) -> None:
        mapping = self._node(path)
        self._save_comments(_pair(mapping, key), *self._span(mapping, key))

    def _save_comments(self, nodes: Sequence[Node], start: int, end: int) -> None:
        """Copies the comments among those nodes to above the first, since that text is about to be cut."""
        at, between = start, []
        for leaf in (leaf for node in nodes for leaf in _leaves(node)):
            if at <= leaf.start_mark.index < end:  # An alias, or an absent value, is placed elsewhere.
                is_block = getattr(leaf, "style", None) in ("|", ">")  # Its first line can have a comment.
                first = leaf.start_mark.index
                between.append(self._text[at : self._line_end(first) if is_block else first])
                at = leaf.end_mark.index
        comments = re.findall(r"(?<=\s)#[^\r\n]*", "\n".join([*between, self._text[at:end]]))
        if comments:
            line = self._text.rfind("\n", 0, start) + 1
            before = self._text[line:start]
            margin = before[: len(before) - len(before.lstrip())]
            self._splice(line, line, "".join(margin + comment + self._newline for comment in comments))

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]
        # At the end of a file with no last newline, an added line gives one to the block scalar above it.
        if _trimmed(load(self._text)) != _trimmed(self._data):
            raise UnsafeEdit

    def _node(self, path: YamlPath) -> Any:
        with warnings.catch_warnings(action="ignore"):
            node = _yaml().compose(self._text)
        for step in path:
            node = node.value[step] if isinstance(step, int) else _pair(node, step)[1]
        return node

    def _span(self, mapping: MappingNode, key: str) -> tuple[int, int]:
        name, value = _pair(mapping, key)
        start = name.start_mark.index
        if isinstance(value, ScalarNode) and value.start_mark.index == value.end_mark.index:  # No value.
            return start, self._text.index(":", name.end_mark.index) + 1
        is_alias = value.start_mark.index < start
        return start, self._line_end(start) if is_alias else self._end(value)

    def _end(self, node: Node) -> int:
        """Where its last character is. A block's own end mark is past the blank lines that follow it."""
        return len(self._text[: max(leaf.end_mark.index for leaf in _leaves(node))].rstrip())

    def _line_end(self, index: int) -> int:
        found = re.compile(r"\r?\n").search(self._text, index)
        return found.start() if found else len(self._text)

    def _break(self, mapping: MappingNode) -> str:
        return self._newline + " " * _column(mapping)

    def _entry(self, key: str, value: YamlValue, mapping: MappingNode) -> str:
        if mapping.flow_style:
            return f"{key}: {self._flow(value)}"
        return self._break(mapping).join(self._lines(key, value))

    def _flow(self, value: YamlValue) -> str:
        if isinstance(value, Mapping):
            return "{" + ", ".join(f"{key}: {self._flow(one)}" for key, one in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._flow, value))}]"
        if self._quote == "'" and isinstance(value, str) and value.isprintable() and "'" not in value:
            return f"'{value}'"
        return json.dumps(value, ensure_ascii=False)

    def _scalar(self, value: YamlValue) -> str:
        is_plain = isinstance(value, str) and value.isprintable() and load(f"a: {value}") == {"a": value}
        return str(value) if is_plain else self._flow(value)

    def _lines(self, key: str, value: YamlValue) -> list[str]:
        head, indent = f"{key}:", self._indent
        if isinstance(value, Mapping) and value:
            below = [line for pair in value.items() for line in self._lines(*pair)]
        elif isinstance(value, list) and value:
            below, indent = self._items(value), self._list_indent
        elif isinstance(value, str) and "\n" in value.strip() and not value[0].isspace():
            head, below = f"{key}: |", value.rstrip("\n").split("\n")
        else:
            return [head if value is None else f"{head} {self._scalar(value)}"]
        return [head, *(line and " " * indent + line for line in below)]

    def _items(self, values: Sequence[YamlValue]) -> list[str]:
        found = []
        for value in values:
            pairs = value.items() if isinstance(value, Mapping) else ()
            first, *rest = [line for pair in pairs for line in self._lines(*pair)] or [self._scalar(value)]
            found += [f"- {first}", *(line and f"  {line}" for line in rest)]
        return found


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _column(mapping: MappingNode) -> int:
    return int((mapping.value[0][0] if mapping.value else mapping).start_mark.column)


def _pair(mapping: Node, key: str) -> tuple[Node, Node]:
    for name, value in mapping.value:
        if name.value == key:
            return name, value
    raise UnsafeEdit  # The key comes from a merge with `<<`.


def _leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        yield node
        return
    for child in node.value:
        for one in child if isinstance(child, tuple) else [child]:
            # An absent value is placed at the next key, past any comments.
            if one.start_mark.index != one.end_mark.index:
                yield from _leaves(one)


def _trimmed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _trimmed(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return value.rstrip("\n") if isinstance(value, str) else value
