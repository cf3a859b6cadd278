"""A red run: the head's changed tests on the merge base, and how they did there."""

from typing import Literal

from closeout.core.model.reports import FailedTest, Report
from closeout.core.model.values import CommandId, Sha, Value
from closeout.core.model.wording import code

RedRule = Literal["tests", "scenarios", "both"]  # What must fail in a red run, by the keys of `redGreen`.


class Red(Value, frozen=True, kw_only=True):
    """What a red run is of: the head's changed test files, laid over the merge base."""

    merge_base: Sha
    files: tuple[str, ...]
    green: CommandId  # The run on the head that it is compared with.
    green_reports: tuple[Report, ...]
    rule: RedRule = "tests"
    # The scenarios, if the recorder knew them. The run's state rests on these; a verdict never does.
    declared: tuple[str, ...] = ()


class AddedScenario(Value, frozen=True):
    """An `@bdd-` id that the merge base lacks, and how it did there. An outline has its reddest row's."""

    id: str
    state: Literal["assertion", "error", "passed", "skipped", "absent"]
    message: str = ""
    path: str | None = None
    line: int | None = None
    undefined: bool = False  # Its error is a step with no definition.

    @property
    def told(self) -> str:
        name, failure = code(self.id), code(self.message, 200)
        if self.state == "assertion":
            return f"{name} failed on the merge base: {failure}"
        if self.state == "passed":
            return f"{name} already passes on the merge base, so its steps do not check this change"
        if self.state == "error" and not self.undefined:
            return f"{name} stopped on the merge base with an error, which is no failed assertion: {failure}"
        what = "has an undefined step" if self.state == "error" else "did not run"
        return f"{name} {what} on the merge base; `redGreen.tests` must match its feature file and steps"


class Comparison(Value, frozen=True, kw_only=True):
    """Whoever receives a red run works this out from the bytes of its reports, and of the green run's."""

    red: int = 0  # Changed tests that failed on an assertion.
    tests: tuple[FailedTest, ...] = ()  # The first few of them.
    problem: str | None = None
    why_none: str = ""
    scenarios: tuple[AddedScenario, ...] = ()
    unreadable: bool = False  # The problem is with a report, not with a test.
