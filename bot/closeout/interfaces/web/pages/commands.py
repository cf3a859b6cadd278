"""The forms that stand for `/closeout retry`, `/closeout allow-run` and `/closeout approve`."""

import re
import secrets
from collections.abc import Callable

from fastapi import APIRouter, Response

from closeout.core.commands.comments import CommentCommand
from closeout.core.model.errors import WrongUsage
from closeout.core.model.values import digest
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.interfaces.web.dependencies import PATTERNS
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import CurrentVisit, Visit
from closeout.views.pages import Form
from closeout.views.pages.proof import answer_to
from closeout.workflows.app.site import page_commands
from closeout.workflows.gate.evaluate import now

LONGEST_FEEDBACK = 65_536  # GitHub's limit for a comment.
_DONE = {
    "retry": "Your feedback is recorded.",
    "approve": "Your approval is recorded.",
    "allow-run": "That commit may now run on the host.",
}
_NOTICE_SECONDS = 60

router = APIRouter()


def form_for(visit: Visit, page: str, verdict: Verdict, item: ItemResult) -> Form | None:
    """`page` is the path of the pull request's page."""
    command = answer_to(item)
    if command is None:
        return None
    seen = page_commands.Seen(verdict.head, item.id, page_commands.state_of(verdict, item))
    return visit.form(f"{page}/commands", command=command, **seen._asdict(), id=secrets.token_hex(8))


def with_notice(visit: Visit, page: Callable[[str | None], str]) -> Response:
    """The page, given what this browser's last form did. That is said once, and to nobody else."""
    notice = visit.site.notices.read(visit.request)
    response = answers.html(page(notice))
    if notice:
        visit.site.notices.clear(response)
    return response


@router.post("/{owner}/{name}/pull/{number}/commands")
def give(visit: CurrentVisit) -> Response:
    by, fields = visit.poster().account, visit.fields
    access, subject = visit.subject()
    name, head = fields.get("command", ""), fields.get("head", "")
    feedback = fields.get("feedback", "").replace("\r\n", "\n")
    if name not in _DONE or not re.fullmatch(PATTERNS["head"], head):
        raise WrongUsage("the form lacks its command or its head; load the page again")
    if len(feedback) > LONGEST_FEEDBACK:
        raise WrongUsage(f"the feedback is over the limit of {LONGEST_FEEDBACK:,} characters")
    seen = page_commands.Seen(head, fields.get("item", ""), fields.get("state", ""))
    words = {"retry": [seen.item], "allow-run": [head], "approve": [head, seen.item]}[name]
    key = f"page:{digest([by.id, fields])}"  # A form that is sent twice counts once.
    command = CommentCommand(key, now(), by, name, words, feedback)
    is_new = page_commands.give(visit.context, access, subject, seen, command)
    response = answers.redirect(visit.site.root + visit.back)
    visit.site.notices.set(
        response, _DONE[name] if is_new else "That form was already recorded.", _NOTICE_SECONDS
    )
    return response
