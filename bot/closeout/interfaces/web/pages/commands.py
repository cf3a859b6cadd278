"""The forms that stand for `/closeout retry` and `/closeout allow-run`."""

import re
import secrets

from fastapi import APIRouter, Response

from closeout.core.commands.comments import CommentCommand
from closeout.core.model.errors import WrongUsage
from closeout.core.model.values import digest
from closeout.core.model.verdict import ItemResult
from closeout.interfaces.web.dependencies import PATTERNS
from closeout.interfaces.web.pages import answers
from closeout.interfaces.web.pages.site import CurrentVisit, Visit
from closeout.views.pages import Form
from closeout.views.pages.proof import answer_to
from closeout.workflows.app.site import page_commands
from closeout.workflows.gate.evaluate import now

LONGEST_FEEDBACK = 65_536  # GitHub's limit for a comment.
_DONE = {
    "retry": "Your feedback is recorded, and the author has a fresh allowance of attempts.",
    "allow-run": "That commit may now run on the host.",
}

router = APIRouter()


def form_for(visit: Visit, page: str, head: str, item: ItemResult) -> Form | None:
    """`page` is the path of the pull request's page."""
    command = answer_to(item)
    if command is None:
        return None
    return visit.form(f"{page}/commands", command=command, head=head, item=item.id, id=secrets.token_hex(8))


def notice(visit: Visit) -> str | None:
    return _DONE.get(visit.request.query_params.get("done", "")) if visit.session else None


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
    words = [fields.get("item", "") if name == "retry" else head]
    key = f"page:{digest([by.id, fields])}"  # A form that is sent twice counts once.
    page_commands.give(
        visit.context, access, subject, head, CommentCommand(key, now(), by, name, words, feedback)
    )
    return answers.redirect(f"{visit.site.root}{visit.back}?done={name}")
