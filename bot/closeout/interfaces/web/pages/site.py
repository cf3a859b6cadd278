"""One request for a page: who makes it, and whether it may post."""

import re
import secrets
from dataclasses import dataclass, field, replace
from typing import Annotated
from urllib.parse import urlencode, urlsplit

import msgspec
from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from closeout.adapters.database.subjects import Subject
from closeout.adapters.github.oauth import OAuth
from closeout.core.model.errors import CloseoutError
from closeout.core.model.values import Value
from closeout.interfaces.web.dependencies import PATTERNS
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.cookies import Cookie
from closeout.views.pages import Form, Frame
from closeout.workflows.app.authentication import Forbidden, Unidentified
from closeout.workflows.app.context import Context
from closeout.workflows.app.site import sign_in
from closeout.workflows.app.site.sign_in import Hidden, RepositoryAccess, Visitor

GET = ["GET", "HEAD"]  # FastAPI's `get` would leave out HEAD.
NO_CLIENT = (
    "Nobody can sign in here yet, so only public repositories have pages. "
    "Whoever runs this server can set `CLOSEOUT_CLIENT_ID` and `CLOSEOUT_CLIENT_SECRET`."
)


class BrowserSession(Value, frozen=True):
    visitor: Visitor
    csrf_token: str = msgspec.field(name="proof")  # Every form posts it back; another site cannot read it.


class Site:
    def __init__(self, context: Context, oauth: OAuth | None, secret: bytes) -> None:
        self.context, self.oauth = context, oauth
        address = urlsplit(context.public_url)
        self.root = address.path  # Not empty where a proxy serves the App below a path.
        self.sessions = Cookie("closeout-session", BrowserSession, secret, address.scheme == "https")
        # The PKCE verifier of each sign-in that is under way, named by its nonce: every tab has its own.
        self.verifiers = Cookie("closeout-sign-in", str, secret, address.scheme == "https")
        self.notices = Cookie("closeout-notice", str, secret, address.scheme == "https")


@dataclass(frozen=True)
class Visit:
    site: Site
    request: Request
    session: BrowserSession | None
    fields: dict[str, str] = field(default_factory=dict)  # The fields of the posted form.

    @property
    def context(self) -> Context:
        return self.site.context

    @property
    def visitor(self) -> Visitor | None:
        return self.session.visitor if self.session else None

    @property
    def back(self) -> str:
        """The page to return to after a sign-in or a form."""
        path: str = self.request.scope["path"]
        if self.request.method == "POST":
            path = self.fields.get("back", "")
        elif path == "/sign-in/callback":
            path = self.request.query_params.get("state", "").partition(".")[2]
        elif path in ("/sign-in", "/setup", "/setup/callback"):
            path = self.request.query_params.get("back", "")
        return path if re.fullmatch(r"(/[\w.:-]+)+(\?[\w.:%=&+-]+)?", path, re.ASCII) else "/"

    @property
    def frame(self) -> Frame:
        home = f"{self.site.root}/"
        if self.visitor:
            return Frame(home=home, login=self.visitor.account.login, sign_out=self.form("/sign-out"))
        # Sign-in starts at the public address: GitHub returns the browser there, and it needs its cookie.
        query = self.request.url.query if self.back == self.request.scope["path"] else ""
        back = f"{self.back}?{query}" if query else self.back
        url = f"{self.context.public_url}/sign-in?{urlencode({'back': back})}"
        return Frame(home=home, sign_in=url if self.site.oauth else None)

    def form(self, path: str, **fields: str) -> Form:
        assert self.session
        return Form(self.site.root + path, {"proof": self.session.csrf_token, "back": self.back, **fields})

    def poster(self) -> Visitor:
        """The signed-in person who posted the form. Refuses a form that another site made."""
        if self.session is None:
            raise Unidentified("you are not signed in, or your sign-in has ended")
        own = self.request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        if not own or not same(self.fields.get("proof", ""), self.session.csrf_token):
            raise Forbidden("the form is from another site or an earlier sign-in; load the page again")
        return self.session.visitor

    def repository(self) -> RepositoryAccess:
        """The repository in the path. Raises Hidden unless the visitor may read it."""
        path = self.request.path_params
        if not all(re.fullmatch(PATTERNS[name], value) for name, value in path.items()):
            raise Hidden
        return sign_in.access(self.context, self.visitor, f"{path['owner']}/{path['name']}")

    def subject(self) -> tuple[RepositoryAccess, Subject]:
        """The pull request or merge group in the path."""
        access, path = self.repository(), self.request.path_params
        if "number" in path:
            return access, Subject.pull(access.known.id, int(path["number"]))
        return access, Subject.group(access.known.id, path["head"])

    def failure(self, error: CloseoutError) -> Response:
        ended = isinstance(error, Unidentified)
        frame = (replace(self, session=None) if ended else self).frame
        title = advice = None
        link = ("Go back", self.site.root + self.back) if self.fields else ("Home", f"{self.site.root}/")
        if ended or isinstance(error, Hidden):
            advice = None if self.site.oauth else NO_CLIENT
            if frame.sign_in:
                title, link = "Sign in to go on", ("Sign in with GitHub", frame.sign_in)
        # Show the typed feedback only for our own forms, or another site could put its text on this page.
        own = self.request.headers.get("sec-fetch-site") == "same-origin"
        has_token = self.session and same(self.fields.get("proof", ""), self.session.csrf_token)
        typed = self.fields.get("feedback", "") if own or has_token else ""
        response = answers.failure(error, frame, title=title, advice=advice, link=link, typed=typed)
        if ended and self.session:
            self.site.sessions.clear(response)
        return response


async def _visit(request: Request) -> Visit:
    """Reads the session and any form, and has the route's errors shown as pages."""
    site: Site = request.app.state.site
    visit = Visit(site, request, site.sessions.read(request) if site.oauth else None)
    request.state.error_page = visit.failure
    if request.method == "POST":
        visit.fields.update(await answers.read_form(request))
    if visit.session is None:
        return visit
    if await run_in_threadpool(sign_in.is_signed_out, site.context, visit.session.csrf_token):
        if request.scope["path"] not in ("/sign-in", "/sign-in/callback"):
            raise Unidentified("you have signed out")
        return replace(visit, session=None)
    return visit


CurrentVisit = Annotated[Visit, Depends(_visit)]


def same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(), expected.encode())
