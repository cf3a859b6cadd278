"""`/api/v1`: the operations on a whole repository, and the App's keys."""

from fastapi import APIRouter, Depends, Response

from closeout.core.audit.report import Audit, read_since
from closeout.core.model.acceptance import PublishedKeys
from closeout.formats.api.signed import SignedAcceptance
from closeout.interfaces.web import dependencies, messages
from closeout.interfaces.web.dependencies import AppContext, PathCommit, ReadableRepository
from closeout.interfaces.web.openapi import FAILURES, bodies
from closeout.workflows.app import acceptances, keys
from closeout.workflows.app.audit import audit_repository

router = APIRouter(prefix="/api/v1", default_response_class=Response, responses=FAILURES)
operations = APIRouter(
    prefix="/repos/{owner}/{name}",
    tags=["Repositories"],
    dependencies=[Depends(dependencies.repository)],
    default_response_class=Response,
)


@operations.get("/audit", operation_id="repositories_audit", openapi_extra=bodies(gives=Audit))
def audit(context: AppContext, known: ReadableRepository, since: str | None = None) -> Response:
    """Each merged pull request as it stood at its merge, from the date that the query's `since` gives."""
    return messages.json(audit_repository(context, known, read_since(since)))


@operations.get(
    "/commits/{commit}/acceptance",
    operation_id="repositories_acceptance",
    openapi_extra=bodies(gives=SignedAcceptance),
)
def acceptance(commit: PathCommit, context: AppContext, known: ReadableRepository) -> Response:
    """The signed acceptance of this head, or of the head that this commit merged."""
    return messages.json(acceptances.of_commit(context, known, commit))


@router.get("/keys", tags=["Keys"], operation_id="keys", openapi_extra=bodies(gives=PublishedKeys))
def published_keys(context: AppContext) -> Response:
    """The public keys that sign acceptances."""
    return messages.json(keys.published(context.database))


router.include_router(operations)
