"""GitHub Actions expressions, evaluated as far as they can be before a run."""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from closeout.formats.github.workflows import EXPRESSION

UNKNOWN: Any = object()  # A value that only a run can tell.
ExpressionContext = Mapping[str, Any]

_TOKEN = re.compile(r"'(?:[^']|'')*+'|-?\d[\d.]*|[A-Za-z_][\w-]*|&&|\|\||[=!<>]=|\S")
_LONGEST_TEXT = 100_000  # Each nested `format` or `join` can multiply the length of the one inside it.
_LITERALS = {"true": True, "false": False, "null": None}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


class Partial(dict[str, Any]):
    """A context in which an absent key is unknown. In any other mapping it is null."""


def evaluate(expression: str, context: ExpressionContext) -> Any:
    """The value in a run in which nothing has failed. What cannot be read is unknown."""
    try:
        parser = _Parser(expression, context)
        value = parser.either()
    except (ValueError, IndexError, KeyError, TypeError, OverflowError, RecursionError):
        return UNKNOWN
    return UNKNOWN if parser.tokens else value


def resolve(value: Any, context: ExpressionContext) -> Any:
    """A workflow's value with its expressions filled in. Text with an unknown piece is unknown."""
    if isinstance(value, list):
        return [resolve(one, context) for one in value]
    if isinstance(value, dict):
        return {key: resolve(one, context) for key, one in value.items()}
    if not isinstance(value, str):
        return value
    if whole := EXPRESSION.fullmatch(value.strip()):
        return evaluate(whole[1], context)
    pieces = EXPRESSION.split(value)
    pieces[1::2] = [evaluate(piece, context) for piece in pieces[1::2]]
    return UNKNOWN if UNKNOWN in pieces else "".join(map(as_text, pieces))


def holds(condition: object, context: ExpressionContext) -> bool | None:
    """Whether an `if` or a `continue-on-error` is true. None if that is unknown."""
    value = evaluate(bare(condition), context)
    return None if value is UNKNOWN else _is_true(value)


def bare(condition: object) -> str:
    """The condition as one expression, without `${{ }}`."""
    return EXPRESSION.sub(r"\1", as_text(condition)).strip()


def as_text(value: object) -> str:
    """As GitHub writes a value: an unquoted `3.10` is `3.1`, and `20.0` is `20`."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


def _is_true(value: object) -> bool:
    return isinstance(value, list | dict) or bool(value)


def _number(value: Any) -> float:
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return math.nan


def _compare(sign: str, left: Any, right: Any) -> Any:
    if UNKNOWN in (left, right):
        return UNKNOWN
    if isinstance(left, str) and isinstance(right, str):
        return _COMPARISONS[sign](left.lower(), right.lower())
    return _COMPARISONS[sign](_number(left), _number(right))


def _member(value: Any, key: Any) -> Any:
    if UNKNOWN in (value, key):
        return UNKNOWN
    if isinstance(value, list):
        if isinstance(key, float):
            return value[int(key)]
        return value if key == "*" else [_member(one, key) for one in value]
    if not isinstance(value, dict):
        return None
    if key == "*":
        return UNKNOWN if isinstance(value, Partial) else list(value.values())
    absent = UNKNOWN if isinstance(value, Partial) else None
    return next((one for name, one in value.items() if str(name).lower() == _lower(key)), absent)


def _lower(value: object) -> str:
    return as_text(value).lower()


def _contains(whole: object, part: object) -> bool:
    if isinstance(whole, list):
        return any(_compare("==", one, part) is True for one in whole)
    return _lower(part) in _lower(whole)


def _format(template: object, *values: object) -> Any:
    text, texts = as_text(template), list(map(as_text, values))
    if text.count("{") * max(map(len, texts), default=0) > _LONGEST_TEXT:
        return UNKNOWN
    return re.sub(r"\{(\d+)\}", lambda number: texts[int(number[1])], text)


def _join(values: Any, between: object = ",") -> Any:
    if not isinstance(values, list):
        return as_text(values)
    if len(values) * len(as_text(between)) > _LONGEST_TEXT:
        return UNKNOWN
    return as_text(between).join(map(as_text, values))


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "always": lambda: True,
    "success": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "contains": _contains,
    "startswith": lambda whole, part: _lower(whole).startswith(_lower(part)),
    "endswith": lambda whole, part: _lower(whole).endswith(_lower(part)),
    "format": _format,
    "join": _join,
    "fromjson": lambda text: json.loads(as_text(text)),
}


class _Parser:
    """Evaluates as it reads. Each method reads operators that bind more tightly than the last one's."""

    def __init__(self, expression: str, context: ExpressionContext) -> None:
        self.tokens: list[str] = _TOKEN.findall(expression)[::-1]
        self._context = Partial(context)

    def either(self) -> Any:
        value = self._both()
        while self._take("||"):
            other = self._both()
            value = value if value is UNKNOWN or _is_true(value) else other
        return value

    def _both(self) -> Any:
        value = self._comparison()
        while self._take("&&"):
            other = self._comparison()
            value = other if value is not UNKNOWN and _is_true(value) else value
        return value

    def _comparison(self) -> Any:
        value = self._negation()
        while sign := self._take(*_COMPARISONS):
            value = _compare(sign, value, self._negation())
        return value

    def _negation(self) -> Any:
        if self._take("!"):
            value = self._negation()
            return value if value is UNKNOWN else not _is_true(value)
        value = self._atom()
        while sign := self._take(".", "["):
            value = _member(value, self.tokens.pop() if sign == "." else self._until("]")[0])
        return value

    def _atom(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            return self._until(")")[0]
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token in _LITERALS:
            return _LITERALS[token]
        if not re.match(r"[A-Za-z_]", token):
            return float(token)
        if not self._take("("):
            return _member(self._context, token)
        values, function = self._until(")"), _FUNCTIONS.get(token.lower())
        return UNKNOWN if function is None or UNKNOWN in values else function(*values)

    def _until(self, end: str) -> list[Any]:
        values = []
        while not self._take(end):
            values.append(self.either())
            self._take(",")
        return values

    def _take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None
