"""What an acceptance says, and which commits it covers."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from closeout.core.audit.acceptance import acceptance_of
from closeout.core.audit.deployment import why_not_for
from closeout.core.model.acceptance import Acceptance, AcceptedItem, Evidence
from closeout.core.model.checks import standing_checks
from closeout.core.model.ledger import Approval, Override, Proof, Reviewed, ReviewerRan
from closeout.core.model.reports import Report
from closeout.core.model.values import digest
from tests.core.kinds import test_evidence as proof
from tests.core.kinds.browser import stories as browser
from tests.support.reviewed import reviewed, story_with
from tests.support.story import ADMIN, AUTHOR, CODEX, LOCAL, MAINTAINER, TESTS, Story, policy, sha

LOG = "sha256:" + "1" * 64
TREE = sha("tree")


def issued(story):
    return acceptance_of(story.case(), story.verdict(), repository_id=1, tree=TREE, default_branch="main")


def evidence(story, id):
    return {item.id: list(item.evidence) for item in issued(story).items}[id]


def accepted():
    items = (
        "{id: review, kind: review}",
        "{id: legal, kind: manual}",
        "{id: phone, kind: manual}",
        "{id: ci, kind: ci}",
    )
    story = Story(policy(TESTS, *items))
    story.run(outcome={"log": LOG})
    story.review(MAINTAINER)
    story.say(MAINTAINER, f"/closeout approve {story.facts.head} legal")
    story.say(ADMIN, f"/closeout override {story.facts.head} phone it is lost")
    story.check("build", "success", app="other-ci")
    story.wait(120)
    return issued(story)


def test_each_item_has_the_digests_of_its_evidence():
    items = {item.id: item for item in accepted().items}
    assert {id: [each.kind for each in item.evidence] for id, item in items.items() if item.digest} == {
        "tests": ["run", "log"],
        "review": ["approval"],
        "legal": ["approval"],
        "phone": ["override"],
        "ci": ["check"],
    }
    assert (items["tests"].evidence[1].digest, items["phone"].state) == (LOG, "waived")
    assert items["review"].evidence != items["legal"].evidence


def test_it_names_the_head_the_rules_and_the_files_of_the_deciding_run():
    story = Story(policy(TESTS))
    story.issue("Add a cart")
    story.run()
    report, shot = Report(path="out.xml", format="junit", digest=digest("xml"), passed=1), proof.file()
    id = story.run(outcome={"log": LOG, "reports": (report,), "captures": (shot,)})
    story.wait(0.5)
    case, verdict = story.case(), story.verdict()
    item = AcceptedItem(
        id="tests",
        kind="command",
        state="passed",
        message=verdict.items[0].message,
        digest=case.pinned.item_digests["tests"],
        evidence=(
            Evidence("run", id, digest(case.runs[-1].record)),
            Evidence("log", id, LOG),
            Evidence("report", "out.xml", report.digest),
            Evidence("file", "a.png", shot.digest),
        ),
    )
    assert acceptance_of(case, verdict, repository_id=1, tree=TREE, default_branch="trunk") == Acceptance(
        repository="acme/shop",
        repository_id=1,
        pull=7,
        commit=story.facts.head,
        tree=TREE,
        base="main",
        default_branch="trunk",
        policy=verdict.policy,
        mode="enforce",
        revision=case.revision,
        issues=("#1",),
        items=(item,),
        accepted_at=case.now - timedelta(seconds=0.5),
    )


def test_an_approval_override_or_check_is_named_with_the_digest_of_its_record():
    story = Story(policy("{id: legal, kind: manual}", "{id: ci, kind: ci}"))
    story.push({".github/workflows/ci.yml": "1"})
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    story.say(ADMIN, f"/closeout override {story.facts.head} legal nobody is in")
    story.check("build", "success", app="other-ci")
    story.wait(120)
    assert {item.id: item.evidence for item in issued(story).items} == {
        "legal": (Evidence("override", "ada", digest(story.ledger.last(Override))),),
        "ci": (Evidence("check", "build", digest(*standing_checks(story.facts.ci))),),
        "protected-files": (Evidence("approval", "max", digest(story.ledger.last(Approval))),),
    }


def test_an_evidence_item_lists_the_proof_of_this_head_and_the_captures_of_deciding_runs():
    story = Story(policy(proof.E2E, proof.SCREENS))
    proof.add(story, proof.file("old"))
    story.push()
    proof.add(story, added := proof.file("added"))
    story.say(AUTHOR, "/closeout proof https://example.invalid/demo")
    for shot in (proof.file("replaced"), proof.file("captured")):
        story.run("e2e", outcome={"captures": (shot,)})
    assert evidence(story, "screens") == [
        Evidence("file", "added.png", added.digest),
        Evidence("link", "https://example.invalid/demo", digest(story.ledger.last(Proof))),
        Evidence("file", "captured.png", shot.digest),
    ]


def test_a_review_item_lists_no_stale_untrusted_or_unfinished_review():
    story = story_with()
    reviewed(story)
    story.push()
    reviewed(story, recorder=LOCAL)
    reviewed(story, fault="no key")
    reviewed(story)
    review = story.ledger.last(ReviewerRan).review
    assert evidence(story, "it") == [Evidence("review", review.id, digest(review))]


def test_a_review_item_lists_each_bots_review_of_this_head():
    story = Story(policy("{id: it, kind: review, providers: [codex]}"))
    for _ in range(2):
        story.push()
        story.review(CODEX, "COMMENTED", "Codex Review: Didn't find any major issues.")
    story.case()
    assert evidence(story, "it") == [Evidence("review", "codex", digest(story.ledger.last(Reviewed)))]


def test_a_browser_item_lists_the_walk_that_passed_each_case():
    story = browser.story(issue=browser.TWO_CASES)
    browser.walk(story, browser.BLOCKED)
    walks = [browser.walk(story, index=index) for index in (0, 1)]
    assert evidence(story, "walk") == [Evidence("review", walk.id, digest(walk)) for walk in walks]


@pytest.mark.parametrize("text", [None, policy(TESTS), policy(TESTS, top="mode: observe")])
def test_there_is_none_without_a_policy_that_accepts(text):
    assert issued(Story(text)) is None


def test_it_covers_its_commit_and_its_tree_for_its_repository_and_base():
    acceptance, other = accepted(), sha("squash")
    assert why_not_for(acceptance, acceptance.commit, None, "ACME/shop", None) is None
    assert why_not_for(acceptance, other, TREE, None, None) is None
    assert "has other files" in why_not_for(acceptance, other, sha("other tree"), None, None)
    assert "git has no" in why_not_for(acceptance, other, None, None, None)
    assert "not `acme/vault`" in why_not_for(acceptance, acceptance.commit, TREE, "acme/vault", None)
    lax = replace(acceptance, base="lax")
    assert "the branch `lax`, not `main`" in why_not_for(lax, lax.commit, TREE, None, None)
    assert why_not_for(lax, lax.commit, TREE, None, "lax") is None
