"""A result as compact text, for tests that hold every field and word of it."""

from textwrap import dedent

import msgspec


def whole(item):
    """An item's result, with a line for each field that is set."""
    lines = [f"{item.state}: {item.message}"]
    if item.action:
        arguments = _set(item.action, but=["type"])
        lines += [f"{item.who} [{' '.join([item.action.type, *_pairs(arguments)])}]: {item.next}"]
    for detail in item.details:
        lines += [" ".join(["-", detail.text, *_pairs(_set(detail, but=["text"]))])]
    shown = ["id", "kind", "state", "message", "who", "next", "action", "details"]
    return "\n".join([*lines, *_pairs(_set(item, but=shown))])


def assert_reads(item, expected):
    """`expected` may be an indented block."""
    found = whole(item)
    assert found == dedent(expected).strip(), f"\n{found}"


def _set(value, but=()):
    defaults = {field.name: field.default for field in msgspec.structs.fields(value)}
    fields = msgspec.structs.asdict(value).items()
    return {name: each for name, each in fields if name not in but and each != defaults[name]}


def _pairs(fields):
    return [f"{name}={msgspec.json.encode(value).decode()}" for name, value in fields.items()]
