"""Check suites, check runs, statuses and workflow runs."""

# ruff: noqa: N803  (arguments have their GraphQL names)

from tests.standin.graph import code, pulls, repositories
from tests.standin.graph.common import actor, as_user, node
from tests.standin.model.base import iso
from tests.standin.model.checks import combined_state


def _upper(word):
    return word and word.upper()


def _is_required(repo, name):
    def required(pullRequestNumber):
        base = repo.issues[pullRequestNumber].base
        return any(name in rules.get(base, ()) for rules in (repo.ruleset_checks, repo.protection_checks))

    return required


def rollup(repo, sha):
    runs = [run for it in repo.suites.get(sha, ()) for run in it.latest_runs]
    statuses = repo.latest_statuses(sha)
    if not runs and not statuses:
        return None
    states = {it.state for it in runs + statuses} - {"success", "neutral", "skipped"}
    state = "FAILURE" if states - {"queued", "in_progress", "pending"} else "PENDING" if states else "SUCCESS"
    nodes = [*map(check_run, runs), *map(_context, statuses)]
    contexts = {"nodes": nodes, "checkRunCount": len(runs), "statusContextCount": len(statuses)}
    return {"state": state, "contexts": contexts, "commit": lambda: code.commit(repo, sha)}


def status(repo, sha):
    if not (statuses := repo.latest_statuses(sha)):
        return None
    contexts = {it.context: _context(it) for it in statuses}
    return {
        "state": combined_state(statuses).upper(),
        "contexts": list(contexts.values()),
        "context": lambda name: contexts.get(name),
    }


def _context(it):
    return node("StatusContext", it) | {
        "context": it.context,
        "state": it.state.upper(),
        "description": it.description,
        "targetUrl": it.target_url,
        "creator": lambda: actor(it.creator),
        "commit": lambda: code.commit(it.repository, it.sha),
        "isRequired": _is_required(it.repository, it.context),
    }


def suites(repo, sha, appId=None, checkName=None):
    chosen = [it for it in repo.suites.get(sha, ()) if appId in (None, it.app.id)]
    return [suite(it) for it in chosen if checkName in (None, *(run.name for run in it.runs))]


def suite(it):
    def runs(checkType="LATEST", appId=None, checkName=None, status=None, statuses=None, conclusions=None):
        return [
            check_run(run)
            for run in (it.runs if checkType == "ALL" else it.latest_runs)
            if appId in (None, it.app.id)
            and checkName in (None, run.name)
            and status in (None, run.status.upper())
            and (not statuses or run.status.upper() in statuses)
            and (not conclusions or _upper(run.conclusion) in conclusions)
        ]

    repo, run, (status, conclusion) = it.repository, it.workflow_run, it.progress
    return node("CheckSuite", it) | {
        "app": node("App", it.app) | {"slug": it.app.slug, "name": it.app.name} if it.names_app else None,
        "status": status.upper(),
        "conclusion": _upper(conclusion),
        "url": f"{repo.url}/commit/{it.sha}/checks?check_suite_id={it.id}",
        "branch": lambda: it.branch and repositories.ref(repo, it.branch),
        "commit": lambda: code.commit(repo, it.sha),
        "creator": lambda: as_user(run and run.actor),
        "repository": lambda: repositories.repository(repo),
        "matchingPullRequests": lambda: [pulls.pull(pull) for pull in it.pulls],
        "workflowRun": lambda: run and workflow_run(run),
        "checkRuns": lambda filterBy=None: runs(**filterBy or {}),
    }


def check_run(it):
    return node("CheckRun", it) | {
        "name": it.name,
        "status": it.status.upper(),
        "conclusion": _upper(it.conclusion),
        "startedAt": iso(it.started_at),
        "completedAt": iso(it.completed_at),
        "title": it.title,
        "summary": it.summary,
        "text": it.text,
        "externalId": it.external_id,
        "detailsUrl": it.details_url,
        "url": it.url,
        "permalink": it.url,
        "checkSuite": lambda: suite(it.suite),
        "isRequired": _is_required(it.repository, it.name),
        "annotations": lambda: [
            {"path": note["path"], "message": note["message"], "title": note.get("title")}
            for note in it.annotations
        ],
    }


def workflow_run(it):
    repo = it.repository

    def located(path):
        return {"resourcePath": f"/{repo.full_name}/{path}", "url": f"{repo.url}/{path}"}

    workflow = {
        "id": f"Workflow_{it.workflow_id}",
        "databaseId": it.workflow_id,
        "name": it.name,
        "state": "ACTIVE",
    }
    file = {
        "path": it.path,
        "repositoryName": repo.full_name,
        "repositoryFileUrl": f"{repo.url}/blob/{it.sha}/{it.path}",
    }
    return (
        node("WorkflowRun", it)
        | located(f"actions/runs/{it.id}")
        | {
            "event": it.event,
            "runNumber": it.number,
            "runAttempt": it.attempt,
            "displayTitle": it.pull.title if it.pull else it.name,
            "checkSuite": lambda: suite(it.suite),
            "file": file | located(f"actions/runs/{it.id}/workflow"),
            "workflow": workflow | located(f"actions/workflows/{it.path.rpartition('/')[2]}"),
        }
    )
