"""The signed acceptance that a proof page links to."""

from fastapi import APIRouter, Response

from closeout.core.model.wording import short
from closeout.interfaces.web import messages
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import GET, CurrentVisit
from closeout.workflows.app import acceptances
from closeout.workflows.app.site import proof_page

router = APIRouter(prefix="/{owner}/{name}")


@router.api_route("/pull/{number}/acceptance", methods=GET)
@router.api_route("/group/{head}/acceptance", methods=GET)
def download(visit: CurrentVisit) -> Response:
    access, subject = visit.subject()
    head = proof_page.stored(visit.context, access.known, subject).verdict.head
    saved = {"Content-Disposition": f'attachment; filename="acceptance-{short(head)}.json"'}
    return messages.json(acceptances.of_head(visit.context, subject, head), headers=answers.HEADERS | saved)
