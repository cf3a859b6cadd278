"""The open Closeout format (`specVersion: "0.1"`), and how it maps to a `Policy`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from closeout.core.kinds.evidence import EvidenceItem
from closeout.core.kinds.kind import KeyPath
from closeout.core.kinds.manual import ManualItem
from closeout.core.model import policy_values as v
from closeout.core.model.items import BaseItem, CommandItem, Model, ReviewItem, SetupStep, Severity
from closeout.core.model.policy import ANY_PROVIDER, Import, Medium, Policy, Retry


class _Step(Model):
    id: v.Id
    exec: v.Argv
    timeout_seconds: v.Seconds = SetupStep.model_fields["timeout_seconds"].default
    paths: v.Some[v.Pattern] = ()

    def to_step(self) -> SetupStep:
        return SetupStep.model_construct(
            id=self.id, paths=self.paths, exec=self.exec, timeout_seconds=self.timeout_seconds
        )


class _Item(Model):
    id: v.Id
    gate: Literal["beforePR"] = "beforePR"
    paths: v.Some[v.Pattern] = ()
    hint: str | None = None
    recheck: bool | None = None


class _Command(_Item, _Step):
    kind: Literal["command"] = "command"
    ci: v.Text | None = None

    def to_item(self) -> BaseItem:
        return CommandItem.model_construct(
            id=self.id, paths=self.paths, hint=self.hint, exec=self.exec, timeout_seconds=self.timeout_seconds
        )


class _Independence(Model):
    different_session: bool = False
    different_model: bool = False


class _Review(_Item):
    kind: Literal["review"] = "review"
    skill: v.FilePath
    fail_on: Severity = "P1"
    independence: _Independence = _Independence.model_construct()
    scope: Literal["diff", "candidate"] = "candidate"
    parallel: bool = False
    min_changed_lines: v.Count | None = None

    def to_item(self) -> BaseItem:
        return ReviewItem.model_construct(
            id=self.id,
            paths=self.paths,
            hint=self.hint,
            skill=self.skill,
            fail_on=self.fail_on,
            providers=(ANY_PROVIDER,),
            parallel=self.parallel,
            different_session=self.independence.different_session,
            different_model=self.independence.different_model,
        )


class _Evidence(_Item):
    kind: Literal["evidence"] = "evidence"
    media: v.Some[Medium] = EvidenceItem.model_fields["media"].default
    minimum: v.Count = 1
    approval: Literal["human"] | None = None

    def to_item(self) -> BaseItem:
        return EvidenceItem.model_construct(
            id=self.id, paths=self.paths, hint=self.hint, media=self.media, minimum=self.minimum
        )

    def to_sign_off(self) -> BaseItem:
        hint = f"Look at the proof files of {self.id}."
        return ManualItem.model_construct(id=f"{self.id}-approval", paths=self.paths, hint=hint)


class _Rule(Model):
    """A script that must exit 0."""

    id: v.Id
    summary: v.Text
    probe: v.FilePath
    exec: v.Argv = ("bun",)
    paths: v.Some[v.Pattern] = ()
    fail_on: Severity = "P1"
    on_fail: Literal["fix", "approve"] = "fix"
    recheck: bool | None = None

    def to_item(self) -> BaseItem:
        argv = (*self.exec, self.probe)
        return CommandItem.model_construct(id=self.id, paths=self.paths, hint=self.summary, exec=argv)


class _Retry(Retry):
    attempts_per_check: v.Count | None = Field(None, alias="attempts_per_check")
    fix_rounds_per_item: v.Count | None = Field(None, alias="fix_rounds_per_item")

    def to_retry(self) -> Retry:
        """In this format the limit on an item's attempts holds for reviews too."""
        limit = self.attempts_per_check or self.max_failed_attempts_per_item
        return Retry.model_construct(
            max_failed_attempts_per_item=limit,
            max_failed_review_attempts=self.max_failed_review_attempts or limit,
            scope=self.scope,
        )


# Other evaluators use these keys to check less. They load, with a warning that says what happens here.
_WITHOUT_EFFECT: list[tuple[type[Model], str, str]] = [
    (_Command, "ci", "the command needs a run of its own"),
    (_Item, "recheck", "each new head needs new proof"),
    (_Review, "scope", "a reviewer gets both the diff and the head's files"),
    (_Review, "min_changed_lines", "a change of any size is reviewed"),
    (_Rule, "recheck", "each new head needs new proof"),
    (_Rule, "fail_on", "any exit but 0 fails the rule"),
    (_Rule, "on_fail", "a broken rule needs a fix, or an admin's override"),
    (_Retry, "fix_rounds_per_item", "each item has its own limit"),
]


class OpenPolicy(Model):
    spec_version: Literal["0.1"]
    description: str = ""
    retry: _Retry = _Retry.model_construct()
    imports: tuple[Import, ...] = ()
    setup: tuple[_Step, ...] = ()
    items: tuple[Annotated[_Command | _Review | _Evidence, Field(discriminator="kind")], ...] = ()
    rules: tuple[_Rule, ...] = ()

    def to_policy(self) -> Policy:
        return Policy.model_construct(
            retry=self.retry.to_retry(),
            imports=self.imports,
            setup=tuple(step.to_step() for step in self.setup),
            items=tuple(item for _, item in self.placed_items()),
            protect=tuple(rule.probe for rule in self.rules),
        )

    def placed_items(self) -> Iterator[tuple[tuple[str, int], BaseItem]]:
        """Each item of the policy, with the place in the file that it comes from."""
        for index, item in enumerate(self.items):
            yield ("items", index), item.to_item()
            if isinstance(item, _Evidence) and item.approval:
                yield ("items", index), item.to_sign_off()
        for index, rule in enumerate(self.rules):
            yield ("rules", index), rule.to_item()

    def warnings(self) -> Iterator[tuple[KeyPath, str]]:
        entries: list[tuple[KeyPath, Model]] = [(["retry"], self.retry)]
        entries += [(["items", index], item) for index, item in enumerate(self.items)]
        entries += [(["rules", index], rule) for index, rule in enumerate(self.rules)]
        for where, entry in entries:
            for model, name, instead in _WITHOUT_EFFECT:
                if isinstance(entry, model) and name in entry.model_fields_set:
                    key = type(entry).model_fields[name].alias or name
                    yield [*where, key], f"`{key}` has no effect in Closeout: {instead}"
