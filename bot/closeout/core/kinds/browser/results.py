"""`kind: browser`: each case that `when` selects was walked on this head, and each of its steps was met."""

from msgspec.structs import replace

from closeout.core.kinds.browser import cases, judgement, places, records
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model import next_steps
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.case import Case
from closeout.core.model.next_steps import Action, ask
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short
from closeout.core.reviews import independence


def judge(item: BrowserItem, case: Case) -> ItemResult:
    if result := standing_failure(item, case) or unusable(item, case):
        return result
    wanted, unproven = cases.wanted(item, case), records.unproven(item, case)
    if not wanted:
        return ItemResult(state="skipped", message=_why_none(item, case))
    tally = f"{len(wanted) - len(unproven)} of {count(len(wanted), 'case')}"
    if not unproven:
        untied = "" if item.start else f"; nothing ties the site at {code(item.url)} to this head"
        return passed(f"{tally}{untied}")
    result, dropped = _lacking(item, case, tally, unproven), cases.dropped(item, case)
    if not all(each in dropped for each in unproven):
        return result
    repin = next_steps.command("maintainer", case.repin)
    ids = listing(each.id for each in unproven)
    note = f"the issue dropped or rewrote {ids}, which stays required until `{repin.next}`"
    result = replace(result, details=(Detail(note), *result.details))
    return result if result.who == "ci" else result.with_step(repin)


def standing_failure(item: BrowserItem, case: Case) -> ItemResult | None:
    if reason := records.why_exhausted(item, case):
        retry = Action("retry", item=item.id, comment=not case.facts.local)
        return blocker("exhausted", reason, next_steps.command("maintainer", retry))
    failures = records.failures(item, case)
    if not failures:
        return None
    fix = f"fix it, commit, then `closeout run {item.id}`" if case.facts.local else "fix it and push"
    step = ask("author", "fix", f"{fix}; if it is mistaken, ask a maintainer to `retry` this item")
    return blocker("failed", summary(failures[0]), step, (Detail(summary(each)) for each in failures[1:]))


def unusable(item: BrowserItem, case: Case) -> ItemResult | None:
    """The blocker when the cases cannot be walked as they are written."""
    correct = ask("author", "editIssue", "correct the issue")
    if problems := [problem for issue in case.facts.issues for problem in issue.browser_problems]:
        return blocker("invalid", problems[0], correct, map(Detail, problems[1:]))
    pinned = cases.of_files(item, case)
    if item.cases and not pinned:
        message = f"no scenario is in {listing(item.cases)} at the pinned commit {short(case.pin.commit)}"
        return blocker("invalid", message, ask("maintainer", "editPolicy", "add one, or correct `cases`"))
    for each in cases.every(item, case):
        if each.role and each.role not in item.roles:
            step = ask("maintainer", "editPolicy", "add it to `roles`, or correct the tag")
            if each in cases.dropped(item, case):
                step = next_steps.command("maintainer", case.repin)
            return blocker("invalid", f"{code(each.id)} asks for the unknown role {code(each.role)}", step)
    return None


def summary(review: ReviewRecord) -> str:
    """One walk in a sentence, which names the step that went wrong."""
    if review.walk is None:
        return review.summary
    name, steps = code(review.walk.case.id), judgement.criteria(review.walk)
    if review.state == "passed":
        return f"{name}: {len(steps)} of {count(len(steps), 'step')} met"
    status = {"failed": "not_met", "blocked": "blocked"}.get(review.state)
    assessed = {each.id: each for each in (review.answer.criteria if review.answer else ())}
    for number, (id, text) in enumerate(steps.items(), 1):
        if id in assessed and assessed[id].status == status:
            why = code(assessed[id].explanation, 300)
            return f"{name} {review.state} at step {number}, {code(text)}: {why}"
    return f"{name}: {review.summary}"


def _lacking(item: BrowserItem, case: Case, tally: str, unproven: list[BrowserCase]) -> ItemResult:
    step, answers = places.step(item, case), records.answers(item, case)
    setbacks = [answers[each.key] for each in unproven if each.key in answers]
    details = [
        Detail(summary(answers[each.key]) if each.key in answers else f"{code(each.id)} is not judged yet")
        for each in unproven
    ]
    if (fault := records.last_fault(item, case)) and step.who != "ci":
        then = f"put that right, then {step.next}"
        return blocker("missing", summary(fault), step.preceded("repair", by=step.who, text=then), details)
    if setbacks:
        is_blocked = setbacks[0].state == "blocked"
        return blocker("missing" if is_blocked else "invalid", summary(setbacks[0]), step, details)
    return blocker("missing", f"{tally} judged on this head", step, details)


def _why_none(item: BrowserItem, case: Case) -> str:
    if not cases.every(item, case):
        return "no linked issue has a scenario tagged `@browser`"
    return independence.why_not_sampled(item.id, item.when, case) or "each case passed as a Cucumber scenario"
