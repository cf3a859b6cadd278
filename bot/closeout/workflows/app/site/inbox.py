"""What waits for one person, from the stored verdicts."""

from typing import NamedTuple

from closeout.adapters.database import repositories, subscriptions
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subscriptions import About
from closeout.adapters.github import oauth
from closeout.core.model.next_steps import Who
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.workflows.app.context import Context
from closeout.workflows.app.site import sign_in
from closeout.workflows.app.site.sign_in import Visitor

ROLES: tuple[Who, ...] = ("maintainer", "reviewer", "author")


class Waiting(NamedTuple):
    repository: str
    number: int
    about: About
    verdict: Verdict
    items: tuple[ItemResult, ...]


def inbox(context: Context, visitor: Visitor) -> dict[Who, list[Waiting]]:
    """Newest first within each repository. A pull request can be under several roles."""
    writes = dict(sign_in.ask(context, visitor, ("reachable",), oauth.reachable))
    found: dict[Who, list[Waiting]] = {role: [] for role in ROLES}
    known: dict[int, InstalledRepository | None] = {}
    with context.database.reading() as connection:
        for subject, watch in subscriptions.unaccepted(connection).items():
            id = subject.repository
            if id not in known:
                known[id] = repositories.find(connection, id)
            repository = known[id]
            if not repository or not repository.installed or (repository.private and id not in writes):
                continue
            mine = roles(watch.about, visitor.account.login, writes.get(id, False))
            verdict = subscriptions.verdict(connection, subject) if mine else None
            if verdict is None or subject.number is None:
                continue
            for role in mine:
                if items := tuple(item for item in verdict.blockers if item.who == role):
                    found[role].append(Waiting(repository.name, subject.number, watch.about, verdict, items))
    return {
        role: sorted(pulls, key=lambda pull: (pull.repository, -pull.number))
        for role, pulls in found.items()
        if pulls
    }


def roles(about: About, login: str, writes: bool) -> list[Who]:
    """The person's roles, for display only. A command's authority is checked when it is given."""
    login = login.lower()
    own = login == about.author or login in about.requesters
    judges = writes and (about.allow_author or not own)
    holds = (judges and (not about.only or login in about.only), judges, own)
    return [role for role, held in zip(ROLES, holds, strict=True) if held]
