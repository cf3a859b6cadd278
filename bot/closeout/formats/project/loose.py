"""Reading other tools' settings, whose shape is theirs to check. Any other shape counts as absent."""

from typing import Any


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping that the path of keys leads to."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(value: object) -> list[str]:
    """The strings in a value: the value itself, a list's items, or a mapping's keys."""
    return list(filter(None, map(text, value if isinstance(value, list | dict) else [value])))
