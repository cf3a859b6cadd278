"""The hidden last lines of Closeout's comment. Any writer can edit them, so they make nothing pass."""

import re

from closeout.core.model.imports import PinnedImport
from closeout.core.model.values import Value, digest

_HINT = re.compile(
    r"^<!-- closeout:pin ([0-9a-f]{40}|[0-9a-f]{64}) (\w{16}) (\w{16}) ([\w:]{0,80}) ([01]) -->\r?$", re.M
)
_IMPORT = re.compile(
    r"^<!-- closeout:import ([\w./-]+) ([0-9a-f]{40}|[0-9a-f]{64}) ([\w./+-]*) -->\r?$", re.M
)
_MARK = re.compile(r"^<!-- closeout:ledger (\w{16}) -->\r?$", re.M)


class PinMarker(Value, frozen=True, kw_only=True):
    """The pin, for a recording job that cannot read the ledger."""

    commit: str
    base: str  # The `tag` of the base branch's name.
    revision: str
    merge_base_digest: str
    scenarios: bool  # Some are required, perhaps ones that the issue no longer has.
    imports: tuple[PinnedImport, ...] = ()


def tag(content: object) -> str:
    return digest(content).removeprefix("sha256:")[:16]


def hint_line(hint: PinMarker) -> str:
    fields = f"{hint.commit} {hint.base} {hint.revision} {hint.merge_base_digest} {hint.scenarios:d}"
    imports = (
        f"\n<!-- closeout:import {pin.repository} {pin.commit} {pin.ref or ''} -->" for pin in hint.imports
    )
    return f"<!-- closeout:pin {fields} -->{''.join(imports)}"


def read_hint(body: str) -> PinMarker | None:
    if not (found := _HINT.findall(body)):
        return None
    commit, base, revision, merge_base, scenarios = found[-1]
    return PinMarker(
        commit=commit,
        base=base,
        revision=revision,
        merge_base_digest=merge_base,
        scenarios=scenarios == "1",
        imports=tuple(PinnedImport(name, sha, ref or None) for name, sha, ref in _IMPORT.findall(body)),
    )


def mark_line(mark: str) -> str:
    """The hidden line that names the newest ledger entry behind the comment's verdict."""
    return f"<!-- closeout:ledger {mark} -->"


def read_mark(body: str) -> str | None:
    return next(reversed(_MARK.findall(body)), None)
