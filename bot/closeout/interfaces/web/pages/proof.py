"""The proof page of a pull request or merge group, its live updates and its files."""

import re
from functools import partial

from fastapi import APIRouter, Depends, Response
from msgspec.structs import replace

from closeout.interfaces.web import downloads, limits, messages
from closeout.interfaces.web.pages import answers, commands
from closeout.interfaces.web.pages.site import GET, CurrentVisit
from closeout.views.pages import proof as view
from closeout.workflows.app import acceptances
from closeout.workflows.app.site import inbox, proof_page

# `sandbox` gives a file an origin of its own, and no scripts or forms. It may fetch from no other host.
FILE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; "
    "frame-ancestors 'none'"
)

pages = APIRouter()


@pages.api_route("", methods=GET)
def page(visit: CurrentVisit) -> Response:
    (known, writes), subject = visit.subject()
    found = proof_page.stored(visit.context, known, subject)
    about, head, path = found.watch.about, found.verdict.head, f"/{known.name}/{subject.name}"
    url = visit.site.root + path
    roles = inbox.roles(about, visit.visitor.account.login, writes) if visit.visitor else []
    acts = "maintainer" in roles and subject.number
    shown = partial(
        view.proof_page,
        proof_page.gather(visit.context, known, subject, found, lambda file: f"{url}/files/{file.digest}"),
        replace(
            proof_page.described(visit.context, known, subject, found),
            acceptance_url=f"{url}/acceptance" if acceptances.exists(visit.context, subject, head) else None,
            audit_url=f"{visit.site.root}/{known.name}/audit",
        ),
        visit.frame,
        form_for=lambda item: commands.form_for(visit, path, found.verdict, item) if acts else None,
        live=None if found.ended else view.Live(f"{url}/live", found.logs, found.trouble),
    )
    return commands.with_notice(visit, lambda notice: shown(notice=notice))


@pages.api_route("/live", methods=GET)
def live(visit: CurrentVisit) -> Response:
    access, subject = visit.subject()
    found = proof_page.stored(visit.context, access.known, subject)
    update = view.live_update(found.verdict, found.logs, found.trouble, found.ended)
    return messages.json(update, headers=answers.HEADERS)


async def _count_download(visit: CurrentVisit) -> None:
    limits.hold(visit.request, limits.DOWNLOADS)


@pages.api_route("/files/{digest}", methods=GET, dependencies=[Depends(_count_download)])
def file(visit: CurrentVisit, digest: str) -> Response:
    access, subject = visit.subject()
    (named, *others), content = proof_page.file(visit.context, access.known, subject, digest)
    kind = named.content_type.replace("text/markdown", "text/plain") or "application/octet-stream"
    kept = {"Cache-Control": "private, max-age=60", "Vary": "Cookie", "Content-Security-Policy": FILE_POLICY}
    name = re.sub(r"[^\w.-]", "_", named.name.rpartition("/")[2], flags=re.ASCII)[-100:] or "file"
    # PDFs and other application files are downloaded: a browser's PDF viewer does not work in a sandbox.
    shown = "attachment" if kind.startswith("application/") else "inline"
    if all(other.name == named.name for other in others):  # Otherwise each link says which name it has.
        shown += f'; filename="{name}"'
    headers = answers.HEADERS | kept | {"Content-Disposition": shown}
    return downloads.send(content, visit.request.headers.get("range"), kind, headers)


router = APIRouter(prefix="/{owner}/{name}")
router.include_router(pages, prefix="/pull/{number}")
router.include_router(pages, prefix="/group/{head}")
