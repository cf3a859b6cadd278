"""The pages of a server that has no App yet."""

from contextlib import suppress

from fastapi import APIRouter, Depends, Request, Response
from msgspec import json

from closeout.adapters.github.client import Missing
from closeout.adapters.github.manifest import NEEDS, install_url
from closeout.core.model.errors import CloseoutError, Refused, Unavailable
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

    routes = APIRouter()

    @routes.api_route("/setup", methods=[*GET, "POST"], dependencies=[Depends(_errors_as_pages)])
    async def choose(request: Request, key: str = "") -> Response:
        if not setup.opens_with(key):
            raise Forbidden(_USE_THE_LINK)
        if request.method == "POST":
            return _begin(setup, request, await answers.read_form(request))
        return _ask(setup, setup.settled(AppChoices("", "", "")))

    @routes.api_route("/setup/callback", methods=GET, dependencies=[Depends(_errors_as_pages)])
    def finish(request: Request, state: str = "", code: str = "") -> Response:
        try:
            return answers.html(render("setup_done.html", Frame(), done=setup.finish(state, code)))
        except Unavailable as error:
            advice = "Reload this page to try again. GitHub keeps the registration for an hour."
            again = ("Try again", f"?{request.url.query}")
            return answers.failure(error, Frame(), advice=advice, link=again)
        except Refused as error:
            # Only the holder of an earlier link has a known state, so it may learn this server's link.
            link = ("Start again", f"../setup?key={setup.key}") if setup.registrations.find(state) else None
            return answers.failure(error, Frame(), title="Set-up cannot go on", link=link)

    @routes.api_route("/healthz", methods=GET)
    async def alive() -> Response:
        """Healthy, or an orchestrator would restart the server, which changes the set-up link."""
        return messages.json({"status": "awaiting set-up"})

    @routes.api_route("/{path:path}", methods=[*GET, "POST", "PUT"])
    async def elsewhere(request: Request) -> Response:
        if "text/html" not in request.headers.get("accept", ""):
            raise Unavailable(_USE_THE_LINK)
        return answers.failure(Unavailable(_USE_THE_LINK), Frame(), title="Nearly there")

    return routes


async def _errors_as_pages(request: Request) -> None:
    request.state.error_page = lambda error: answers.failure(error, Frame(), title="Set-up cannot go on")


@router.api_route("/setup", methods=[*GET, "POST"])
@router.api_route("/setup/callback", methods=GET)
def closed(visit: CurrentVisit) -> Response:
    """It keeps the last step's link, since a reload of that step ends here."""
    error = Missing(
        "Closeout is set up, so this page is closed; the App is installed from its page on GitHub"
    )
    link = ("Home", f"{visit.site.root}/")
    with suppress(CloseoutError):
        link = ("Install it on GitHub", install_url(visit.context.github.page_url()))
    return answers.failure(error, visit.frame, title="Already set up", link=link)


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
