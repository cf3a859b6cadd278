"""Validation errors in the words of someone editing a policy."""

import re
from collections.abc import Iterator
from typing import get_args

from pydantic_core import ErrorDetails

from closeout.core.kinds.kind import KeyPath
from closeout.core.model.items import OPEN_FORMAT_KEYS, Model
from closeout.core.model.wording import nearest

_EMPTY = "is empty; give it a value or remove it"
_EXPECTED = {
    "string_type": "text; quote it if it starts with `[` or `{`, or contains `: `",
    "tuple_type": "a list, such as `[a, b]`",
    **dict.fromkeys(["model_type", "model_attributes_type", "dict_type", "mapping_type"], "keys with values"),
    **dict.fromkeys(["int_type", "int_parsing", "int_parsing_size"], "a whole number"),
    **dict.fromkeys(["float_type", "float_parsing"], "a number"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "`true` or `false`"),
    "string_pattern_mismatch": "lower-case words joined by hyphens, such as `unit-tests`",
}
_BOUNDS = {
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "string_too_long": "at most {max_length} characters",
}


def explain(error: ErrorDetails, model: type[Model]) -> tuple[KeyPath, str]:
    """Where the error is in the file, and what to do about it."""
    kind, found, context = error["type"], error["input"], error.get("ctx", {})
    where = [step for step in error["loc"] if step not in ("[key]", "[keys]", "[pattern]")]
    if where[:1] == ["items"]:
        del where[2:3]  # pydantic puts the item's kind here.
    if kind == "extra_forbidden":
        key = str(where[-1])
        return where, f"unknown key `{key}`; {nearest(key, _keys(model, error['loc'][:-1]))}"
    if kind == "union_tag_invalid":
        kinds = _choices(context["expected_tags"])
        return [*where, "kind"], f"unknown kind `{context['tag']}`; {nearest(context['tag'], kinds)}"
    if kind == "union_tag_not_found":
        return where, f"{_name(where)} needs `kind`"
    if kind == "missing":
        return where[:-1], f"{_name(where[:-1])} needs `{where[-1]}`"
    return where, f"{_name(where)} {_fault(error) if found not in ('', []) else _EMPTY}"


def _fault(error: ErrorDetails) -> str:
    kind, found, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    shown = (
        f"`{found[:80]}`" if isinstance(found, str) else "a list" if isinstance(found, list) else "a mapping"
    )
    if kind == "literal_error":
        return f"cannot be {shown}; {nearest(str(found), _choices(context['expected']))}"
    if kind in _BOUNDS:
        return f"must be {_BOUNDS[kind].format(**context)}"
    if kind == "string_pattern_mismatch" and (respelled := _as_id(found)):
        return f"is {shown}, but must be lower-case words joined by hyphens; did you mean `{respelled}`?"
    if kind in _EXPECTED:
        return f"is {shown}, but must be {_EXPECTED[kind]}"
    return f"is not valid: {error['msg']}"


def _as_id(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", text).lower())
    return "-".join(words).lstrip("0123456789-")


def _choices(listed: str) -> list[str]:
    return re.findall(r"'([^']*)'", listed) or [listed]


def _name(where: KeyPath) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in where)
    return f"`{path[1:]}`" if path else "the policy"


def _keys(model: type[Model], where: KeyPath) -> list[str]:
    """The keys of the model that is found at a location."""
    steps = (step for step in where if isinstance(step, str))
    for step in steps:
        fields = {field.alias: field for field in model.model_fields.values()}
        options = list(_models(fields[step].annotation)) if step in fields else []
        if len(options) > 1:
            kind = next(steps)
            options = [option for option in options if option.model_fields["kind"].default == kind]
        model = options[0] if options else model
    aliases = (field.alias or name for name, field in model.model_fields.items())
    return [alias for alias in aliases if "kind" not in model.model_fields or alias not in OPEN_FORMAT_KEYS]


def _models(annotation: object) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
