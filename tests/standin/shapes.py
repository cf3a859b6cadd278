"""The model as the JSON of REST replies and webhooks. `schemas.fill` adds the other required fields."""

from datetime import UTC, datetime, timedelta

from tests.standin.messages import PREFIX
from tests.standin.model.base import iso
from tests.standin.model.pulls import PullRequest


def api(thing, path=""):
    return thing.github.url + PREFIX.get() + path


def at(repo, path=""):
    return api(repo, f"/repos/{repo.full_name}{path}")


def _ids(thing):
    return {"id": thing.id, "node_id": thing.node_id}


def _dated(thing, copied=""):
    dates = {"created_at": iso(thing.created_at), "updated_at": iso(thing.updated_at)}
    return _ids(thing) | dates | {name: getattr(thing, name) for name in copied.split()}


def user(account):
    if account is None or account.deleted:
        return None
    links = {
        "url": api(account, f"/users/{account.login}"),
        "html_url": f"{account.github.url}/{account.login}",
    }
    return _ids(account) | links | {"login": account.login, "type": account.type}


def _written(thing):
    return {"user": user(thing.author), "html_url": thing.url, "author_association": association(thing)}


def association(thing):
    """Not a permission: a collaborator may only be able to read."""
    repo = thing.repository
    return "OWNER" if thing.author is repo.owner else "COLLABORATOR" if thing.author in repo.roles else "NONE"


def app(it):
    links = {"html_url": f"{it.github.url}/apps/{it.slug}", "owner": user(it.bot)}
    return _dated(it, "slug name permissions events") | links


def installation(it):
    return _dated(it, "permissions events") | {
        "account": user(it.account),
        "app_id": it.github.app.id,
        "app_slug": it.github.app.slug,
        "target_id": it.account.id,
        "target_type": it.account.type,
        "repository_selection": "selected",
        "access_tokens_url": api(it, f"/app/installations/{it.id}/access_tokens"),
        "repositories_url": api(it, "/installation/repositories"),
        "suspended_at": iso(it.suspended_at),
    }


def repository(repo):
    return _dated(repo, "name full_name private default_branch") | {
        "owner": user(repo.owner),
        "fork": bool(repo.upstream),
        "visibility": "private" if repo.private else "public",
        "url": at(repo),
        "html_url": repo.url,
        "clone_url": repo.path.as_uri(),
    }


def issue(it):
    url = at(it.repository, f"/issues/{it.number}")
    shape = _dated(it, "number title state") | _written(it)
    shape |= {"url": url, "comments_url": f"{url}/comments", "repository_url": at(it.repository)}
    shape |= {"body": it.body or None, "closed_at": iso(it.closed_at), "comments": len(it.comments)}
    shape["assignees"] = [user(account) for account in it.assignees if not account.deleted]
    if isinstance(it, PullRequest):
        shape["pull_request"] = {"url": at(it.repository, f"/pulls/{it.number}"), "html_url": it.url}
    return shape


def simple_pull(it):
    def end(repo, ref, sha):
        label = f"{repo.owner.login}:{ref}"
        return {
            "label": label,
            "ref": ref,
            "sha": sha,
            "user": ghost_or(repo.owner),
            "repo": repository(repo),
        }

    shape = {key: value for key, value in issue(it).items() if key not in ("pull_request", "comments")}
    return shape | {
        "url": at(it.repository, f"/pulls/{it.number}"),
        "issue_url": shape["url"],
        "user": ghost_or(it.author),
        "draft": it.draft,
        "head": end(it.head_repository, it.branch, it.head),
        "base": end(it.repository, it.base, it.base_sha),
        "stack": it.stack_base and {"base": {"ref": it.stack_base, "sha": it.repository.tip(it.stack_base)}},
        "merge_commit_sha": it.merge_commit,
        "merged_at": iso(it.closed_at) if it.merged else None,
    }


def ghost_or(account):
    """Where the schema allows no null, a deleted account is `ghost`."""
    return user(account) or {"login": "ghost", "id": 10137, "type": "User"}


def pull(it):
    counts = {"commits": len(it.commits), "changed_files": len(it.changes), "comments": len(it.comments)}
    return simple_pull(it) | counts | {"merged": it.merged, "mergeable": it.mergeable}


def linked_pull(it):
    repo = {"id": it.repository.id, "name": it.repository.name, "url": at(it.repository)}
    return {
        "id": it.id,
        "number": it.number,
        "url": at(it.repository, f"/pulls/{it.number}"),
        "head": {"ref": it.branch, "sha": it.head, "repo": repo},
        "base": {"ref": it.base, "sha": it.base_sha, "repo": repo},
    }


def change(it):
    shape = {"filename": it.path, "status": it.status, "sha": it.sha, "changes": it.additions + it.deletions}
    optional = {
        "previous_filename": it.previous_path,
        "patch": it.patch if len(it.patch or "") < 2**18 else None,
    }
    shape |= {"additions": it.additions, "deletions": it.deletions}
    return shape | {name: value for name, value in optional.items() if value}


def _person(it):
    return {"name": it.name, "email": it.email, "date": iso(it.date)}


def account_of(github, email):
    return next((a for a in list(github.accounts.values()) if a.email == email and not a.deleted), None)


def simple_commit(it):
    people = {"author": _person(it.author), "committer": _person(it.committer)}
    return people | {
        "id": it.sha,
        "tree_id": it.tree,
        "message": it.message,
        "timestamp": iso(it.committer.date),
    }


def commit(repo, sha):
    it, signed = repo.git.commit(sha), sha in repo.github.signed
    inner = {"author": _person(it.author), "committer": _person(it.committer), "message": it.message}
    inner["verification"] = {"verified": signed, "reason": "valid" if signed else "unsigned"}
    return {
        "sha": sha,
        "url": at(repo, f"/commits/{sha}"),
        "html_url": f"{repo.url}/commit/{sha}",
        "commit": inner | {"tree": {"sha": it.tree}},
        "author": user(account_of(repo.github, it.author.email)),
        "committer": user(account_of(repo.github, it.committer.email)),
        "parents": [{"sha": parent, "url": at(repo, f"/commits/{parent}")} for parent in it.parents],
    }


def comment(it):
    url, subject = at(it.repository, f"/issues/comments/{it.id}"), f"/issues/{it.subject.number}"
    return _dated(it, "body") | _written(it) | {"url": url, "issue_url": at(it.repository, subject)}


def reaction(it):
    return _ids(it) | {"user": user(it.author), "content": it.content, "created_at": iso(it.created_at)}


def review(it):
    shape = _ids(it) | _written(it) | {"body": it.body, "state": it.state, "commit_id": it.commit}
    return shape | ({"submitted_at": iso(it.submitted_at)} if it.submitted_at else {})


def review_comment(it):
    place = {"path": it.thread.path, "line": it.thread.line, "pull_request_review_id": it.review.id}
    commits = {"commit_id": it.review.pull.head, "original_commit_id": it.original_commit}
    return _dated(it, "body") | _written(it) | place | commits


def check_suite(it):
    status, conclusion = it.progress
    return _dated(it) | {
        "head_sha": it.sha,
        "head_branch": it.branch,
        "status": status,
        "conclusion": conclusion,
        "app": app(it.app),
        "pull_requests": [linked_pull(pull) for pull in it.pulls],
        "latest_check_runs_count": len(it.latest_runs),
        "head_commit": simple_commit(it.repository.git.commit(it.sha)),
        "repository": repository(it.repository),
    }


def _progress(run):
    times = {"started_at": iso(run.started_at), "completed_at": iso(run.completed_at)}
    state = {"name": run.name, "head_sha": run.sha, "status": run.status, "conclusion": run.conclusion}
    return _ids(run) | times | state | {"html_url": run.url}


def check_run(it):
    url = at(it.repository, f"/check-runs/{it.id}")
    annotations = {"annotations_count": len(it.annotations), "annotations_url": f"{url}/annotations"}
    return _progress(it) | {
        "url": url,
        "details_url": it.details_url,
        "external_id": it.external_id or "",
        "output": {"title": it.title, "summary": it.summary, "text": it.text} | annotations,
        "check_suite": {"id": it.suite.id},
        "app": app(it.suite.app),
        "pull_requests": [linked_pull(pull) for pull in it.suite.pulls],
    }


def status(it):
    return _dated(it, "state context description target_url") | {"creator": user(it.creator)}


def workflow_run(it, attempt=None):
    attempt, url = attempt or it.attempts[-1], at(it.repository, f"/actions/runs/{it.id}")
    from_fork = it.head_repository is not it.repository
    return _dated(it, "name path event workflow_id") | {
        "head_sha": it.head,
        "head_branch": it.branch,
        "display_title": it.pull.title if it.pull else it.name,
        "run_number": it.number,
        "run_attempt": attempt.number,
        "run_started_at": iso(attempt.started_at),
        "status": attempt.status,
        "conclusion": attempt.conclusion,
        "check_suite_id": it.suite.id,
        "check_suite_node_id": it.suite.node_id,
        "actor": ghost_or(it.actor),
        "triggering_actor": ghost_or(it.actor),
        "pull_requests": [] if from_fork else [linked_pull(pull) for pull in it.suite.pulls],
        "head_commit": simple_commit(it.repository.git.commit(it.head)),
        "repository": repository(it.repository),
        "head_repository": repository(it.head_repository),
        "url": url,
        "html_url": it.url,
        "jobs_url": f"{url}/jobs",
        "artifacts_url": f"{url}/artifacts",
    }


def job(it, attempt):
    run = it.suite.workflow_run
    return _progress(it) | {
        "run_id": run.id,
        "run_attempt": attempt.number,
        "workflow_name": run.name,
        "head_branch": run.branch,
        "created_at": iso(it.created_at),
        "url": at(it.repository, f"/actions/jobs/{it.id}"),
        "check_run_url": at(it.repository, f"/check-runs/{it.id}"),
    }


def artifact(it):
    run, url = it.run, at(it.repository, f"/actions/artifacts/{it.id}")
    source = {"id": run.id, "repository_id": run.repository.id, "head_repository_id": run.head_repository.id}
    return _dated(it, "name expired digest") | {
        "size_in_bytes": len(it.data),
        "url": url,
        "archive_download_url": f"{url}/zip",
        "expires_at": iso(it.created_at + timedelta(days=0 if it.expired else 90)),
        "workflow_run": source | {"head_branch": run.branch, "head_sha": run.head},
    }


def merge_group(it):
    refs = {"head_ref": f"refs/heads/{it.branch}", "base_ref": f"refs/heads/{it.base}"}
    head_commit = simple_commit(it.repository.git.commit(it.head))
    return refs | {"head_sha": it.head, "base_sha": it.base_sha, "head_commit": head_commit}


def expiry(seconds):
    return iso(datetime.fromtimestamp(seconds, UTC))
