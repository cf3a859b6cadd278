"""What a check found."""

from collections.abc import Iterable
from typing import Literal

from closeout.core.model.values import Value


class Finding(Value, frozen=True):
    check: str
    state: Literal["ok", "warning", "problem", "unchecked"]
    message: str
    fix: str | None = None


def or_else(findings: Iterable[Finding], check: str, message: str) -> list[Finding]:
    """Those findings, or if there are none, that all is well."""
    return list(findings) or [Finding(check, "ok", message)]


def healthy(findings: Iterable[Finding]) -> bool:
    return all(finding.state in ("ok", "warning") for finding in findings)
