"""Walks, told to a `Story` whose first item is the browser item `walk`."""

from msgspec.structs import replace

from closeout.core.kinds.browser import cases, judgement
from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.records import ProofFile
from closeout.core.model.reports import Report
from closeout.core.model.review_records import Assessment, Identity, ObservedStep, ReviewAnswer, Walk
from closeout.core.model.scenarios import CucumberSummary, Feature, Pickle, steps_fingerprint
from closeout.core.model.values import digest
from closeout.workflows.review.start import new_record
from tests.support.story import HOST, Story, policy

ISSUE = """
    @browser @bdd-add
    Scenario: Add a book
      Given the shop is open
      When I add Dune
      Then the total is 12
"""
TWO_CASES = ISSUE + ISSUE.replace("add", "drop").replace("Add", "Drop")
WALK = "{id: walk, kind: browser, url: 'http://127.0.0.1:3000', %s}"
SEEN = ObservedStep(observed=ProofFile(name="step.json", digest=digest(b"")), picture=None, actions=1)
IDLE = replace(SEEN, actions=0)
FAILING, BLOCKED = ("met", "met", "not_met"), ("met", "blocked", "met")


def story(keys="start: serve", *others, top="", local=False, issue=ISSUE):
    told = Story(policy(WALK % keys, *others, top=top), local)
    told.issue(issue)
    return told


def hosted(*others, **options):
    told = story("start: serve, container: {image: node}", *others, **options)
    told.set(hosting=True, hosted_reviewers=("codex",))
    return told


def walk(told, statuses=("met",) * 3, steps=(SEEN, SEEN, IDLE), cites="{}-observed", by=HOST, index=0):
    """Of the case at that index."""
    case = told.case()
    item = case.policy.items[0]
    walked = Walk(case=cases.every(item, case)[index], url=item.url, executor=Identity("codex"), steps=steps)
    criteria = tuple(
        Assessment(id=id, status=status, explanation="Seen", evidence=(cites.format(id),))
        for id, status in zip(judgement.criteria(walked), statuses, strict=False)
    )
    answer = judgement.corrected(ReviewAnswer(findings=(), criteria=criteria), walked)
    return record(told, by, walk=walked, answer=answer, flaws=judgement.flaws(answer, walked))


def record(told, by=HOST, **fields):
    case = told.case()
    review = replace(new_record(case, case.policy.items[0], Identity()), reviewer=Identity("codex"), **fields)
    ran = ReviewerRan(key=review.id, at=told.now, review=review, recorder=by, base="main")
    told.ledger = told.ledger.plus([ran])
    return review


def run_script(told, state="passed", steps=("nothing",), source="a.feature", **fields):
    """A run whose report has a Cucumber scenario with the first case's id."""
    pickle = Pickle(0, 2, "Add a book", ("@bdd-add",), (1,), (steps_fingerprint(steps),), state)
    summary = CucumberSummary("out", (Feature("a.feature", "d", source),), (pickle,))
    report = Report(path="out", format="cucumber", digest=digest(b""), passed=1, cucumber=summary)
    told.run(outcome={"reports": (report,)}, **fields)
