"""The App's pages, for people at a browser."""

from fastapi import APIRouter

from closeout.interfaces.web.pages import acceptance, addresses, audit, commands, home, proof, setup, sign_in
from closeout.interfaces.web.pages.site import Site

__all__ = ["Site", "addresses", "router", "setup"]

router = APIRouter(include_in_schema=False)
for page in (home, sign_in, setup, proof, commands, audit, acceptance, addresses):
    router.include_router(page.router)
