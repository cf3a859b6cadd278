"""Who owns the files that a pull request changes."""

from closeout.core.model.values import Value

OWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # The first that exists is read.


class Ownership(Value, frozen=True, kw_only=True):
    """What the base's CODEOWNERS says. An owner is written as there: `@login`, `@org/team` or an address."""

    file: str | None = None
    problem: str | None = None  # Why the file cannot be used.
    # By changed path. A path that nobody owns is left out.
    owners: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    # The members of each team that could be read, by account id and with their logins.
    teams: dict[str, dict[int, str]] = {}  # noqa: RUF012
    without_access: frozenset[str] = frozenset()  # The people among them who are known not to be writers.


def is_team(owner: str) -> bool:
    return owner.startswith("@") and "/" in owner


def is_person(owner: str) -> bool:
    return owner.startswith("@") and "/" not in owner
