"""The built-in item `protected-files`: a change to the rules needs a maintainer's approval."""

from closeout.core.kinds.kind import Kind
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.next_steps import Action, NextStep
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, listing, short
from closeout.core.people import approvals, roles


def judge(case: Case) -> ItemResult | None:
    what = changed(case)
    if what is None or case.facts.pull is None:
        return None
    if approval := approvals.of_protected_files(case, case.head):
        return passed(f"{what}; approved by {roles.name(case, approval.by)}")
    head = case.facts.head
    step = NextStep(
        "maintainer",
        Action("approveHead", commit=head),
        f"approve this head in a review, or `/closeout approve {short(head)}`",
    )
    files = [Detail(code(change.path)) for change in changes.protected(case)]
    details = [*approvals.uncounted(case, approvals.given(case)), *(files if len(files) > 3 else ())]
    if earlier := approvals.by_maintainers(case):
        return blocker("stale", f"{what}; {approvals.why_stale(case, earlier[-1])}", step, details)
    return blocker("missing", what, step, details)


def changed(case: Case) -> str | None:
    if case.pinned.path is None:
        return None
    if not case.facts.changes_complete:
        return "changes too many files to tell whether any is protected"
    protected = changes.protected(case)
    return f"changes {listing(change.path for change in protected)}" if protected else None


KIND = Kind("protected-files", built_in=judge, by_hand=True)
