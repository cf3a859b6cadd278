"""`kind: manual`: a maintainer signed it off, for this head and this revision of the issue."""

from typing import Literal

from closeout.core.kinds.kind import Kind
from closeout.core.model import next_steps
from closeout.core.model.case import Case
from closeout.core.model.items import BaseItem
from closeout.core.model.next_steps import Action
from closeout.core.model.verdict import ONLY_ON_GITHUB, ItemResult, blocker, passed
from closeout.core.people import approvals, roles


class ManualItem(BaseItem):
    """Something that a maintainer checks by hand and signs off."""

    kind: Literal["manual"] = "manual"


def judge(item: ManualItem, case: Case) -> ItemResult:
    if case.facts.pull is None:
        return ONLY_ON_GITHUB
    if sign_off := approvals.sign_off(case, item.id):
        return passed(f"signed off by {roles.name(case, sign_off.by)}")
    step = next_steps.command(
        "maintainer", Action("approve", item=item.id, commit=case.facts.head, comment=True)
    )
    if sign_offs := approvals.of_item(case, item.id):
        return blocker("stale", approvals.why_stale(case, sign_offs[-1]), step)
    return blocker("missing", "needs a maintainer's sign-off", step)


KIND = Kind("manual", ManualItem, judge, by_hand=True, approvable=True)
