"""The pages of a server that has no App yet."""

from anyio.to_thread import run_sync
from fastapi import APIRouter, Request, Response
from msgspec import json

from closeout.adapters.github.client import Missing
from closeout.adapters.github.manifest import NEEDS
from closeout.core.model.errors import CloseoutError, Unavailable
from closeout.interfaces.web import messages
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import GET, CurrentVisit
from closeout.views.pages import Frame, render
from closeout.workflows.app.authentication import Forbidden
from closeout.workflows.app.site.setup import AppChoices, BadChoices, Setup

_USE_THE_LINK = "Closeout is not set up yet; open the link that `closeout serve` printed when it started"

router = APIRouter()


def until_set_up(setup: Setup) -> APIRouter:
    """Every route of a server that has no App yet."""

    async def page(request: Request) -> Response:
        try:
            if request.url.path == "/setup/callback":
                return await run_sync(_finish, setup, request)
            if not setup.opens_with(request.query_params.get("key", "")):
                raise Forbidden(_USE_THE_LINK)
            if request.method == "POST":
                return _begin(setup, request, await answers.read_form(request))
            return _ask(setup, setup.settled(AppChoices("", "", "")))
        except CloseoutError as error:
            return answers.failure(error, Frame(), title="Set-up cannot go on")

    async def elsewhere(request: Request) -> Response:
        if "text/html" not in request.headers.get("accept", ""):
            raise Unavailable(_USE_THE_LINK)
        return answers.failure(Unavailable(_USE_THE_LINK), Frame(), title="Nearly there")

    routes = APIRouter()
    routes.add_route("/setup", page, ["GET", "POST"])
    routes.add_route("/setup/callback", page, ["GET"])
    # Report healthy: an orchestrator would otherwise restart the server, which changes the set-up link.
    routes.add_route("/healthz", lambda _: messages.json({"status": "awaiting set-up"}), ["GET"])
    routes.add_route("/{path:path}", elsewhere, ["GET", "POST", "PUT"])
    return routes


@router.api_route("/setup", methods=[*GET, "POST"])
@router.api_route("/setup/callback", methods=GET)
def closed(visit: CurrentVisit) -> Response:
    error = Missing(
        "Closeout is set up, so this page is closed; the App is installed from its settings on GitHub"
    )
    return answers.failure(error, visit.frame, title="Already set up", link=("Home", f"{visit.site.root}/"))


def _ask(setup: Setup, choices: AppChoices, problems: dict[str, str] | None = None) -> Response:
    fixed = {"public_url": setup.public_url, "github_url": setup.api_url}
    page = render("setup.html", Frame(), choices=choices, fixed=fixed, problems=problems or {})
    return answers.html(page, 400 if problems else 200)


def _begin(setup: Setup, request: Request, fields: dict[str, str]) -> Response:
    choices = setup.settled(AppChoices(*(fields.get(name, "") for name in AppChoices._fields)))
    try:
        registration = setup.begin(choices, f"{request.url.scheme}://{request.url.netloc}")
    except BadChoices as refusal:
        return _ask(setup, choices, refusal.problems)
    manifest = json.encode(registration.manifest).decode()
    page = render(
        "setup_confirm.html", Frame(), choices=choices, url=registration.url, manifest=manifest, needs=NEEDS
    )
    return answers.html(page, 200, f"{choices.github_url}/")


def _finish(setup: Setup, request: Request) -> Response:
    query = request.query_params
    done = setup.finish(query.get("state", ""), query.get("code", ""))
    return answers.html(render("setup_done.html", Frame(), done=done))
