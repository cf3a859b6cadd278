"""Do the workflows record every command, and is there a gate that hears of it?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

from closeout.adapters.github.checks import (
    GATE_EVENTS,
    GATE_WORKFLOW,
    SCHEDULE_WORKFLOW,
    WAKE_EVENTS,
    WAKE_WORKFLOW,
)
from closeout.core.kinds.registry import kind_of, tasks_by_item
from closeout.core.model.items import CommandItem
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code, listing
from closeout.core.reviews.independence import lists
from closeout.formats.github.path_filters import item_scope, unfiltered
from closeout.formats.github.workflows import (
    Workflow,
    condition,
    may_check_out_a_pull,
    read_workflows,
    selects,
    steps,
)
from closeout.formats.project.loose import table, texts
from closeout.workflows.setup.doctor.findings import Diagnosis, or_else
from closeout.workflows.setup.doctor.uses import Use
from closeout.workflows.setup.doctor.waits import long_waits

_RECORD_NEEDS = {"contents": "read", "issues": "read", "pull-requests": "read"}
_GATE_NEEDS = _RECORD_NEEDS | {
    "actions": "read",
    "checks": "read",
    "pull-requests": "write",
    "statuses": "write",
}
_REVIEW_NEEDS = _GATE_NEEDS | {"pull-requests": "read"}
# The types that an event runs on by default, for events where that is not all of them.
_DEFAULT_TYPES = {"pull_request": ["opened", "synchronize", "reopened"]}
_REVIEW_TYPES = ["submitted", "edited", "dismissed"]
_INIT = "run `closeout init`, which writes the files that are absent, and merge them"


def recording(policy: Policy, recorders: Sequence[Use], base: str, hosted: bool | None) -> list[Diagnosis]:
    """`hosted` tells whether the App runs containers itself, or is None if that is unknown."""
    commands = policy.commands
    usable = [use for use in recorders if "pull_request" in use.workflow.on and not use.input("run")]
    findings = (finding for item in commands for finding in _recorded(item, policy, usable, base, hosted))
    message = f"{listing(item.id for item in commands)} will be recorded"
    return or_else(findings, "recording", message) if commands else []


def _recorded(
    item: CommandItem, policy: Policy, uses: Sequence[Use], base: str, hosted: bool | None
) -> Iterator[Diagnosis]:
    hostable = item.container is not None and "host" in policy.trust
    if hostable and hosted:
        return
    aliases = [id for id, tasks in tasks_by_item(policy).items() if tasks[0].item == item.id]
    answers = {
        part: [(use, use.records(item, part, aliases)) for use in uses if "actions" in policy.trust]
        for part in item.parts or [""]
    }
    absent = [part for part, found in answers.items() if all(answer is False for _, answer in found)]
    unsure = [part for part, found in answers.items() if not any(answer for _, answer in found)]
    name = code(item.id) + (f" (part {listing(absent or unsure)})" if item.parts and unsure else "")
    if absent:
        yield _unrecorded(name, policy, bool(uses), may_be_hosted=hostable and hosted is None)
    elif unsure:
        message = f"whether {name} is recorded depends on an expression"
        yield Diagnosis(
            "recording", "unchecked", message, "give `items` and `part` as text, or from a listed matrix"
        )
    else:
        for found in answers.values():
            skip_risks = {use.workflow.path: _skip_risk(use, item, base) for use, sure in found if sure}
            if all(skip_risks.values()):
                path, skip_risk = skip_risks.popitem()
                fix = "run it for every pull request; an item's `paths` can skip the command"
                yield Diagnosis("recording", "warning", f"{path} may not record {name}: {skip_risk}", fix)
                return


def _skip_risk(use: Use, item: CommandItem, base: str) -> str | None:
    """A path filter is no risk to an item that has the same one."""
    own = {key: list(one) for key, one in (("paths", item.paths), ("exceptPaths", item.except_paths)) if one}
    workflow = unfiltered(use.workflow) if own == item_scope(use.workflow) else use.workflow
    return workflow.skip_risk(base) or use.skip_risk


def _unrecorded(name: str, policy: Policy, has_workflow: bool, may_be_hosted: bool) -> Diagnosis:
    if "actions" not in policy.trust:
        message, fix = f"no workflow's record of {name} counts", "add `actions` to the policy's `trust`"
    else:
        message = f"no workflow records {name} on `pull_request`"
        fix = "add a Closeout step for it, or widen a step's `items`, `profile` or `part`"
        fix = fix if has_workflow else _INIT
    if may_be_hosted:
        fix = f"run this with the App's CLOSEOUT_* settings, or {fix}"
        return Diagnosis("recording", "unchecked", f"{message}, and the App may or may not run it", fix)
    if "local" in policy.trust:
        return Diagnosis("recording", "warning", f"{message}, so authors must record it themselves", fix)
    return Diagnosis("recording", "problem", message, fix)


def gate(
    gates: Sequence[Use], recorders: Sequence[Use], workflows: Sequence[Workflow], policy: Policy, base: str
) -> list[Diagnosis]:
    if not gates:
        fix = f"{_INIT}; or, if you use the App, run this with its CLOSEOUT_* settings"
        return [Diagnosis("gate", "problem", "no workflow publishes the verdict", fix)]
    found = _gate_faults(gates[0], recorders, workflows, policy, base)
    return or_else(found, "gate", f"{gates[0].workflow.path} hears of each record, review and command")


def _gate_faults(
    use: Use, recorders: Sequence[Use], workflows: Sequence[Workflow], policy: Policy, base: str
) -> Iterator[Diagnosis]:
    own = use.workflow
    if use.input("dry-run") == "true":
        yield Diagnosis(
            "gate", "problem", f"{own.path} is a dry run, and publishes nothing", "remove `dry-run`"
        )
    yield from _skips(use)
    if "pull_request" in own.on:
        message = f"{own.path} runs on `pull_request`, where a pull request can rewrite it"
        yield Diagnosis("gate", "problem", message, "remove that trigger")
    if deaf := [event for event in GATE_EVENTS if event not in (*own.on, "schedule")]:
        needed = {"workflow_run", "issue_comment"} & set(deaf)
        message = f"{own.path} does not run on {listing(deaf, 7)}"
        yield Diagnosis("gate", "problem" if needed else "warning", message, "add that under `on`")
    if own.path != GATE_WORKFLOW:
        message = f"the gate is not at {GATE_WORKFLOW}, where `closeout status --pr` looks for it"
        yield Diagnosis(
            "gate", "warning", message, "rename it; open pull requests then need `/closeout repin`"
        )

    wake = [one for one in workflows if one.path == WAKE_WORKFLOW]
    if not wake:
        message = f"{WAKE_WORKFLOW} is absent, so a review or an edit does not start the gate"
        yield Diagnosis("gate", "problem", message, _INIT)
    elif deaf := [event for event in WAKE_EVENTS if event not in wake[0].on]:
        yield Diagnosis(
            "gate", "problem", f"{WAKE_WORKFLOW} does not run on {listing(deaf)}", "add that under `on`"
        )
    else:
        yield from _missed_types(wake[0])

    reads_ci = any(kind_of(item).awaited_checks for item in policy.items)
    must = [*wake, *(recorder.workflow for recorder in recorders)]
    heard = texts(table(dict(own.on), "workflow_run").get("workflows"))
    wakers = [one for one in workflows if one != own and selects(heard, one.name)]
    yield from _schedule_faults(own, wakers)
    yield from long_waits([own, *wakers], policy, base)
    for one in workflows:
        matters = one in must or (reads_ci and one.reports_on_pulls and one != own)
        if matters and not selects(heard, one.name):
            message = f"the end of {code(one.name)} does not start the gate, so its result is seen late"
            fix = f"add {code(one.filter)} to `workflow_run.workflows` in {own.path}"
            yield Diagnosis("gate", "problem" if one in must else "warning", message, fix)


def _schedule_faults(own: Workflow, heard: Sequence[Workflow]) -> Iterator[Diagnosis]:
    if "schedule" in own.on:
        message = f"in a public repository, 60 idle days disable {own.path}, since it has a `schedule`"
        yield Diagnosis("gate", "warning", message, "run `closeout upgrade`, which moves it")
    elif not any("schedule" in one.on for one in heard):
        message = "no schedule starts the gate, so it misses changes that start no workflow"
        fix = f"run `closeout init` for {SCHEDULE_WORKFLOW}, and add its name to the gate's `workflows`"
        yield Diagnosis("gate", "warning", message, fix)


def timeouts(uses: Sequence[Use]) -> Iterator[Diagnosis]:
    """The steps of a composite action share its time, so once that is up, even the upload is cut off."""
    for use in uses:
        if "timeout-minutes" in use.step:
            message = f"the Closeout step of {use.workflow.path} uploads nothing if it times out"
            yield Diagnosis("workflows", "warning", message, "move its `timeout-minutes` to the job")


def _skips(use: Use) -> Iterator[Diagnosis]:
    own = use.workflow
    if use.is_off:
        yield Diagnosis("gate", "problem", f"{own.path} never runs Closeout", "remove `if: false`")
    elif condition(use.step):
        yield Diagnosis(
            "gate", "warning", f"{own.path} may skip its Closeout step", "remove that step's `if`"
        )
    ends = own.on.get("workflow_run", {})
    if "types" in ends and "completed" not in texts(ends["types"]):
        message = f"{own.path} does not run when a workflow ends"
        yield Diagnosis("gate", "problem", message, "add `completed` to `workflow_run.types`")
    for key in sorted({"branches", "branches-ignore"} & ends.keys()):
        message = f"{own.path} does not hear of pull requests from every branch"
        yield Diagnosis("gate", "problem", message, f"remove `workflow_run.{key}`")


def _missed_types(wake: Workflow) -> Iterator[Diagnosis]:
    template = files("closeout").joinpath(f"templates/workflows/{WAKE_WORKFLOW.rpartition('/')[2]}")
    [shipped], _ = read_workflows({WAKE_WORKFLOW: template.read_bytes()})
    for event in WAKE_EVENTS:
        needed = texts(shipped.on[event].get("types")) or _REVIEW_TYPES
        heard = texts(wake.on[event].get("types")) or _DEFAULT_TYPES.get(event, needed)
        if missed := [type for type in needed if type not in heard]:
            message = f"{WAKE_WORKFLOW} misses {listing(missed, 7)}, so a verdict can outlive its reasons"
            yield Diagnosis("gate", "problem", message, f"add that to `{event}.types`")


def checkouts(trusted: Sequence[Use]) -> Iterator[Diagnosis]:
    """Gate and review jobs can write verdicts, so no pull request's code may run in them."""
    for use in trusted:
        if any(map(may_check_out_a_pull, steps(use.job))):
            message = f"the {use.mode} job of {use.workflow.path} may check out a pull request's code"
            fix = "remove that step: Closeout needs no checkout there, and that code could forge a verdict"
            yield Diagnosis(use.mode, "problem", message, fix)


def unstarted_reviews(policy: Policy, reviewers: Sequence[Use]) -> Iterator[Diagnosis]:
    if any(not use.is_off for use in reviewers):
        return
    for item in policy.reviews:
        if not lists(item, "human"):
            message = f"no person's approval counts for {code(item.id)}, and no workflow starts a reviewer"
            fix = (
                "add closeout-review.yml with `closeout init --review codex` or `claude` (docs/reviewers.md),"
                " or `human` to `providers`; until then it needs a listed agent's own review on GitHub,"
                " a receipt if it takes them, or an override"
            )
            yield Diagnosis("review", "warning", message, fix)


def permissions(gates: Sequence[Use], recorders: Sequence[Use], reviewers: Sequence[Use]) -> list[Diagnosis]:
    found = [finding for use in gates for finding in _lacking(use, _GATE_NEEDS)]
    found += [finding for use in reviewers for finding in _lacking(use, _REVIEW_NEEDS)]
    for use in recorders:
        found += _lacking(use, _RECORD_NEEDS | ({"id-token": "write"} if use.input("server") else {}))
        if spare := [name for name in (*_GATE_NEEDS, "checks") if use.may(name, "write")]:
            message = f"{use.workflow.path} runs a pull request's code with write access to {listing(spare)}"
            found.append(
                Diagnosis("permissions", "warning", message, "make that job's `permissions` read-only")
            )
    return or_else(dict.fromkeys(found), "permissions", "each Closeout job has the permissions that it needs")


def _lacking(use: Use, needs: Mapping[str, str]) -> Iterator[Diagnosis]:
    if lacking := [f"{name}: {level}" for name, level in needs.items() if not use.may(name, level)]:
        message = f"the Closeout job of {use.workflow.path} is not granted {listing(lacking, 7)}"
        yield Diagnosis("permissions", "problem", message, "add that to the job's `permissions`")


def pins(uses: Sequence[Use]) -> list[Diagnosis]:
    found, fix = [], "write it as OWNER/REPO@SHA, with the full SHA of a commit of your copy of Closeout"
    for use in (use for use in uses if not use.action.startswith("./")):
        said, ref = f"{use.workflow.path} uses {code(use.action)}", use.action.partition("@")[2]
        if not ref.strip("0"):
            found.append(Diagnosis("pin", "problem", f"{said}, which names no commit", fix))
        elif not re.fullmatch("[0-9a-f]{40}", ref):
            found.append(Diagnosis("pin", "problem", f"{said}, which can be moved to other code", fix))
    if not found and len(versions := {use.action for use in uses}) > 1:
        message = f"the workflows use different versions: {listing(sorted(versions))}"
        found.append(
            Diagnosis("pin", "warning", message, "use one, since a gate may not read a newer record")
        )
    return or_else(dict.fromkeys(found), "pin", f"the workflows use {code(uses[0].action)}")
