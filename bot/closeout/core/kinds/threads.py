"""`kind: reviewThreads`: every thread is resolved."""

from typing import Literal

from pydantic import Field

from closeout.core.kinds.kind import Kind
from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Thread
from closeout.core.model.items import BaseItem
from closeout.core.model.ledger import ThreadSeen
from closeout.core.model.next_steps import Action, NextStep, ask, command_line
from closeout.core.model.verdict import ONLY_ON_GITHUB, Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing
from closeout.core.people import objections, roles


class ThreadsItem(BaseItem):
    """Every review thread must be resolved."""

    kind: Literal["reviewThreads"] = "reviewThreads"
    ignore_outdated: bool = Field(False, description="Leave out threads on lines that have since changed.")
    resolved_by: Literal["anyone", "reviewer"] = Field(
        "anyone", description="`reviewer` does not accept the author's own resolving."
    )


def judge(item: ThreadsItem, case: Case) -> ItemResult:
    pull = case.facts.pull
    if pull is None:
        return ONLY_ON_GITHUB
    threads = [thread for thread in pull.threads if not (item.ignore_outdated and thread.outdated)]
    unresolved = [thread for thread in threads if not thread.resolved]
    strict = item.resolved_by == "reviewer"
    waved = [thread for thread in threads if strict and thread.resolved and not _by_reviewer(case, thread)]
    details = [Detail(f"open, on {code(thread.path)}", thread.url) for thread in unresolved]
    details += [Detail(f"not resolved by a reviewer, on {code(thread.path)}", thread.url) for thread in waved]
    then = ", then `/closeout recheck`" if case.facts.serverless else ""

    if unresolved:
        action = "answer each, and ask its reviewer to resolve it" if strict else "address and resolve each"
        return blocker(
            "pending",
            count(len(unresolved), "open thread"),
            ask("author", "resolveThreads", action + then),
            details,
        )
    if waved:
        message = f"{count(len(waved), 'thread')} resolved by {_resolvers(case, waved)}, not a reviewer"
        return blocker(
            "pending",
            message,
            ask("reviewer", "resolveThreads", f"unresolve each and resolve it yourself{then}"),
            details,
        )
    if deleted := _deleted(item, case):
        clear = Action("approve", item=item.id, commit=case.facts.head, comment=True)
        makers = dict.fromkeys(thread.by.login for thread in deleted if thread.by)
        approve = f"{listing(makers) or 'its reviewer'} {'approve' if len(makers) > 1 else 'approves'}"
        them = "them" if len(deleted) > 1 else "it"
        return blocker(
            "pending",
            f"{count(len(deleted), 'thread')} deleted before a reviewer resolved {them}",
            NextStep("maintainer", clear, f"`{command_line(clear)}`, unless {approve} again"),
            [Detail(f"deleted, on {code(thread.path)}") for thread in deleted],
        )
    return passed("all threads resolved" if threads else "no threads")


def _deleted(item: ThreadsItem, case: Case) -> list[ThreadSeen]:
    """Where the author may resolve a thread, deleting one gains nothing."""
    return [
        thread
        for thread in (objections.deleted_threads(case, item.id) if item.resolved_by == "reviewer" else ())
        if not (item.ignore_outdated and thread.outdated)
        if not _is_reviewer(case, thread.resolved_by, thread.by)
    ]


def _resolvers(case: Case, threads: list[Thread]) -> str:
    accounts = [thread.resolved_by for thread in threads if thread.resolved_by]
    if not accounts:
        return "an unknown account"
    return (
        "the author"
        if all(roles.is_author(case, by) for by in accounts)
        else listing(by.login for by in accounts)
    )


def _by_reviewer(case: Case, thread: Thread) -> bool:
    return _is_reviewer(case, thread.resolved_by, thread.author)


def _is_reviewer(case: Case, by: Account | None, maker: Account | None) -> bool:
    if by is None or roles.is_author(case, by):
        return False
    # An agent with write access can resolve any thread; a bot may only resolve its own.
    if by.bot:
        return maker is not None and maker.id == by.id
    return case.settings.maintainers.allow_author or not roles.is_requester(case, by)


KIND = Kind(
    "reviewThreads",
    ThreadsItem,
    judge,
    erased=lambda item, case: [thread.id for thread in _deleted(item, case)],
)
