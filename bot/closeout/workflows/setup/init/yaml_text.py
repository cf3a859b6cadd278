"""Pieces of YAML text, for the files that `init` writes."""

import math
from collections.abc import Iterable, Sequence
from importlib.resources import files
from textwrap import wrap

import yaml


def entry(**values: str | Sequence[str]) -> list[str]:
    """One entry of a top-level list. Empty values are left out."""
    lines = []
    for key, value in values.items():
        if value and isinstance(value, str):
            lines.append(f"    {key}: {_text(value, 6)}")
        elif value:
            lines += [f"    {key}:", *(f"      - {_text(one, 8)}" for one in value)]
    return [f"  - {lines[0].lstrip()}", *lines[1:]]


def _text(text: str, indent: int) -> str:
    """A script of several lines as a literal block, and any other text on one line."""
    lines = text.split("\n")
    if len(lines) == 1 or text != text.strip() or not all(map(str.isprintable, lines)):
        return scalar(text)
    return "|-" + "".join(f"\n{' ' * indent}{line}" if line else "\n" for line in lines)


def listed(values: Iterable[str], indent: int) -> list[str]:
    return [f"{' ' * indent}- {scalar(value)}" for value in dict.fromkeys(values)]


def block(lines: Sequence[str]) -> str:
    return "".join(f"\n{line}" for line in lines) or " []"


def comment(text: str, indent: int) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return [f"{' ' * indent}# {line}" for line in wrap(printable, 100, break_on_hyphens=False)]


def scalar(text: str) -> str:
    """The text as a one-line YAML scalar, quoted only where needed."""

    def dumped(style: str | None) -> str:
        return yaml.safe_dump([text], default_style=style, width=math.inf, allow_unicode=True)[2:-1]

    # Prettier wants double quotes, unless they would need escapes.
    needs_double = not text.isprintable() or (dumped(None) != text and not set(text) & set('"\\'))
    return dumped('"' if needs_double else None)


def template(name: str) -> str:
    return files("closeout").joinpath(f"templates/{name}").read_text(encoding="utf-8")
