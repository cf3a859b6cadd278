"""What a check found."""

from collections.abc import Iterable
from typing import Literal

from closeout.adapters.github.client import Denied
from closeout.core.model.errors import CloseoutError, Unavailable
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


def fix_for(error: CloseoutError, if_refused: str) -> str:
    """Credentials help only if GitHub answered and refused."""
    if not isinstance(error, Unavailable) or isinstance(error, Denied):
        return if_refused
    if error.retry_after is not None:
        return f"wait, and run this again; or {if_refused}"
    return "check this machine's connection to GitHub, and any proxy, and run this again"
