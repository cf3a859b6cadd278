"""Who is calling the API, and what they may do to the pull request or merge group that they name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from closeout.adapters.database import repositories, subscriptions
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.github import lookups, oidc
from closeout.adapters.github.client import BadCredentials, Client, Denied, Missing
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.facts import Account
from closeout.core.model.records import Recorder, WorkflowAttempt
from closeout.core.model.wording import code, short
from closeout.workflows.app.context import Context

_QUEUE_BRANCH = re.compile(r"refs/heads/gh-readonly-queue/(.+)/pr-\d+-[0-9a-f]+")


class Unidentified(Refused):
    """There is no token, or it proves nothing."""


class Forbidden(Refused):
    """The caller is known, and may not do this."""


@dataclass(frozen=True)
class Request:
    token: str | None
    repository: str
    target: int | str | None  # A pull request's number, a merge group's head, or the whole repository.


@dataclass(frozen=True)
class Caller:
    known: InstalledRepository
    subject: Subject
    group_base: str | None
    recorder: Recorder | None = None  # None if the caller may only read.
    commit: str | None = None  # For a workflow run: the only commit that it may record for.
    account: Account | None = None  # A person with write access.

    def recorder_of(self, commit: str | None = None) -> Recorder:
        if self.recorder is None:
            raise Forbidden(f"recording needs a person's token with write access to {code(self.known.name)}")
        if commit and self.commit and commit != self.commit:
            raise Forbidden(
                f"the record is for {short(commit)}, but the workflow run for {short(self.commit)}"
            )
        return self.recorder


def identify(context: Context, request: Request) -> Caller:
    """Raises Missing alike for a repository that is absent and one that the caller may not read."""
    if request.token is None:
        return _caller(context, request, _public(context, request))
    if oidc.is_jwt(request.token):
        return _workflow(context, request, request.token)
    return _person(context, request)


def readable(context: Context, request: Request) -> InstalledRepository:
    """The repository, if the caller may read it. Any workflow of a repository may read that repository."""
    if request.token is None:
        return _public(context, request)
    if oidc.is_jwt(request.token):
        job = _job(context, request, request.token)
        return _installed(context, request, job.repository_id, job.repository, ask=False)
    with _as_caller(context, request) as client:
        found = lookups.repository(client, request.repository)
    return _installed(context, request, found.id, found.name, ask=False)


def _public(context: Context, request: Request) -> InstalledRepository:
    with context.database.reading() as connection:
        known = repositories.named(connection, request.repository)
    if known is None or known.private:
        raise _absent(request)
    return known


@contextmanager
def _as_caller(context: Context, request: Request) -> Iterator[Client]:
    """A client with the caller's own token, so a stranger spends only their own rate limit."""
    try:
        with Client(context.github.api_url, request.token) as client:
            yield client
    except BadCredentials:
        raise Unidentified("GitHub does not accept the token") from None
    except (Missing, Denied):
        raise _absent(request) from None
    except Unavailable as error:
        raise Unavailable(f"your token could not be checked: {error}", error.retry_after) from None


def _person(context: Context, request: Request) -> Caller:
    with _as_caller(context, request) as client:
        found, account = lookups.repository(client, request.repository), None
        if lookups.own_permission(client, found.name) in ("write", "admin"):
            with suppress(Denied):  # An App's or a workflow's token has no user.
                account = lookups.user(client)
    known = _installed(context, request, found.id, found.name, ask=account is not None)
    recorder = Recorder("local", account.login) if account else None
    return replace(_caller(context, request, known, recorder), account=account)


def _job(context: Context, request: Request, token: str) -> oidc.JobClaims:
    try:
        job = context.issuer.verify(token)
    except Refused as refusal:
        raise Unidentified(*refusal.reasons) from None
    if job.repository.lower() != request.repository.lower():
        raise Forbidden(f"the OIDC token is of {code(job.repository)}, not {code(request.repository)}")
    return job


def _workflow(context: Context, request: Request, token: str) -> Caller:
    job = _job(context, request, token)
    event = "pull_request" if isinstance(request.target, int) else "merge_group"
    if job.event_name != event:
        raise Forbidden(f"the OIDC token is of a {code(job.event_name)} workflow, not {code(event)}")
    if event == "pull_request" and job.ref != f"refs/pull/{request.target}/merge":
        raise Forbidden(f"the OIDC token is of {code(job.ref)}, not pull request {request.target}")

    known = _installed(context, request, job.repository_id, job.repository, ask=True)

    def fetch() -> lookups.RunInfo:
        with context.github.client(known.installation) as client:
            return lookups.workflow_run(client, known.name, job.run_id)

    try:
        # The run's event, head and path never change, so it can be cached.
        run = context.github.cache.get((known.id, "run", job.run_id), fetch)
    except Missing:
        raise Forbidden(f"GitHub has no workflow run {job.run_id} in {code(known.name)}") from None
    if run.event != event or (event == "merge_group" and run.head_sha != request.target):
        raise Forbidden(f"workflow run {run.id} is a {code(run.event)} run of {short(run.head_sha)}")

    # A merge group's workflow can call before the group's webhook arrives. Its branch names the base.
    queued = _QUEUE_BRANCH.fullmatch(job.ref)
    caller = _caller(context, request, known, group_base=queued[1] if queued else None)
    base = caller.group_base or job.base_ref
    attempt = WorkflowAttempt(run=run.id, attempt=job.run_attempt, path=run.path, base=base)
    return replace(caller, recorder=Recorder("actions", workflow=attempt), commit=run.head_sha)


def _installed(context: Context, request: Request, id: int, name: str, *, ask: bool) -> InstalledRepository:
    """The stored repository. With `ask`, an unknown one is looked up on GitHub: no webhook announces
    an installation that is older than the server.
    """
    with context.database.reading() as connection:
        known = repositories.find(connection, id)
    if known and known.installed and (known.name.lower() == name.lower() or not ask):
        return known
    with suppress(Missing):
        if ask and (found := context.look_up(name)).id == id:
            return found
    raise _absent(request)


def _caller(
    context: Context,
    request: Request,
    known: InstalledRepository,
    recorder: Recorder | None = None,
    group_base: str | None = None,
) -> Caller:
    if isinstance(request.target, int):
        return Caller(known, Subject.pull(known.id, request.target), None, recorder)
    assert request.target, "only `readable` takes a whole repository"
    subject = Subject.group(known.id, request.target)
    with context.database.reading() as connection:
        watch = subscriptions.find(connection, subject)
    if watch is None and group_base is None:
        raise Missing(f"{code(known.name)} has no merge group {short(request.target)}")
    return Caller(known, subject, watch.base if watch else group_base, recorder)


def _absent(request: Request) -> Missing:
    return Missing(f"{code(request.repository)} does not exist, lacks the App, or is not yours to read")
