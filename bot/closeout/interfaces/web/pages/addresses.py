"""Addresses that people guess or mistype."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from closeout.adapters.github.client import Missing
from closeout.interfaces.web import messages
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import GET, CurrentVisit
from closeout.views.pages import Frame

router = APIRouter()


@router.api_route("/{owner}/{name}", methods=GET)
def repository(visit: CurrentVisit) -> Response:
    known = visit.repository().known
    return answers.redirect(f"{visit.site.root}/{known.name}/audit")


async def unknown(request: Request, error: Exception) -> Response:
    """For a request that no route takes. A program still gets JSON."""
    path, root = request.scope["path"], request.app.state.site.root
    if request.method in GET and not path.startswith("/api/"):
        if path.endswith("/"):
            query = f"?{request.url.query}" if request.url.query else ""
            return answers.redirect(f"{root}/{quote(path.strip('/'), safe='/:')}{query}")
        if "text/html" in request.headers.get("accept", ""):
            nothing = Missing("there is no page at this address")
            return answers.failure(nothing, Frame(home=f"{root}/"), link=("Home", f"{root}/"))
    return await messages.failure(request, error)
