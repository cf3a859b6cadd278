"""`/api/v1`: the operations on a whole repository."""

from fastapi import APIRouter, Depends, Response

from closeout.core.audit.report import Audit, read_since
from closeout.interfaces.web import dependencies, messages
from closeout.interfaces.web.dependencies import AppContext, ReadableRepository
from closeout.interfaces.web.openapi import FAILURES, bodies
from closeout.workflows.app.audit import audit_repository

router = APIRouter(
    prefix="/api/v1/repos/{owner}/{name}",
    tags=["Repositories"],
    dependencies=[Depends(dependencies.repository)],
    default_response_class=Response,
    responses=FAILURES,
)


@router.get("/audit", operation_id="repositories_audit", openapi_extra=bodies(gives=Audit))
def audit(context: AppContext, known: ReadableRepository, since: str | None = None) -> Response:
    """Each merged pull request as it stood at its merge, from the date that the query's `since` gives."""
    return messages.json(audit_repository(context, known, read_since(since)))
