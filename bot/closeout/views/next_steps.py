"""An item's next step, worded for a comment or a page."""

from closeout.core.model.next_steps import command_line
from closeout.core.model.verdict import ItemResult
from closeout.core.model.wording import code


def next_step(item: ItemResult, comment_verb: str = "") -> str:
    """One command reads as code, after `comment_verb` if it is sent as a comment. Any other step is prose."""
    action = item.action
    if action is None or action.after or not (line := command_line(action)):
        return item.next or ""
    return f"{comment_verb if action.comment else ''} {code(line, 1000)}".lstrip()
