"""Reviews that Closeout starts, told to a `Story`."""

from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.review_records import Assessment, Identity, ReviewAnswer, ReviewFinding, ReviewRecord
from tests.support.story import HOST, Story, policy


def finding(severity="P1", location="src/cart.py:12", evidence=()):
    return ReviewFinding(severity=severity, location=location, explanation="No tax", evidence=evidence)


def criterion(id="c1", status="met", evidence=("diff",)):
    return Assessment(id=id, status=status, explanation="Why", evidence=evidence)


def record(findings=(), criteria=(), blocked=None, **fields):
    answer = ReviewAnswer(findings=tuple(findings), criteria=tuple(criteria), blocked=blocked)
    named = {"id": "rev_1", "item": "it", "item_digest": "", "commit": "", "revision": "", "fail_on": "P1"}
    return ReviewRecord(**named | {"reviewer": Identity("codex"), "answer": answer} | fields)


def story_with(options="", *items, top="", local=False, **facts):
    """Its item `it` has a reviewer of the policy's own, which speaks for Codex."""
    item = f"{{id: it, kind: review, providers: [codex], reviewer: [ask], {options}}}"
    story = Story(policy(item, *items, top=top), local=local)
    story.set(**facts)
    errors = story.case().pinned.errors
    assert not errors, errors
    return story


def reviewed(story, recorder=HOST, by=None, **fields):
    case = story.case()
    here = {
        "item_digest": case.pinned.item_digests["it"],
        "commit": case.facts.head,
        "revision": case.revision,
    }
    review = record(id=f"rev_{next(story.ids)}", receipt=by is not None, **here | fields)
    entry = ReviewerRan(key=review.id, at=story.now, review=review, recorder=recorder, base="main", by=by)
    story.ledger = story.ledger.plus([entry])


def open_format_story(independence, local=False):
    item = f"{{id: it, kind: review, skill: s.md, independence: {{{independence}: true}}}}"
    files = (".agents/closeout.yaml", f"{{specVersion: '0.1', items: [{item}]}}"), ("s.md", "Check.")
    return Story(files, local=local)
