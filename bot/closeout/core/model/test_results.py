"""One test's result, whatever reported it."""

from typing import Literal

from closeout.core.model.values import Value

ResultState = Literal["passed", "skipped", "assertion", "error"]


class TestResult(Value, frozen=True, gc=False):  # A report can have 500,000, and none is in a cycle.
    __test__ = False  # pytest would collect it by its name.

    name: str
    state: ResultState
    path: str | None = None  # As the report has it: absolute, or relative to where the runner was.
    line: int | None = None
    message: str = ""
    flaky: bool = False  # It passed, but only on a retry.
    ids: tuple[str, ...] = ()  # Of a scenario's `@bdd-` tags.
    undefined: bool = False  # A scenario with a step that has no definition.
    outside: bool = False  # No test, but a failure beside tests that ran, such as that of an `afterAll` hook.

    @property
    def failed(self) -> bool:
        return self.state in ("assertion", "error")


def title_of(name: str) -> str:
    """A test's name without its file, class or groups."""
    return name.rpartition(" > ")[2]
