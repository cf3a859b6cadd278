"""The home page: what needs the person who is signed in."""

from functools import partial

from fastapi import APIRouter, Response

from closeout.adapters.github.oauth import web_url
from closeout.core.model.verdict import ItemResult
from closeout.interfaces.web.pages import answers, commands
from closeout.interfaces.web.pages.site import GET, NO_CLIENT, CurrentVisit
from closeout.views.next_steps import next_step
from closeout.views.pages import Form, render
from closeout.workflows.app.site.inbox import Waiting, inbox

MOST_LISTED = 50  # Pull requests under each role.

router = APIRouter()


@router.api_route("/", methods=GET)
def home(visit: CurrentVisit) -> Response:
    if visit.visitor is None:
        return answers.html(render("home_signed_out.html", visit.frame, no_client=NO_CLIENT))

    def form_for(pull: Waiting, item: ItemResult) -> Form | None:
        return commands.form_for(visit, f"/{pull.repository}/pull/{pull.number}", pull.verdict, item)

    page = partial(
        render,
        "home.html",
        visit.frame,
        inbox=inbox(visit.context, visit.visitor),
        most=MOST_LISTED,
        root=visit.site.root,
        github=web_url(visit.context.github.api_url),
        form_for=form_for,
        next_step=next_step,
    )
    return commands.with_notice(visit, lambda notice: page(notice=notice))
