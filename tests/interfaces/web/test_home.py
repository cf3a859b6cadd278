"""What needs a person, and the commands that they can give there."""

import re

import pytest

from tests.interfaces.web.support import REVIEW, Browser, exhausted, item, shop, words
from tests.support.proof import screens

FEEDBACK = "Round each line first."


def listed(app, login):
    """The pull requests under each role."""
    sections = words(Browser(app, login).visit("/")).split("As ")[1:]
    return {section.split()[0]: re.findall(r"acme/\w+ #\d+", section) for section in sections}


def test_each_person_sees_their_own_part_across_repositories(app):
    public, private = shop(app.github, screens(), REVIEW), shop(app.github, name="acme/vault", private=True)
    exhausted(app, private)
    exhausted(app, private, files={"b": "b"}).close()
    public.open_pull("eve", fork=True)
    private.open_pull("eve", {"c": "c"})  # She has lost her access since.
    app.settle()
    app.github.requests.clear()
    assert listed(app, "ann") == {"maintainer": ["acme/vault #1"], "reviewer": ["acme/shop #1"]}
    assert listed(app, "bob") == {"reviewer": ["acme/shop #1"]}
    assert listed(app, "eve") == {"author": ["acme/shop #1"]}
    assert listed(app, "rita") == {}
    assert {request.by for request in app.github.requests} == {"user", None}


def test_feedback_is_recorded_once_and_published(app):
    pr, ann = exhausted(app, shop(app.github)), Browser(app, "ann")
    form = ann.form("/", "retry")
    assert "Nothing needs you" in words(ann.submit(form, feedback=FEEDBACK))
    assert FEEDBACK in pr.our_comments[0].body
    assert "attempt 0" not in pr.our_comments[0].body
    assert item(app, pr).state == "failed"
    app.record(pr, "bob", "tests", 1)
    assert "already recorded" in words(ann.submit(form, feedback=FEEDBACK))
    assert item(app, pr).state == "exhausted"


@pytest.mark.parametrize(
    ("login", "maintainers", "reason"),
    [
        ("bob", {}, "bob is the author"),
        ("rita", {}, "needs write access"),
        ("ann", {"users": ["max"]}, "ann is not among the policy"),
        ("ann", {"teams": ["core"]}, "ann is not among the policy"),
        ("max", {"teams": ["core"]}, None),
        ("bob", {"allowAuthor": True}, None),
    ],
)
def test_the_form_and_the_comment_have_one_rule(app, login, maintainers, reason):
    repo = shop(app.github, maintainers=maintainers)
    app.github.team("acme/core", repo.grant("max"))
    by_form, by_comment = exhausted(app, repo), exhausted(app, repo, files={"b": "b"})
    form, browser = Browser(app, "max").form(by_form, "retry"), Browser(app, login)
    proof = re.search(r'name="proof" value="(.+?)"', browser.visit("/").text)[1]

    answer = browser.submit(form, proof=proof, feedback=FEEDBACK)
    by_comment.comment(login, f"/closeout retry tests {FEEDBACK}")

    assert (reason or "feedback is recorded") in words(answer)
    assert item(app, by_form).state == item(app, by_comment).state == ("exhausted" if reason else "failed")


def test_only_a_maintainer_is_offered_the_form(app):
    pr = exhausted(app, shop(app.github))
    offered = [login for login in ("ann", "bob", "rita", None) if Browser(app, login).form(pr, "retry")]
    assert offered == ["ann"]


def test_a_bad_form_stores_nothing(app):
    pr, ann = exhausted(app, shop(app.github)), Browser(app, "ann")
    form, before = ann.form(pr, "retry"), app.stored()
    form["fields"]["feedback"] = FEEDBACK
    for answer, status in (
        (Browser(app).submit(form), 401),
        (Browser(app, "ann").submit(form), 403),
        (ann.submit(form, proof=""), 403),
        (ann.submit(form, {"Sec-Fetch-Site": "same-site"}), 403),
        (ann.submit(form, feedback=" "), 400),
        (ann.submit(form, feedback="x" * 70_000), 400),
        (ann.submit(form, item="absent"), 400),
        (ann.submit(form, command="approve"), 400),
        (ann.post(form["action"], b"\xff"), 400),
    ):
        assert answer.status_code == status, words(answer)
    assert app.stored() == before


def test_facts_are_fresh_when_the_form_arrives(app):
    pr, ann = exhausted(app, shop(app.github)), Browser(app, "ann")
    form, seen = ann.form(pr, "retry"), pr.head
    with app.github.webhooks.dropped():
        pr.push()
    refusal = words(ann.submit(form, {"Sec-Fetch-Site": "same-origin"}, feedback=FEEDBACK))
    assert f"showed {seen[:7]}, but the head is now {pr.head[:7]}" in refusal
    assert FEEDBACK in refusal

    pr.repository.grant("ann", "read")
    assert "ann has no write access" in words(ann.submit(form, head=pr.head, feedback=FEEDBACK))
    assert item(app, pr).state == "exhausted"


def test_a_form_is_bound_to_the_state_that_it_showed(app):
    repo = shop(app.github)
    repo.grant("max")
    pr, ann, late = exhausted(app, repo), Browser(app, "ann"), Browser(app, "max")
    old = late.form(pr, "retry")
    ann.submit(ann.form(pr, "retry"), feedback=FEEDBACK)
    app.record(pr, "bob", "tests", 1)
    refusal = words(late.submit(old, feedback="Use decimals."))
    assert "tests has changed since the page showed it" in refusal
    assert "Use decimals." in refusal
    assert (item(app, pr).state, item(app, pr).feedback) == ("exhausted", FEEDBACK)
    assert late.submit(late.form(pr, "retry"), feedback="Use decimals.").ok


def test_a_notice_is_shown_once_to_whoever_sent_the_form(app):
    pr, ann = exhausted(app, shop(app.github)), Browser(app, "ann")
    answer = ann.submit(ann.form(pr, "retry"), feedback=FEEDBACK)
    assert "is recorded" in words(answer)
    for browser in (ann, Browser(app, "rita")):
        assert "is recorded" not in words(browser.get(answer.url))


def test_signing_off_follows_the_comments_rules(app):
    pr = shop(app.github, {"id": "device", "kind": "manual"}).open_pull("bob")
    app.settle()
    ann, bob = Browser(app, "ann"), Browser(app, "bob")
    form, proof = ann.form("/", "approve"), re.search(r'name="proof" value="(.+?)"', bob.visit("/").text)[1]
    assert bob.form(pr, "approve") is None
    assert "bob is the author" in words(bob.submit(form, proof=proof))
    assert ann.submit(form, item="").status_code == 400
    assert ann.submit(form).ok
    assert item(app, pr, "device").message == "signed off by `ann`"
