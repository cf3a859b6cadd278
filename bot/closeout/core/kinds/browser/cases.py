"""Which cases an item has, and which of them must be walked."""

from collections.abc import Sequence

from closeout.core.kinds.browser.item import BrowserItem, browser_items
from closeout.core.model import changes
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.case import Case
from closeout.core.model.issues import Declared, Example
from closeout.core.model.ledger import Revision
from closeout.core.reviews import independence
from closeout.core.runs import trust
from closeout.core.runs.scenario_proof import prove


def of_files(item: BrowserItem, case: Case) -> Sequence[BrowserCase]:
    return case.pinned.item_cases.get(item.id, ())


def of_issues(case: Case) -> list[BrowserCase]:
    return [each for issue in case.facts.issues for each in issue.browser_cases]


def every(item: BrowserItem, case: Case) -> list[BrowserCase]:
    """A case that the issue has dropped stays until a maintainer accepts the issue's text."""
    earlier = [each for revision in _revisions(case) for each in revision.browser_cases]
    found: dict[str, BrowserCase] = {}
    for each in (*of_files(item, case), *of_issues(case), *earlier):
        found.setdefault(each.key, each)
    return list(found.values())


def dropped(item: BrowserItem, case: Case) -> list[BrowserCase]:
    written = {each.key for each in (*of_files(item, case), *of_issues(case))}
    return [each for each in every(item, case) if each.key not in written]


def wanted(item: BrowserItem, case: Case) -> list[BrowserCase]:
    """The cases that `when` selects."""
    cases = every(item, case)
    if item.when == "always":
        return cases
    if item.when.startswith("sampled:"):
        return [] if independence.why_not_sampled(item.id, item.when, case) else cases
    if item.when == "on-failure-or-absence" and independence.has_failed_run(case):
        return cases
    scripted = _scripted(case, cases) - _once_failed(item, case)
    return [each for each in cases if each.id not in scripted]


def may_be_destructive(item: BrowserItem, case: Case, walked: BrowserCase) -> bool:
    """Where a pinned case has the id, an issue cannot borrow its permission for other steps."""
    pinned = [each.key for each in of_files(item, case) if each.id == walked.id]
    return walked.id in item.allow_destructive and (not pinned or walked.key in pinned)


def needing_scripts(case: Case) -> list[Declared]:
    """The declared scenarios, less those that a browser item walks in full.

    One that `when` leaves out is held to its script, or nothing would check its steps. So is one that was
    ever declared without `@browser`, or the author could add the tag.
    """
    items = [item for item in browser_items(case.policy) if not changes.why_skipped(case, item)]
    selected = {each.key for item in items for each in wanted(item, case)}
    if not selected:
        return case.declared
    scripted, current = set(), [each for each in of_issues(case) if each.key in selected]
    for revision in _revisions(case):
        walked = [each for each in revision.browser_cases if each.key in selected]
        unwalked = [each for each in revision.scenarios if not _covers(walked, each)]
        if revision.cases_unread:
            unwalked = [each for each in unwalked if not _corrects(current, each)]
        scripted |= {*revision.erased, *unwalked}
    return [each for each in case.declared if each in scripted]


def _covers(walked: Sequence[BrowserCase], declared: Declared) -> bool:
    """Several scenarios and rows can share an id, and `@browser` may be on only some of them."""
    spelled = {each.spelled for each in walked if each.id == declared.id}
    return bool(spelled) and all(example.steps in spelled for example in declared.examples)


def _corrects(walked: Sequence[BrowserCase], declared: Declared) -> bool:
    """Whether the cases have every step that could be read of a scenario in an issue with an error."""
    spelled = [set(each.spelled) for each in walked if each.id == declared.id]
    wanted_steps = [set(example.steps) for example in declared.examples or [Example()]]
    return all(any(steps <= each for each in spelled) for steps in wanted_steps)


def _revisions(case: Case) -> Sequence[Revision]:
    """The revision that a maintainer last accepted, and those since."""
    earlier = case.ledger.before(case.last_repin, Revision) if case.last_repin else ()
    return case.ledger.all(Revision)[max(len(earlier) - 1, 0) :]


def _once_failed(item: BrowserItem, case: Case) -> set[str]:
    """The ids whose walk failed on any head. A script that only shares the id does not show a fix."""
    reviews = [ran.review for ran in independence.records(item, case) if trust.is_listed(case, ran.recorder)]
    return {review.walk.case.id for review in reviews if review.walk and review.state == "failed"}


def _scripted(case: Case, cases: Sequence[BrowserCase]) -> set[str]:
    """The ids that passed as Cucumber scenarios on this head. The policy's commands displace others."""
    runs = [run for run in trust.trusted(case, case.runs) if not trust.why_stale(case, run)]
    records = [run.record for run in runs if run.record.item or not case.commands]
    summaries = [report.cucumber for record in records for report in record.reports if report.cucumber]
    proof = prove(summaries, declared=[Declared(each.id) for each in cases], check_sources=True)
    return {id for id, state in proof.scenarios.items() if state == "passed"}
