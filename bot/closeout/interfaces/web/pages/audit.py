"""A repository's audit, as a page and as files."""

import re
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from closeout.core.audit.report import Audit, read_since
from closeout.interfaces.web import messages
from closeout.interfaces.web.dependencies import PATTERNS
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import GET, CurrentVisit
from closeout.views import audit as view
from closeout.views.pages import render
from closeout.workflows.app.audit import audit_repository
from closeout.workflows.app.site import sign_in

MOST_LISTED = 200

router = APIRouter(prefix="/{owner}/{name}")


@router.api_route("/audit", methods=GET)
def page(visit: CurrentVisit) -> Response:
    audit = _audit(visit)
    shown = render(
        "audit.html",
        visit.frame,
        audit=audit,
        words=view,
        most=MOST_LISTED,
        repository_url=f"{visit.site.root}/{audit.repository}",
        query=f"?{urlencode({'since': audit.since.isoformat()})}" if audit.since else "",
    )
    return answers.html(shown)


@router.api_route("/audit.csv", methods=GET)
def as_csv(visit: CurrentVisit) -> Response:
    content = view.audit_csv(_audit(visit)).encode("utf-8-sig")  # Excel needs the mark to read UTF-8.
    return Response(content, headers=_download("audit.csv"), media_type="text/csv")


@router.api_route("/audit.json", methods=GET)
def as_json(visit: CurrentVisit) -> Response:
    return messages.json(_audit(visit), headers=_download("audit.json"))


def _audit(visit: CurrentVisit) -> Audit:
    path = visit.request.path_params
    if not all(re.fullmatch(PATTERNS[name], value) for name, value in path.items()):
        raise sign_in.Hidden
    access = sign_in.access(visit.context, visit.visitor, f"{path['owner']}/{path['name']}")
    since = read_since(visit.request.query_params.get("since") or None)
    return audit_repository(visit.context, access.known, since)


def _download(name: str) -> dict[str, str]:
    return answers.HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}
