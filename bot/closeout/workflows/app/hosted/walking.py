"""A browser item on the App. The site is in a container; the models' programs and Chromium run here."""

from closeout.core.kinds.browser import records
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.workflows.app.context import Context
from closeout.workflows.browser import sites
from closeout.workflows.browser.walk import walk
from closeout.workflows.review.start import ReviewEnvironment


def walk_hosted(context: Context, id: str, env: ReviewEnvironment, case: Case, item: BrowserItem) -> None:
    """`id` names the hosted run's log."""
    assert item.container
    if (item.allow_origins or item.container.network != "none") and not context.host.network:
        raise Refused("the item needs a network, and `CLOSEOUT_HOSTED_NETWORK` is off")
    with context.host.logs.writing(id) as output:
        site = sites.in_container(env, case, item, context.host.engine, output)
        list(walk(env, case, item, records.unproven(item, case), site))
