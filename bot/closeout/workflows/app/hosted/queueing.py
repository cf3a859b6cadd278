"""Keeping a pull request's queued runs in step with what is due."""

import time

from sqlalchemy import Connection

from closeout.adapters.database import hosted_runs
from closeout.adapters.database.hosted_runs import HostedRunRow
from closeout.adapters.database.subjects import Subject
from closeout.core import review_plan, walk_plan
from closeout.core.hosted import hosting
from closeout.core.hosted.hosting import Work
from closeout.core.model.case import Case
from closeout.core.model.wording import short
from closeout.workflows.run.session import new_id


def due_in(case: Case) -> list[Work]:
    ready = review_plan.due_reviews(case) if case.facts.hosting and case.facts.hosted_reviewers else ()
    return [*hosting.due(case, ready), *walk_plan.hosted_walks(case)]


def align(connection: Connection, subject: Subject, case: Case) -> list[HostedRunRow]:
    """Returns the runs that are then queued or running. Partial facts change nothing."""
    if case.facts.unavailable:
        return hosted_runs.active(connection, subject)
    due, kept = due_in(case), []
    for row in hosted_runs.active(connection, subject):
        if row.work in due or (row.state == "running" and hosting.is_current(case, row.work)):
            kept.append(row)
        else:
            state: hosted_runs.HostedRunState = "ended" if row.state == "queued" else "cancelling"
            hosted_runs.move(connection, row, state, why_dropped(case, row.work))
    for work in due:
        if all(row.work != work for row in kept):
            kept.append(HostedRunRow(new_id(), subject, work, case.revision))
            hosted_runs.add(connection, kept[-1], time.time())
    return kept


def why_dropped(case: Case, work: Work) -> str:
    if work.head != case.facts.head:
        return f"cancelled: the head is now {short(case.facts.head)}"
    reason = hosting.why_off(case) or hosting.why_not_allowed(case)
    return f"cancelled: {reason or 'the item has changed, or no longer waits for this run'}"
