"""The digests that bind a run to the rules it ran under."""

from collections.abc import Mapping

from closeout.core.kinds.registry import kind_of
from closeout.core.model.items import Model, SetupStep
from closeout.core.model.policy import Policy
from closeout.core.model.values import digest

_LABELS = ("hint", "phase")


def item_digests(policy: Policy, texts: Mapping[str, str], folders: Mapping[str, str]) -> dict[str, str]:
    """By item or step id.

    `texts` holds the skill or Dockerfile of each item that has one, and `folders` a digest of the files
    beside each skill that has any.
    """
    setup = [_step_settings(step) for step in policy.setup]
    digests = {step.id: digest({"setup": setup[: index + 1]}) for index, step in enumerate(policy.setup)}
    for item in policy.items:
        digests[item.id] = digest(
            {
                "kind": item.kind,
                "item": _settings(item),
                "setup": setup if kind_of(item).tasks else [],
                "file": texts.get(item.id),
            }
            | ({"folder": folders[item.id]} if item.id in folders else {})
        )
    return digests


def _step_settings(step: SetupStep) -> object:
    """Without `paths`: they say when a step runs, and a run that passed did not lack it."""
    return _settings(step.model_copy(update={"paths": ()}))


def _settings(value: object) -> object:
    """Only what differs from the defaults, so that a key added by a later release stales no proof."""
    if isinstance(value, Model):
        return {
            field.alias: _settings(getattr(value, name))
            for name, field in type(value).model_fields.items()
            if name not in _LABELS and not _is_default(getattr(value, name), field.default)
        }
    if isinstance(value, Mapping):
        return {key: _settings(entry) for key, entry in value.items()}
    return value


def _is_default(value: object, default: object) -> bool:
    return not _settings(value) if isinstance(default, Model) else value == default
