"""Which browser items to walk unasked. It rests on the verdict, so it stands beside `decide`."""

from closeout.core.decide import decide
from closeout.core.hosted import hosting
from closeout.core.hosted.hosting import Work
from closeout.core.kinds.browser import places, records, results
from closeout.core.kinds.browser.item import BrowserItem, browser_items
from closeout.core.kinds.registry import kind_of
from closeout.core.model.case import Case


def due_walks(case: Case) -> list[BrowserItem]:
    """The items with an untried case, once the commands have passed: those may leave no case to walk."""
    items = [item for item in _usable(case) if records.untried(item, case)]
    blockers = decide(case).blockers if items else []
    if any(kind_of(result).before_reviews for result in blockers):
        return []
    return [item for item in items if any(result.id == item.id for result in blockers)]


def hosted_walks(case: Case) -> list[Work]:
    items = [item for item in _usable(case) if places.is_hosted(item, case)]
    if not items or hosting.why_not_allowed(case):
        return []
    due = due_walks(case)
    return [
        Work(case.facts.head, item.id, case.pinned.item_digests[item.id], review=True)
        for item in items
        if item in due or places.is_asked_of_the_app(item, case)
    ]


def _usable(case: Case) -> list[BrowserItem]:
    return [item for item in browser_items(case.policy) if not results.unusable(item, case)]
