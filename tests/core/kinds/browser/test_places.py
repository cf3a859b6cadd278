"""Where an item is walked, and when a walk starts unasked."""

import pytest

from closeout.core import walk_plan
from closeout.core.hosted.hosting import Work
from closeout.core.model.facts import Check, Ci
from closeout.core.model.next_steps import Action
from tests.core.kinds.browser.stories import BLOCKED, FAILING, TWO_CASES, hosted, record, story, walk
from tests.support.story import ADMIN, AUTHOR, MAINTAINER, TESTS
from tests.support.well_formed import told as outline


def on_the_app(told):
    return [work.item for work in walk_plan.hosted_walks(told.case())]


def in_a_workflow(keys="", **options):
    told = story(keys, **options)
    told.set(review_workflow=True)
    return told


def test_the_app_walks_a_container_once_the_commands_pass_and_again_only_if_asked():
    told = hosted(TESTS)
    assert (told.item("walk").who, on_the_app(told)) == ("ci", [])
    told.run()
    case = told.case()
    work = Work(case.facts.head, "walk", case.pinned.item_digests["walk"], review=True)
    assert walk_plan.hosted_walks(case) == [work]
    walk(told, BLOCKED)
    assert on_the_app(told) == []
    told.say(MAINTAINER, told.item("walk").next)
    assert (told.item("walk").who, on_the_app(told)) == ("ci", ["walk"])


def test_a_walk_of_one_case_leaves_the_other_due():
    walk(told := hosted(issue=TWO_CASES), BLOCKED)
    assert on_the_app(told) == ["walk"]


def test_after_a_fault_a_person_must_ask():
    record(told := hosted(issue=TWO_CASES), fault="no key")
    assert on_the_app(told) == []
    told.say(AUTHOR, "/closeout run walk")
    walk(told)
    assert on_the_app(told) == ["walk"]


@pytest.mark.parametrize("statuses", [FAILING, ("met",) * 3])
def test_a_request_starts_no_walk_that_could_change_nothing(statuses):
    walk(told := hosted(), statuses)
    told.say(AUTHOR, "/closeout run walk")
    assert on_the_app(told) == []


def test_no_case_is_walked_after_a_failure_or_once_the_attempts_are_spent():
    for top, after_a_push in (("", ["walk"]), ("retry: {maxFailedReviewAttempts: 1}", [])):
        walk(told := hosted(top=top, issue=TWO_CASES), FAILING)
        assert on_the_app(told) == []
        told.push()
        assert on_the_app(told) == after_a_push


def test_an_overridden_item_is_not_walked():
    told = hosted("{id: legal, kind: manual}")
    assert on_the_app(told) == ["walk"]
    told.say(ADMIN, f"/closeout override {told.facts.head} walk the site is down")
    assert on_the_app(told) == []


def test_cases_that_cannot_be_walked_as_written_are_not_due():
    assert on_the_app(hosted(issue="@browser @role-admin\nScenario: A\nGiven a")) == []


def test_a_forks_site_is_started_only_with_a_maintainers_permission():
    told = hosted()
    told.set_pull(fork=True)
    item, allow = told.item("walk"), Action("allowRun", commit=told.facts.head, comment=True)
    assert (item.who, item.action, on_the_app(told)) == ("maintainer", allow, [])
    told.say(MAINTAINER, item.next)
    assert on_the_app(told) == ["walk"]


@pytest.mark.parametrize("facts", [{"hosting": False}, {"hosted_reviewers": ("gemini",)}])
def test_the_app_walks_nothing_without_hosted_runs_and_one_of_the_providers(facts):
    told = hosted()
    told.set(**facts)
    assert (outline(told.item("walk")), on_the_app(told)) == ("missing maintainer editPolicy", [])


def test_with_start_and_no_container_github_has_no_place_for_it():
    told = in_a_workflow("start: serve")
    told.set(hosting=True, hosted_reviewers=("codex",))
    assert (outline(told.item("walk")), on_the_app(told)) == ("missing maintainer editPolicy", [])


@pytest.mark.parametrize(
    ("keys", "stacked", "who"),
    [("roles: {admin: login}", False, "ci"), ("roles: {admin: login}", True, "maintainer"), ("", True, "ci")],
)
def test_a_workflow_runs_roles_only_for_the_default_branch(keys, stacked, who):
    told = in_a_workflow(keys)
    told.set(stacked=stacked)
    assert told.item("walk").who == who


def test_a_workflow_walks_a_case_again_only_after_a_maintainers_retry():
    walk(told := in_a_workflow(), BLOCKED)
    item = told.item("walk")
    assert (item.who, item.action) == ("maintainer", Action("retry", item="walk", comment=True))
    assert walk_plan.due_walks(told.case()) == []
    told.say(MAINTAINER, "/closeout retry walk the site is up again")
    assert [item.id for item in walk_plan.due_walks(told.case())] == ["walk"]


def test_nobody_is_asked_to_act_while_the_workflow_is_walking():
    record(told := in_a_workflow(), fault="no key")
    told.set(ci=Ci(reviews=(Check(name="walk", app="", state="pending", url="https://github.test/1"),)))
    item = told.item("walk")
    assert (outline(item), item.action) == ("missing ci wait", Action("wait"))


def test_a_fault_does_not_undo_a_walk_that_passed():
    passed = walk(told := hosted())
    record(told, walk=passed.walk, fault="the validator did not answer")
    assert (told.state("walk"), on_the_app(told)) == ("passed", [])
