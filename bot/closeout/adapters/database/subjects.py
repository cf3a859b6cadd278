"""What a ledger, a subscription or a job belongs to."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, bindparam


class Subject(NamedTuple):
    """A pull request, a merge group or a whole repository. Repositories go by id, since names change."""

    repository: int
    name: str = "repository"

    @classmethod
    def pull(cls, repository: int, number: int) -> "Subject":
        return cls(repository, f"pull/{number}")

    @classmethod
    def group(cls, repository: int, head: str) -> "Subject":
        return cls(repository, f"group/{head}")

    @property
    def number(self) -> int | None:
        return int(self.name.removeprefix("pull/")) if self.name.startswith("pull/") else None

    @property
    def group_head(self) -> str | None:
        return self.name.removeprefix("group/") if self.name.startswith("group/") else None

    @property
    def key(self) -> str:
        """The key of the subject's lock."""
        return f"subject:{self.repository}:{self.name}"

    @property
    def columns(self) -> dict[str, int | str]:
        return {"repository": self.repository, "subject": self.name}

    @property
    def bound(self) -> dict[str, int | str]:
        """The parameters of `bound_rows`."""
        return {"its_repository": self.repository, "its_name": self.name}

    def rows(self, table: Table) -> ColumnElement[bool]:
        return (table.c.repository == self.repository) & (table.c.subject == self.name)


def bound_rows(table: Table) -> ColumnElement[bool]:
    """`Subject.rows` with parameters, for statements built once: building costs more than running."""
    return (table.c.repository == bindparam("its_repository")) & (table.c.subject == bindparam("its_name"))
