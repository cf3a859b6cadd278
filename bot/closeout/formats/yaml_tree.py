"""YAML as a bounded tree that remembers its lines. Every scalar stays the text that was typed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import yaml

MAX_DEPTH = 32
_TOO_DEEP = f"nesting is deeper than the limit of {MAX_DEPTH} levels"
# A value weighs its characters plus a constant, so that neither long nor many values can blow up.
_MAX_WEIGHT = 1_000_000
_NODE_WEIGHT = 20
# Only the parser is used. It does not recurse, so libyaml's is safe on any input.
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class YamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node]"
    line: int
    """Of its key, if it has one."""
    weight: int
    height: int = 0

    def plain(self) -> object:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        return self.value if isinstance(self.value, str) else [child.plain() for child in self.value]

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def line_of(self, steps: Iterable[str | int]) -> int:
        """The line of the value at a path, or of its nearest ancestor that exists."""
        node = self
        for step in steps:
            if isinstance(node.value, dict) and isinstance(step, str):
                node = node.value.get(step, node)
            elif isinstance(node.value, list) and isinstance(step, int):
                node = node.value[step]
        return node.line


def parse_yaml(text: str) -> Node | None:
    """The file's one document, or None if it has none."""
    try:
        return _Builder(yaml.parse(text, _Loader)).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise YamlError(line, f"not valid YAML: control character U+{error.character:04X}") from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    lines = text.rstrip("\n").split("\n")
    mark = error.problem_mark
    # An unclosed quote or bracket is noticed at the end of the file, far from its cause.
    if mark is None or mark.line >= len(lines):
        mark = error.context_mark or mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    line, context = lines[index], error.context or ""
    message = f"not valid YAML: {error.problem} {context}".strip()
    if "nesting depth" in message:  # libyaml looks ahead, and may meet its own limit before we meet ours.
        message = _TOO_DEEP
    elif line.startswith("```"):
        message += "; remove the Markdown fence"
    elif line.lstrip(" ").startswith("\t"):
        message += "; indent with spaces, not tabs"
    elif pasted := [number for number, earlier in enumerate(lines[: index + 1], 1) if "\xa0" in earlier]:
        message += f"; line {pasted[-1]} has a no-break space"
    elif "alias" in context or "next token" in context or "mapping values" in message:
        message += "; check the indentation, and quote text that starts with `*` or `@` or contains `: `"
    return YamlError(index + 1, message)


class _Builder:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str | None, Node] = {}
        self._weight = 0

    def document(self) -> Node | None:
        root = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            node = self._node(event, 0)
            if node.value == "":
                continue
            if root is not None:
                raise YamlError(node.line, "a second YAML document starts here; remove the `---` above it")
            root = node
        return root

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(
                    line, f"no anchor `&{event.anchor}` ends before here; if this is text, quote it"
                )
            node = self._anchors[event.anchor]._replace(line=line)
            self._spend(node.weight, depth + node.height, line)
            return node
        # Refuse YAML tags. Ignoring the `!` in `run: ! grep secret` would invert the command.
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise YamlError(line, "YAML reads a leading `!` as a tag; if this is text, quote it")
        if isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value:
                raise YamlError(line, "text cannot contain a NUL character")
            node = Node(event.value, line, _NODE_WEIGHT + len(event.value))
            self._spend(node.weight, depth, line)
        else:
            node = self._collection(isinstance(event, yaml.MappingStartEvent), line, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, is_mapping: bool, line: int, depth: int) -> Node:
        before = self._weight
        self._spend(_NODE_WEIGHT, depth, line)
        children = []
        while isinstance(event := next(self._events), yaml.NodeEvent):
            children.append(self._node(event, depth))
        height = 1 + max((child.height for child in children), default=0)
        return Node(_mapping(children) if is_mapping else children, line, self._weight - before, height)

    def _spend(self, weight: int, depth: int, line: int) -> None:
        self._weight += weight
        if depth > MAX_DEPTH:
            raise YamlError(line, _TOO_DEEP)
        if self._weight > _MAX_WEIGHT:
            raise YamlError(line, "with its aliases expanded, the file is past the limit of 1 MB")


def _mapping(children: list[Node]) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise YamlError(key.line, "a key must be text; quote a value that starts with `{` or `[`")
        if first := entries.get(key.value):
            raise YamlError(key.line, f"duplicate key `{key.value}`, first used on line {first.line}")
        entries[key.value] = value._replace(line=key.line)
    if merged := entries.pop("<<", None):
        for source in merged.value if isinstance(merged.value, list) else [merged]:
            if not isinstance(source.value, dict):
                raise YamlError(merged.line, "`<<` merges only mappings, such as `<<: *defaults`")
            for name, value in source.value.items():
                entries.setdefault(name, value)
    return entries
