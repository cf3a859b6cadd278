"""Who is at the browser, and which repositories they may read. GitHub is asked with their token only."""

import logging
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from closeout.adapters.database import repositories, sign_outs
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.github import lookups, oauth
from closeout.adapters.github.client import BadCredentials, Client, Missing
from closeout.adapters.github.oauth import OAuth
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import Account
from closeout.core.model.values import Value, digest
from closeout.workflows.app.authentication import Unidentified
from closeout.workflows.app.context import Context

T = TypeVar("T")

LONGEST_SESSION = 8 * 3600
BELIEVED_FOR = 60.0  # Seconds until GitHub is asked again what someone may read.


class Visitor(Value, frozen=True):
    account: Account
    token: str


class RepositoryAccess(NamedTuple):
    known: InstalledRepository
    writes: bool


class Hidden(Missing):
    """One error for absent and private repositories, so that it reveals neither."""

    def __init__(self) -> None:
        super().__init__("this page is only for people who can read its repository, or it does not exist")


def sign_in(client: OAuth, code: str, verifier: str) -> tuple[Visitor, int]:
    """The person, and for how many seconds they stay signed in."""
    grant = client.exchange(code, verifier)
    with Client(client.api_url, grant.token) as github:
        account = lookups.user(github)
    return Visitor(account, grant.token), min(grant.seconds or LONGEST_SESSION, LONGEST_SESSION)


def sign_out(context: Context, client: OAuth, visitor: Visitor, session: str) -> None:
    """Ends the session on every server, whether or not GitHub revokes its token."""
    with context.database.writing() as connection:
        sign_outs.add(connection, digest(session), time.time(), kept_for=2 * LONGEST_SESSION)
    try:
        client.revoke(visitor.token)
    except Unavailable as error:
        logging.getLogger("closeout").warning("%s", error)


def is_signed_out(context: Context, session: str) -> bool:
    with context.database.reading() as connection:
        return sign_outs.has(connection, digest(session))


def access(context: Context, visitor: Visitor | None, name: str) -> RepositoryAccess:
    with context.database.reading() as connection:
        known = repositories.named(connection, name) or repositories.formerly_named(connection, name)
    name = known.name if known else name
    public = known is not None and not known.private
    try:
        # Ask GitHub even about unknown names, or the response time would reveal which ones have the App.
        reach = visitor and ask(context, visitor, name.lower(), lambda client: oauth.reach(client, name))
        public = public and (visitor is None or reach is not None)  # It may have just gone private.
    except (Unavailable, Unidentified):
        if not public:
            raise
        reach = None
    if known and reach and reach.id == known.id:
        return RepositoryAccess(known, reach.writes)
    if known and public:
        return RepositoryAccess(known, writes=False)
    raise Hidden


def ask(context: Context, visitor: Visitor, topic: Hashable, question: Callable[[Client], T]) -> T:
    def load() -> T:
        try:
            with Client(context.github.api_url, visitor.token) as client:
                return question(client)
        except BadCredentials:
            raise Unidentified("GitHub has ended your sign-in") from None

    return context.github.cache.get(("visitor", digest(visitor.token), topic), load, BELIEVED_FOR)
