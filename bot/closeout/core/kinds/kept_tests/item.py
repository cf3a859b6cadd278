"""The keys of `kind: keptTests`."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from closeout.core.kinds.kind import KeyPath
from closeout.core.model import policy_values as v
from closeout.core.model.items import BaseItem, CommandItem
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code, nearest


class KeptTestsItem(BaseItem):
    """Every test that passed on the merge base must pass on the head's code, as the merge base wrote it."""

    kind: Literal["keptTests"] = "keptTests"
    command: v.Text = Field(description="The id of the command item that runs the tests and reports them.")
    tests: v.Some[v.Pattern] = Field(description="Which files are tests, or their helpers, hooks and data.")

    def relies_on(self, command: CommandItem) -> bool:
        prefix, slash, _ = self.id.rpartition("/")  # An imported item names a command of its own file.
        return command.id == f"{prefix}{slash}{self.command}"

    def command_in(self, policy: Policy) -> CommandItem:
        return next(filter(self.relies_on, policy.commands))


def errors(item: KeptTestsItem, policy: Policy) -> Iterator[tuple[KeyPath, str]]:
    command = next(filter(item.relies_on, policy.commands), None)
    if command is None:
        prefix = "".join(item.id.rpartition("/")[:2])
        ids = [each.id.removeprefix(prefix) for each in policy.commands if each.id.startswith(prefix)]
        advice = nearest(item.command, ids) if ids else "add one that runs the tests"
        yield ["command"], f"{code(item.command)} is not a command item of this policy; {advice}"
    elif not (command.reports.junit or command.reports.cucumber):
        yield (
            ["command"],
            f"{code(item.command)} has no `reports`, and `keptTests` needs a JUnit or Cucumber report"
            " to tell which tests passed",
        )
