"""HTML pages. Each carries its own style and script, and asks no other host for anything."""

import base64
import hashlib
import shlex
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from closeout.core.kinds.kept_tests.wording import HOW
from closeout.core.model.values import Value
from closeout.core.model.wording import count, short
from closeout.views import escaping
from closeout.views.pages import text


class Form(Value, frozen=True):
    """Where a form posts, and its hidden fields."""

    action: str
    fields: Mapping[str, str]


class Frame(Value, frozen=True, kw_only=True):
    """What surrounds every page."""

    home: str | None = None
    login: str | None = None  # Who is signed in.
    sign_in: str | None = None
    sign_out: Form | None = None


def render(template: str, frame: Frame, **values: object) -> str:
    page = _environment().get_template(template).render(frame=frame, **values)
    return escaping.printable(page)


def content_security_policy(*form_targets: str) -> str:
    """`form_targets` are the other origins that a form posts to, or is redirected to."""
    rules = {
        "default-src": "'none'",
        "style-src": _hash(_stylesheet()),
        "script-src": _hash(_asset("live.js")),
        "img-src": "'self' data:",
        "media-src": "'self' data:",
        "connect-src": "'self'",
        "form-action": " ".join(("'self'", *form_targets)),
        "base-uri": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in rules.items())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        message=text.message,
        markdown=text.markdown,
        moment=text.moment,
        size=text.size,
        tone=text.tone,
        short=short,
        counted=count,
        command=shlex.join,
        how_lost=HOW.get,
    )
    environment.tests["web"] = escaping.is_web_address
    environment.globals.update(stylesheet=Markup(_stylesheet()), live_script=Markup(_asset("live.js")))
    return environment


def _stylesheet() -> str:
    return _asset("base.css") + _asset("proof.css")


@cache
def _asset(name: str) -> str:
    return (files(__name__) / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
