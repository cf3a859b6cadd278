"""What a check found."""

from collections.abc import Iterable
from typing import Literal

from closeout.core.model.values import Value


class Diagnosis(Value, frozen=True):
    check: str
    state: Literal["ok", "warning", "problem", "unchecked"]
    message: str
    fix: str | None = None


def or_else(findings: Iterable[Diagnosis], check: str, message: str) -> list[Diagnosis]:
    """The findings, or one `ok` with that message if there are none."""
    return list(findings) or [Diagnosis(check, "ok", message)]


def healthy(findings: Iterable[Diagnosis]) -> bool:
    return all(finding.state in ("ok", "warning") for finding in findings)
