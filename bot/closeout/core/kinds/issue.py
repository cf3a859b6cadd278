"""`kind: issue`: an issue is linked, so that leaving out the link cannot drop its scenarios."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from closeout.core.kinds.kind import Kind
from closeout.core.model.case import Case
from closeout.core.model.issues import CLOSES, is_on_site
from closeout.core.model.items import BaseItem
from closeout.core.model.next_steps import NextStep, ask
from closeout.core.model.verdict import ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short

_MOST_NOTICES = 3


class IssueItem(BaseItem):
    """An issue must be linked."""

    kind: Literal["issue"] = "issue"
    scenarios: bool = Field(False, description="A linked issue must declare a scenario.")


def judge(item: IssueItem, case: Case) -> ItemResult:
    issues = case.facts.issues
    if not issues:
        return blocker("missing", "no issue is linked", _to_link(case, next(iter(_unlinked(case)), None)))
    readable = [issue for issue in issues if not issue.problems]
    if not readable:
        step = ask("author", "editIssue", "correct the issue, or the reference to it")
        return blocker("invalid", issues[0].problems[0], step)
    linked = f"closes {listing(issue.ref for issue in readable)}"
    if not item.scenarios:
        return passed(linked)
    if ids := {scenario.id for issue in readable for scenario in issue.scenarios}:
        return passed(f"{linked}, with {count(len(ids), 'scenario')}")
    step = ask("author", "editIssue", "add a scenario to the issue, as a tag such as `@bdd-cart-total`")
    return blocker("missing", f"{linked}, with no scenario", step)


def notices(case: Case) -> Iterator[str]:
    """A closing keyword in a commit message or the title closes its issue on merging, and links nothing."""
    if case.facts.pull is None and (case.facts.issues or not case.facts.local):
        return  # A merge group's members say it. A checkout takes one issue, which may be a file.
    unlinked = list(_unlinked(case).items())
    for ref, where in unlinked[:_MOST_NOTICES]:
        step = _to_link(case, ref).next
        yield f"{where} closes {code(ref)}, which is not linked, so its scenarios are not required; {step}"
    if more := unlinked[_MOST_NOTICES:]:
        yield f"closed but not linked, too: {listing(ref for ref, _ in more)}"


def _unlinked(case: Case) -> dict[str, str]:
    """Where each is named, by its reference."""
    facts = case.facts
    texts = [("the title", facts.pull.title)] if facts.pull else []
    texts += [(f"commit {short(commit.sha)}", commit.message) for commit in facts.commits]
    linked = {issue.ref.lower() for issue in facts.issues}
    found: dict[str, str] = {}
    for where, text in texts:
        for reference in CLOSES.finditer(text.lower()):
            repository, number = reference.groups("")
            ref = f"{'' if repository == (facts.repository or '').lower() else repository}#{int(number)}"
            if ref not in linked and is_on_site(reference, facts.pull.url if facts.pull else None):
                found.setdefault(ref, where)
    return found


def _to_link(case: Case, ref: str | None) -> NextStep:
    if case.facts.local:
        repository, _, number = (ref or "#NUMBER").partition("#")
        text = code(f"closeout status --issue {number}{repository and f' --repo {repository}'}", 200)
    elif case.facts.stacked:
        # Closing keywords link only into the default branch, and a link made by hand sends no event.
        text = "link the issue under Development in the sidebar, then `/closeout recheck`"
        if case.facts.pull and case.facts.pull.fork:  # The sidebar needs write access.
            return ask("maintainer", "linkIssue", text)
    else:
        text = f"add {code(f'Closes {ref}' if ref else 'Closes #NUMBER')} to the description"
    return ask("author", "linkIssue", text)


KIND = Kind("issue", IssueItem, judge)
