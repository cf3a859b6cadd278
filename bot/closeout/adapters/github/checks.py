"""What is reported on a commit: everyone else's CI, and Closeout's own checks."""

import re
from datetime import datetime

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.conversation import account
from closeout.adapters.github.lookups import run_info, workflow_run
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.adapters.github.setup import branch_rules
from closeout.core.model.facts import Check, CheckState, Ci, WorkflowRun
from closeout.core.model.values import Value

RECORD_WORKFLOW = ".github/workflows/closeout-record.yml"
GATE_WORKFLOW = ".github/workflows/closeout-gate.yml"
WAKE_WORKFLOW = ".github/workflows/closeout-wake.yml"
SCHEDULE_WORKFLOW = ".github/workflows/closeout-schedule.yml"
REVIEW_WORKFLOW = ".github/workflows/closeout-review.yml"
GATE_EVENTS = (
    "workflow_run",
    "issue_comment",
    "issues",
    "status",
    "check_suite",
    "schedule",
    "workflow_dispatch",
)
WAKE_EVENTS = ("pull_request", "pull_request_review", "pull_request_review_comment")
REVIEW_EVENTS = ("workflow_run", "issue_comment")
REVIEW_STATUS = "closeout-review/"  # The item's id follows.
OUR_NAMES = re.compile(r"closeout(-observe)?(: .+)?")
_OUR_EXTERNAL_ID = re.compile(r"(pull/\d+|group/[0-9a-f]+) [0-9a-f]{32}")

# Whatever else GitHub says, now or in future, is a failure.
_STATES: dict[str, CheckState] = {
    **dict.fromkeys(("REQUESTED", "QUEUED", "IN_PROGRESS", "PENDING", "EXPECTED"), "pending"),
    **dict.fromkeys(("WAITING", "ACTION_REQUIRED"), "awaiting_approval"),
    **dict.fromkeys(("CANCELLED", "STALE"), "cancelled"),
    "SUCCESS": "success",
    "NEUTRAL": "neutral",
    "SKIPPED": "skipped",
}


class PublishedCheck(Value, frozen=True, kw_only=True):
    """Closeout's newest check run or commit status of one name."""

    state: CheckState
    pull: int | None  # The pull request that it was written for.
    content: str  # A check run's digest, or a status's description.
    id: int | None = None


def read(remote: Remote, commit: Json) -> tuple[Ci, dict[str, PublishedCheck]]:
    """A verdict that Closeout left while it ran the other way, as the App or as a workflow, is in neither."""
    checks, runs, reviews, ours = [], [], [], {}
    suites = queries.all_of_commit(remote, commit, queries.SUITES)
    _add_attempts(remote, commit["oid"], suites)
    for suite in suites:
        run, app = _workflow_run(suite), suite["app"]  # GitHub can leave the App out, even if it is ours.
        if run and _is_gate(remote, run):
            continue
        runs += [run] if run else []
        for node in queries.all_runs(remote, suite):
            name, id = node["name"], node["databaseId"]
            is_marked = _OUR_EXTERNAL_ID.fullmatch(node["externalId"] or "")
            is_ours = app["databaseId"] == remote.identity.app_id if app else is_marked
            if not (OUR_NAMES.fullmatch(name) and (is_ours or is_marked)):
                checks.append(_check(node, app["slug"] if app else suite["id"], run))
            elif is_ours and remote.identity.app_id:
                ours[id] = name, _our_check_run(node)
    published = dict(ours[id] for id in sorted(ours))
    for node in commit["status"]["contexts"] if commit["status"] else ():
        name, state, url = node["context"], _STATES.get(node["state"], "failure"), node["targetUrl"] or ""
        if OUR_NAMES.fullmatch(name) and ACTIONS.wrote(account(node["creator"])):
            if remote.identity.app_id is None:
                content = node["description"] or ""
                published[name] = PublishedCheck(state=state, pull=pull_in(url), content=content)
        elif name.startswith(REVIEW_STATUS):
            reviews.append(Check(name=name.removeprefix(REVIEW_STATUS), app="", state=state, url=url))
        else:
            checks.append(Check(name=name, app="", state=state, url=url))
    return Ci(tuple(checks), tuple(runs), tuple(reviews)), published


def required(remote: Remote, branch: str) -> frozenset[str]:
    """What the branch's rulesets and classic protection require. Never cached: no event tells of a change.

    REST is asked, since GraphQL's `refUpdateRule` can be null though a rule exists.
    """
    try:
        return frozenset(check.name for check in branch_rules(remote.client, remote.name, branch).required)
    except Missing:
        return frozenset()


def _add_attempts(remote: Remote, commit: str, suites: list[Json]) -> None:
    """Fills in each `runAttempt` from REST where GraphQL has none, as on Enterprise Server 3.21."""
    lacking = [run for suite in suites if (run := suite["workflowRun"]) and "runAttempt" not in run]
    listed = remote.client.pages(remote.path("actions/runs"), "workflow_runs", head_sha=commit)
    attempts = {run["id"]: run_info(run).attempt for run in listed} if lacking else {}
    for run in lacking:
        id = run["databaseId"]
        run["runAttempt"] = attempts.get(id) or workflow_run(remote.client, remote.name, id).attempt


def _state(node: Json) -> CheckState:
    return _STATES.get(node["conclusion"] if node["status"] == "COMPLETED" else node["status"], "failure")


def _check(node: Json, app: str, run: WorkflowRun | None) -> Check:
    at = node["completedAt"] or node["startedAt"]
    return Check(
        name=node["name"],
        app="github-actions" if run else app,
        state=_state(node),
        id=node["databaseId"],
        at=at and datetime.fromisoformat(at),
        run=run.id if run else None,
        url=node["url"],
    )


def _workflow_run(suite: Json) -> WorkflowRun | None:
    if (run := suite["workflowRun"]) is None:
        return None
    return WorkflowRun(
        id=run["databaseId"],
        attempt=run["runAttempt"],
        name=run["workflow"]["name"],
        # GitHub's built-in workflows, such as code scanning, have no file.
        path=run["file"]["path"] if run["file"] else run["workflow"]["resourcePath"],
        event=run["event"],
        state=_state(suite),
        url=run["url"],
        at=datetime.fromisoformat(run["updatedAt"]),
        created_at=datetime.fromisoformat(run["createdAt"]),
    )


def _is_gate(remote: Remote, run: WorkflowRun) -> bool:
    if run.path == WAKE_WORKFLOW:
        return run.event in (*WAKE_EVENTS, "push")
    if run.path == SCHEDULE_WORKFLOW:
        return run.event == "schedule"
    if run.path == REVIEW_WORKFLOW:
        return run.event in REVIEW_EVENTS
    return run.path in (GATE_WORKFLOW, remote.gate_workflow) and run.event in GATE_EVENTS


def _our_check_run(node: Json) -> PublishedCheck:
    subject, _, content = (node["externalId"] or "").partition(" ")
    return PublishedCheck(state=_state(node), pull=pull_in(subject), content=content, id=node["databaseId"])


def pull_in(place: str) -> int | None:
    match = re.search(r"\bpull/(\d+)(#|$)", place)
    return int(match[1]) if match else None
