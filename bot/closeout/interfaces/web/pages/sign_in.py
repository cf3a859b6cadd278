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
    Visit,
)
from closeout.workflows.app.authentication import Unidentified
from closeout.workflows.app.site import sign_in

ATTEMPT_SECONDS = 600  # As long as GitHub's code lasts.
MOST_ATTEMPTS = 10  # Each has a cookie, and a request's headers are bounded.

router = APIRouter()


@router.api_route("/sign-in", methods=GET)
def begin(visit: CurrentVisit) -> Response:
    nonce, verifier, verifiers = secrets.token_hex(16), secrets.token_urlsafe(48), visit.site.verifiers
    # The way back travels in the state, so that it outlasts a cancelled or expired try.
    response = answers.redirect(_client(visit).authorize_url(f"{nonce}.{visit.back}", verifier))
    verifiers.named(nonce).set(response, verifier, ATTEMPT_SECONDS)
    for old in verifiers.suffixes(visit.request)[:-MOST_ATTEMPTS]:
        verifiers.named(old).clear(response)
    return response


@router.api_route("/sign-in/callback", methods=GET)
def finish(visit: CurrentVisit) -> Response:
    site, query, earlier = visit.site, visit.request.query_params, visit.session
    attempt = site.verifiers.named(query.get("state", "").partition(".")[0])
    verifier, response = attempt.read(visit.request), answers.redirect(site.root + visit.back)
    if earlier and (verifier is None or "code" not in query):
        return response  # An error would clear the session, which another tab may just have made.
    if verifier is None:
        raise Unidentified("this sign-in did not start in this browser, or took over ten minutes")
    if "code" not in query:
        raise Unidentified(f"GitHub did not sign you in: {code(query.get('error', 'no code'))}")
    visitor, seconds = sign_in.sign_in(_client(visit), query["code"], verifier)
    # The forms in this person's other tabs stay valid.
    kept = earlier.csrf_token if earlier and earlier.visitor.account.id == visitor.account.id else None
    attempt.clear(response)
    site.sessions.set(response, BrowserSession(visitor, kept or secrets.token_urlsafe(24)), seconds)
    return response


@router.post("/sign-out")
def end(visit: CurrentVisit) -> Response:
    response = answers.redirect(f"{visit.site.root}/")
    if visit.session:
        sign_in.sign_out(visit.context, _client(visit), visit.poster(), visit.session.csrf_token)
        visit.site.sessions.clear(response)
    return response


def _client(visit: Visit) -> OAuth:
    if visit.site.oauth is None:
        raise Unavailable(NO_CLIENT)
    return visit.site.oauth
