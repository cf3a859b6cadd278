"""Which cases an item has, and which of them must be walked."""

from dataclasses import replace

import pytest

from closeout.core.kinds.browser import cases, results
from closeout.formats.policy import load_policy
from tests.core.kinds.browser.stories import FAILING, ISSUE, TWO_CASES, WALK, run_script, story, walk
from tests.support.story import LOCAL, MAINTAINER, POLICY, TESTS, policy


def ids(listed, told):
    case = told.case()
    return [each.id for each in listed(case.policy.items[0], case)]


def repin(told):
    told.say(MAINTAINER, f"/closeout repin {told.case().revision}")


def test_a_repin_keeps_the_cases_of_the_text_that_it_accepted_and_no_others():
    told = story(issue=TWO_CASES)
    told.case()
    told.issue(ISSUE)
    assert (ids(cases.every, told), ids(cases.dropped, told)) == (["add", "drop"], ["drop"])
    repin(told)
    told.issue("No scenario now")
    assert ids(cases.every, told) == ["add"]


@pytest.mark.parametrize(
    ("how", "state"),
    [
        ({}, "skipped"),
        ({"by": LOCAL}, "missing"),
        ({"item": None}, "missing"),
        ({"source": None}, "missing"),
    ],
)
def test_only_a_trusted_pass_of_a_committed_script_by_the_policys_command_excuses_a_walk(how, state):
    run_script(told := story("start: serve", TESTS), **how)
    assert told.state("walk") == state


def test_where_the_policy_has_no_command_any_commands_script_excuses_a_walk_for_one_head():
    run_script(told := story(), item=None)
    assert told.state("walk") == "skipped"
    told.push()
    assert told.state("walk") == "missing"


@pytest.mark.parametrize("earlier", [{}, {"statuses": FAILING, "by": LOCAL}])
def test_a_script_excuses_a_case_whose_earlier_walk_is_no_trusted_failure(earlier):
    walk(told := story("start: serve", TESTS), **earlier)
    told.push()
    run_script(told)
    assert told.state("walk") == "skipped"


def test_an_item_that_does_not_apply_excuses_no_script():
    assert story("paths: [web/]").state("bdd") == "missing"


def test_an_issue_cannot_borrow_a_pinned_cases_permission_to_be_destructive():
    keys = "cases: [a.feature], allowDestructive: [add, drop]"
    files = {POLICY: policy(WALK % keys).encode(), "a.feature": f"Feature: Cart{ISSUE}".encode()}
    loaded = load_policy(files.get, list_files=lambda patterns: files)
    issue = TWO_CASES.replace("Dune", "Emma") + ISSUE.replace("bdd-add", "bdd-other")
    case = story(keys, issue=issue).case()
    case = replace(case, policies=replace(case.policies, live=loaded, held=loaded))
    item = case.policy.items[0]
    assert [(each.id, cases.may_be_destructive(item, case, each)) for each in cases.every(item, case)] == [
        ("add", True),
        ("add", False),
        ("drop", True),
        ("other", False),
    ]
    assert (cases.dropped(item, case), results.unusable(item, case)) == ([], None)
