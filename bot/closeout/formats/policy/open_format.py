"""The open Closeout format (`specVersion: "0.1"`), and how it maps to a `Policy`."""

from typing import Annotated, Literal

from pydantic import Field

from closeout.core.model import policy_values as v
from closeout.core.model.policy import (
    ANY_PROVIDER,
    CommandItem,
    Import,
    Model,
    Policy,
    Retry,
    ReviewItem,
    SetupStep,
    Severity,
)


class _Step(Model):
    id: v.Id
    exec: v.Argv
    timeout_seconds: v.Seconds = SetupStep.model_fields["timeout_seconds"].default
    paths: v.Some[v.Pattern] = ()

    def to_step(self) -> SetupStep:
        return SetupStep.model_construct(id=self.id, exec=self.exec, timeout_seconds=self.timeout_seconds)


class _Command(_Step):
    kind: Literal["command"] = "command"
    gate: Literal["beforePR"] = "beforePR"

    def to_item(self) -> CommandItem:
        return CommandItem.model_construct(
            id=self.id, paths=self.paths, exec=self.exec, timeout_seconds=self.timeout_seconds
        )


class _Independence(Model):
    different_session: bool = False
    different_model: bool = False


class _Review(Model):
    id: v.Id
    kind: Literal["review"] = "review"
    gate: Literal["beforePR"] = "beforePR"
    paths: v.Some[v.Pattern] = ()
    skill: v.FilePath
    fail_on: Severity = "P1"
    independence: _Independence = _Independence.model_construct()

    def to_item(self) -> ReviewItem:
        return ReviewItem.model_construct(
            id=self.id,
            paths=self.paths,
            skill=self.skill,
            fail_on=self.fail_on,
            providers=(ANY_PROVIDER,),
            different_session=self.independence.different_session,
            different_model=self.independence.different_model,
        )


class OpenPolicy(Model):
    spec_version: Literal["0.1"]
    description: str = ""
    retry: Retry = Retry.model_construct()
    imports: tuple[Import, ...] = ()
    setup: tuple[_Step, ...] = ()
    items: tuple[Annotated[_Command | _Review, Field(discriminator="kind")], ...] = ()

    def to_policy(self) -> Policy:
        return Policy.model_construct(
            retry=self.retry,
            imports=self.imports,
            setup=tuple(step.to_step() for step in self.setup),
            items=tuple(item.to_item() for item in self.items),
        )
