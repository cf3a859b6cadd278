"""Signing in with GitHub, and out."""

import secrets

from fastapi import APIRouter, Response

from closeout.adapters.github.oauth import OAuth
from closeout.core.model.errors import Unavailable
from closeout.core.model.wording import code
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import (
    GET,
    NO_CLIENT,
    BrowserSession,
    CurrentVisit,
    PendingSignIn,
    Visit,
    same,
)
from closeout.workflows.app.authentication import Unidentified
from closeout.workflows.app.site import sign_in

ATTEMPT_SECONDS = 600  # As long as GitHub's code lasts.

router = APIRouter()


@router.api_route("/sign-in", methods=GET)
def begin(visit: CurrentVisit) -> Response:
    attempt = PendingSignIn(secrets.token_urlsafe(24), secrets.token_urlsafe(48), visit.back)
    response = answers.redirect(_client(visit).authorize_url(attempt.state, attempt.verifier))
    visit.site.attempts.set(response, attempt, ATTEMPT_SECONDS)
    return response


@router.api_route("/sign-in/callback", methods=GET)
def finish(visit: CurrentVisit) -> Response:
    site, query = visit.site, visit.request.query_params
    attempt = site.attempts.read(visit.request)
    if attempt is None or not same(query.get("state", ""), attempt.state):
        if visit.session:  # The error below clears the session, so a forged link could sign people out.
            return answers.redirect(f"{site.root}/")
        raise Unidentified("this sign-in did not start in this browser, or took over ten minutes")
    if "code" not in query:
        raise Unidentified(f"GitHub did not sign you in: {code(query.get('error', 'no code'))}")
    visitor, seconds = sign_in.sign_in(_client(visit), query["code"], attempt.verifier)
    response = answers.redirect(site.root + attempt.back)
    site.attempts.clear(response)
    site.sessions.set(response, BrowserSession(visitor, secrets.token_urlsafe(24)), seconds)
    return response


@router.post("/sign-out")
def end(visit: CurrentVisit) -> Response:
    response = answers.redirect(f"{visit.site.root}/")
    if visit.session:
        sign_in.sign_out(_client(visit), visit.poster())
        visit.site.sessions.clear(response)
    return response


def _client(visit: Visit) -> OAuth:
    if visit.site.oauth is None:
        raise Unavailable(NO_CLIENT)
    return visit.site.oauth
