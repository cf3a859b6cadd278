"""What an acceptance says, and which commits it covers."""

import pytest
from msgspec.structs import replace

from closeout.core.audit.acceptance import acceptance_of
from closeout.core.audit.deployment import why_not_for
from tests.support.story import ADMIN, MAINTAINER, TESTS, Story, policy, sha

LOG = "sha256:" + "1" * 64
TREE = sha("tree")


def issued(story):
    return acceptance_of(story.case(), story.verdict(), repository_id=1, tree=TREE, default_branch="main")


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
