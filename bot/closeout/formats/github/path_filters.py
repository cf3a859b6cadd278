"""A workflow's `paths` and `paths-ignore`, and the same filter as an item's keys."""

import re
from dataclasses import replace

from closeout.core.model.policy_values import is_pattern
from closeout.formats.github.workflows import Workflow
from closeout.formats.project.loose import texts

_NOT_A_GLOB = re.compile(r"(\[[^\[\]]*\]|.)[?+]|\[[^\[\]]*\]|\{[^{}]*\}")


def item_scope(workflow: Workflow) -> dict[str, list[str]]:
    """An item with these keys does not apply to a pull request for which the workflow does not run."""
    trigger = workflow.on.get("pull_request", {})
    listed, ignored = texts(trigger.get("paths")), texts(trigger.get("paths-ignore"))
    wanted = [one for one in listed if not one.startswith("!")]
    unwanted = [one[1:] for one in listed if one.startswith("!")] + [one for one in ignored if one[0] != "!"]
    # An item's patterns have no `?`, `+` or `[]` of GitHub's kind, so those are narrowed or widened.
    paths = [re.sub(r"\[(\w)[^\[\]]*\]", r"\1", one).replace("?", "").replace("+", "") for one in wanted]
    excepted = [_NOT_A_GLOB.sub("*", one).lstrip("/") for one in unwanted]
    paths = [one for one in paths if is_pattern(one) and not re.search(r"^\.?/|[{(]|/$", one)]
    # To GitHub, `|` and an escaped character are text. A policy refuses both, so a `?` stands for each.
    excepted = list(filter(is_pattern, (re.sub(r"\\.|\|", "?", one) for one in excepted)))
    keys = {"paths": paths or ([workflow.path] if listed else []), "exceptPaths": excepted}
    return {key: list(dict.fromkeys(patterns)) for key, patterns in keys.items() if patterns}


def unfiltered(workflow: Workflow) -> Workflow:
    on = {
        event: {key: one for key, one in keys.items() if "paths" not in key}
        for event, keys in workflow.on.items()
    }
    return replace(workflow, on=on)
