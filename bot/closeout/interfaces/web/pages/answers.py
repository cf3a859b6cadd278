"""What every page has in common: its headers, its errors, and how its form is read."""

import math
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from closeout.core.model.errors import CloseoutError, Unavailable, WrongUsage
from closeout.interfaces.web import limits, messages
from closeout.views.pages import Frame, content_security_policy, render

MAX_FORM = 1024**2
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_TITLES = {
    403: "Not allowed",
    404: "Nothing to show here",
    503: "Not available just now",
}


def html(page: str, status: int = 200, *form_targets: str) -> Response:
    policy = f"{content_security_policy(*form_targets)}; frame-ancestors 'none'"
    return HTMLResponse(page, status, HEADERS | {"Content-Security-Policy": policy})


def redirect(url: str) -> Response:
    return RedirectResponse(url, 303, HEADERS)


def failure(
    error: CloseoutError,
    frame: Frame,
    *,
    title: str | None = None,
    advice: str | None = None,
    link: tuple[str, str] | None = None,
    typed: str = "",
) -> Response:
    """`link` is a label and an address. `typed` is a refused form's text, shown so it can be copied."""
    status = messages.status_of(error)
    title = title or _TITLES.get(status, "That did not work")
    page = render("error.html", frame, title=title, reason=str(error), advice=advice, link=link, typed=typed)
    response = html(page, status)
    if isinstance(error, Unavailable) and error.retry_after:
        response.headers["Retry-After"] = str(math.ceil(error.retry_after))
    return response


async def read_form(request: Request) -> dict[str, str]:
    body = await messages.body(request, MAX_FORM, limits.ANONYMOUS_BODIES)
    try:
        return dict(parse_qsl(body.decode(), max_num_fields=20, errors="strict"))
    except ValueError:
        raise WrongUsage("the form cannot be read") from None
