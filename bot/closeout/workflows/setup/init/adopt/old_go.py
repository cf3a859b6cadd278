"""Legs whose Go cannot start the converter that writes the report. With it, their tests would always fail."""

from collections.abc import Mapping, Sequence
from typing import Any

from closeout.formats.github.expressions import ExpressionContext, as_text, holds, resolve
from closeout.formats.github.workflows import EXPRESSION
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.languages import go
from closeout.workflows.setup.init.project import Folder

Steps = Sequence[Mapping[str, Any]]


def has_old_go(root: Folder, earlier: Steps, leg: ExpressionContext) -> bool:
    """`earlier` are the job's steps before the tests."""
    return go.is_too_old(_version(root, earlier, leg))


def conditions(root: Folder, earlier: Steps, legs: Sequence[ExpressionContext]) -> list[str]:
    """Conditions that single out those legs. There are none unless other legs remain to be recorded."""
    old = [leg for leg in legs if has_old_go(root, earlier, leg)]
    if len(old) == len(legs):
        return []
    given = ((EXPRESSION.fullmatch(as_text(_inputs(earlier, leg).get("go-version"))), leg) for leg in old)
    return [f"{_operand(one[1])} == '{_version(root, earlier, leg)}'" for one, leg in given if one]


def _operand(expression: str) -> str:
    return f"({expression.strip()})" if " " in expression.strip() else expression.strip()


def _version(root: Folder, earlier: Steps, leg: ExpressionContext) -> str:
    inputs = _inputs(earlier, leg)
    version, file = (as_text(resolve(inputs.get(key, ""), leg)) for key in ("go-version", "go-version-file"))
    return version or (go.version_in(root.text(file.removeprefix("./"))) if file else "")


def _inputs(earlier: Steps, leg: ExpressionContext) -> dict[str, Any]:
    """Those of the last setup-go step that the leg takes."""
    for step in reversed(earlier):
        if text(step.get("uses")).startswith("actions/setup-go@") and holds(step.get("if", True), leg):
            return table(step.get("with"))
    return {}
