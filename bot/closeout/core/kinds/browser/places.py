"""Where an item can be walked, and the step that gets it walked there."""

from closeout.core.hosted import hosting
from closeout.core.kinds.browser import records
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.kinds.review import reviewer_runs
from closeout.core.model import next_steps
from closeout.core.model.case import Case
from closeout.core.model.next_steps import Action, NextStep, ask, wait
from closeout.core.model.wording import short


def is_hosted(item: BrowserItem, case: Case) -> bool:
    return item.is_walked_by(case.facts.hosted_reviewers) and not hosting.why_off(case)


def why_not_in_workflow(item: BrowserItem, case: Case) -> str | None:
    if item.start:
        return "a workflow cannot keep the model's key apart from the pull request's code, which `start` runs"
    if item.roles and case.facts.stacked:
        return "`roles` run beside the model's key, so only for a pull request into the default branch"
    return None


def is_asked_of_the_app(item: BrowserItem, case: Case) -> bool:
    """By `/closeout run ITEM`, or because the App stopped during its last walk."""
    is_open = records.unproven(item, case) and not records.is_closed(item, case)
    return bool(is_open) and hosting.is_review_wanted_again(case, item)


def step(item: BrowserItem, case: Case) -> NextStep:
    if case.facts.local:
        return next_steps.command("author", Action("run", item=item.id))
    if is_hosted(item, case):
        return _on_the_app(item, case)
    reason = why_not_in_workflow(item, case)
    if reason is None and case.facts.review_workflow:
        if records.untried(item, case) or reviewer_runs.is_running(item, case):
            return reviewer_runs.by_workflow(item, case)
        return next_steps.command("maintainer", Action("retry", item=item.id, comment=True))
    way = "add a job with `mode: review` and `browser: true`"
    if reason:
        way = (
            f"{reason}: check a deployed `url` from `mode: review`, or a `container` on the App's hosted runs"
        )
    override = f"/closeout override {short(case.facts.head)} {item.id} <reason>"
    return ask("maintainer", "editPolicy", f"{way}; or an admin can `{override}`")


def _on_the_app(item: BrowserItem, case: Case) -> NextStep:
    if hosting.why_not_allowed(case):
        return next_steps.command("maintainer", Action("allowRun", commit=case.facts.head, comment=True))
    if records.untried(item, case) or is_asked_of_the_app(item, case):
        return wait("wait for the hosted browser check, which starts once the commands pass")
    return next_steps.command("author", Action("run", item=item.id, comment=True))
