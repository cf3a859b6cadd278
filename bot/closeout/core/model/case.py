"""Everything that a verdict is worked out from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from closeout.core.model import maintainers
from closeout.core.model.facts import Facts
from closeout.core.model.issues import Declared, revision_of
from closeout.core.model.items import CommandItem
from closeout.core.model.ledger import Entry, Feedback, Head, Ledger, Pin, Repin, Revision
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.next_steps import Action
from closeout.core.model.policy import Policy
from closeout.core.model.runs import Run, runs_in

SETTLING = timedelta(seconds=60)  # GitHub takes a moment to queue a new head's workflows and checks.
OVERDUE = timedelta(minutes=15)  # What has not started by now is not going to.


# By path and protected keys: the digests of their values at the merge base and at the head.
KeyValues = Mapping[tuple[str, tuple[str, ...]], tuple[str, str]]


@dataclass(frozen=True)
class Policies:
    """The policy at each commit that matters."""

    live: LoadedPolicy  # At the tip of the base branch.
    held: LoadedPolicy  # At the ledger's last pin.
    merge_base_digest: str
    proposed: LoadedPolicy | None = None  # At the head, if it edits the policy. Never used to judge.
    key_values: KeyValues = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    policies: Policies
    ledger: Ledger
    facts: Facts
    now: datetime

    def plus(self, entries: Iterable[Entry]) -> "Case":
        ledger = self.ledger.plus(entries)
        return self if ledger is self.ledger else replace(self, ledger=ledger)

    @cached_property
    def pin(self) -> Pin:
        pin = self.ledger.last(Pin)
        assert pin, "observe comes first"
        return pin

    @cached_property
    def pinned(self) -> LoadedPolicy:
        live = self.policies.live
        return live if live.digest == self.pin.digest else self.policies.held

    @cached_property
    def policy(self) -> Policy:
        """The pinned rules. Where there are none, ordinary commands are the proof, whoever recorded them."""
        return self.pinned.policy or Policy.model_construct(trust=("host", "actions", "local"))

    @cached_property
    def settings(self) -> Policy:
        """Where `pin` and `maintainers` are read: a maintainer who was removed is removed at once."""
        return self.policies.live.policy or self.policy

    @property
    def mode(self) -> Literal["enforce", "observe"]:
        live = self.policies.live.policy
        return live.mode if live else "enforce"

    @cached_property
    def commands(self) -> list[CommandItem]:
        return self.policy.commands

    def built_in(self, name: str) -> str:
        """The id of a built-in item, which gives way to the policy's own."""
        return f"closeout/{name}" if name in self.pinned.item_digests else name

    @property
    def repin(self) -> Action:
        """The command that takes the base's current policy and the issue's current text."""
        return Action("repin") if self.facts.local else Action("repin", revision=self.revision, comment=True)

    @cached_property
    def revision(self) -> str:
        return revision_of(self.facts.issues)

    def carries(self, revision: str) -> bool:
        """Whether a run or a person's approval from that revision still counts."""
        return revision == self.revision or self.policy.revisions == "carry"

    def stands(self, act: Feedback | Repin) -> bool:
        """Whether it was given on this base branch, by someone who is a maintainer now.

        An author can visit a base whose policy makes anyone a maintainer. In a checkout, nobody is asked.
        """
        if act.by is None or self.facts.pull is None:
            return True
        refusal = maintainers.why_not(self.settings.maintainers, self.facts.pull, self.ledger, act.by)
        return refusal is None and self.ledger.base_of(act) == self.facts.base

    @cached_property
    def feedback(self) -> list[Feedback]:
        return [feedback for feedback in self.ledger.all(Feedback) if self.stands(feedback)]

    @cached_property
    def last_repin(self) -> Repin | None:
        return next((repin for repin in reversed(self.ledger.all(Repin)) if self.stands(repin)), None)

    @cached_property
    def declared(self) -> list[Declared]:
        """The scenarios of every revision since a maintainer last accepted the issue's text."""
        revisions = self.ledger.all(Revision)
        earlier = self.ledger.before(self.last_repin, Revision) if self.last_repin else ()
        accepted = earlier[-1].scenarios if earlier else ()
        later = (scenario for r in revisions[len(earlier) :] for scenario in (*r.scenarios, *r.erased))
        return list(dict.fromkeys((*accepted, *later)))

    @cached_property
    def heads(self) -> dict[tuple[str | None, str | None], Head]:
        """By commit and base branch."""
        return {(head.sha, head.base): head for head in self.ledger.all(Head)}

    @property
    def head(self) -> Head:
        return self.heads[self.facts.head, self.facts.base]

    def until(self, age: timedelta) -> datetime | None:
        """When the head will be that old, unless it already is."""
        moment = self.head.at + age
        return moment if moment > self.now else None

    @cached_property
    def all_runs(self) -> list[Run]:
        return runs_in(self.ledger, self.facts.gone, self.now)

    @cached_property
    def runs(self) -> list[Run]:
        """Less the partial and the red ones."""
        return [run for run in self.all_runs if run.record.counts]
