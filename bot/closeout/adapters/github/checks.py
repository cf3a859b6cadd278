"""What is reported on a commit: everyone else's CI, and Closeout's own checks."""

import re

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json
from closeout.adapters.github.conversation import account
from closeout.adapters.github.remote import Remote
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
    checks, runs, reviews, ours = [], [], [], {}
    for suite in queries.all_of_commit(remote, commit, queries.SUITES):
        run, app = _workflow_run(suite), suite["app"] or {"databaseId": 0, "slug": "unknown"}
        if run and _is_gate(remote, run):
            continue
        runs += [run] if run else []
        for node in queries.all_runs(remote, suite):
            name, id = node["name"], node["databaseId"]
            if app["databaseId"] == remote.identity.app_id and OUR_NAMES.fullmatch(name):
                ours[id] = name, _our_check_run(node)
            else:
                job_of = run.id if run else None
                checks.append(
                    Check(name=name, app=app["slug"], state=_state(node), id=id, run=job_of, url=node["url"])
                )
    published = dict(ours[id] for id in sorted(ours))
    for node in commit["status"]["contexts"] if commit["status"] else ():
        name, state, url = node["context"], _STATES.get(node["state"], "failure"), node["targetUrl"] or ""
        mine = remote.identity.app_id is None and remote.identity.wrote(account(node["creator"]))
        if mine and OUR_NAMES.fullmatch(name):
            published[name] = PublishedCheck(
                state=state, pull=pull_in(url), content=node["description"] or ""
            )
        elif name.startswith(REVIEW_STATUS):
            reviews.append(Check(name=name.removeprefix(REVIEW_STATUS), app="", state=state, url=url))
        else:
            checks.append(Check(name=name, app="", state=state, url=url))
    return Ci(tuple(checks), tuple(runs), tuple(reviews)), published


def required(remote: Remote, branch: str) -> frozenset[str]:
    """What the branch's rulesets and classic protection require. Never cached: no event tells of a change."""
    ref = remote.query(queries.REQUIRED, ref=f"refs/heads/{branch}")["ref"]
    if ref is None:
        return frozenset()
    classic = (ref["refUpdateRule"] or {}).get("requiredStatusCheckContexts") or ()
    rules = [rule["parameters"] or {} for rule in (ref["rules"]["nodes"] if ref["rules"] else ())]
    return frozenset(
        [*classic, *(c["context"] for rule in rules for c in rule.get("requiredStatusChecks", ()))]
    )


def _state(node: Json) -> CheckState:
    return _STATES.get(node["conclusion"] if node["status"] == "COMPLETED" else node["status"], "failure")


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
    )


def _is_gate(remote: Remote, run: WorkflowRun) -> bool:
    if run.path == WAKE_WORKFLOW:
        return run.event in WAKE_EVENTS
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
