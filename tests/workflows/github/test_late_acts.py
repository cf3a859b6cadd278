"""What GitHub shows of an act when Closeout hears of it late, or when GitHub itself is late."""

import pytest

from tests.support.bot import CI, POLICY, shop

MANUAL = "version: 1\nitems: [{id: phone, kind: manual}]\n"


def items(bot, pr):
    return {item.id: item for item in bot.check(pr).verdict.items}


def test_an_approval_that_update_branch_moved_is_stale(github, bot):
    pr = shop(github).open_pull("bob")
    review = pr.approve("ann")
    pr.repository.commit("main", {"other.txt": "1"})
    review.move_to(pr.update_branch())
    assert items(bot, pr)["review"].state == "stale"


@pytest.mark.parametrize(("parent_is_merged", "state"), [(True, "passed"), (False, "stale")])
def test_an_approval_from_before_an_automatic_retarget(github, bot, parent_is_merged, state):
    repo = shop(github)
    parent = repo.open_pull("dan")
    child = repo.open_pull("bob", base=parent.branch)
    bot.check(child)
    child.approve("ann")
    if parent_is_merged:
        parent.merge("ann")
    child.retarget("main", automatic=True)
    assert items(bot, child)["review"].state == state


@pytest.mark.parametrize(("approved_first", "state"), [(True, "stale"), (False, "passed")])
def test_the_base_moved_the_diff_before_the_first_look(github, bot, approved_first, state):
    repo = shop(github)
    parent = repo.open_pull("dan", {"a.txt": "a\n"})
    child = repo.open_pull("bob", {"a.txt": None, "b.txt": "b\n"}, head=parent.head)
    for step in (child.approve, parent.merge)[:: 1 if approved_first else -1]:
        step("ann")
    assert items(bot, child)["review"].state == state


@pytest.mark.parametrize(
    ("edit", "state"),
    [
        ({"body": "- [ ] A watch"}, "stale"),
        ({"title": "Watches"}, "stale"),
        ({"body": "- [x] A phone"}, "passed"),
    ],
)
def test_a_sign_off_and_a_later_edit_of_the_issue(github, bot, edit, state):
    repo = shop(github, MANUAL)
    issue = repo.open_issue("ann", "Pairing", "- [ ] A phone")
    pr = repo.open_pull("bob", closes=issue)
    pr.comment("ann", f"/closeout approve {pr.head} phone")
    issue.edit(**edit)
    assert items(bot, pr)["phone"].state == state
    pr.comment("ann", f"/closeout approve {pr.head} phone")
    assert items(bot, pr)["phone"].state == "passed"


def test_an_issue_counts_before_github_lists_it(github, either):
    repo = shop(github, MANUAL)
    issue, other = repo.open_issue("ann", "Totals", "- @bdd-cart-total"), repo.open_pull("dan")
    pr = repo.open_pull("bob")
    pr.hold_links()
    pr.edit(f"Fixes #{issue.number}, fixes #{other.number}, fixes #99 <!-- closes acme/none#1 -->")
    early = either.check(pr).verdict
    pr.release_links()
    assert early.issues == ("#1",)
    assert early == either.check(pr).verdict


def test_a_scenario_that_the_author_dropped_is_read_from_the_issues_history(github, bot):
    repo = shop(github, MANUAL)
    kept, hidden = (repo.open_issue("ann", "Totals", f"- @bdd-{name}") for name in ("kept", "hidden"))
    for issue in (kept, hidden):
        issue.edit("Nothing to prove", by="bob")
    hidden.delete_edit(0)
    verdict = bot.check(repo.open_pull("bob", closes=[kept, hidden])).verdict
    assert verdict.items[-1].scenarios == {"kept": "missing"}
    assert "`#2`" in verdict.notices[0]


@pytest.mark.parametrize(("by", "state"), [("bob", "failed"), ("ann", "passed")])
def test_who_dismissed_a_review_is_read_from_the_timeline(github, bot, by, state):
    pr = shop(github).open_pull("bob")
    pr.repository.grant("dan", "write"), pr.repository.grant("bob", "write")
    pr.approve("ann")
    pr.request_changes("dan").dismiss(by)
    assert items(bot, pr)["review"].state == state


def test_approving_again_counts_once_write_access_is_given(github, bot):
    pr = shop(github).open_pull("bob")
    pr.approve("rita")
    assert not bot.check(pr).green
    pr.repository.grant("rita", "write")
    pr.approve("rita")
    assert bot.check(pr).green


def test_a_misspelt_team_in_an_import_does_not_block_its_own_fix(github, bot):
    rules = "version: 1\nitems: [{id: review, kind: review, teams: [acme/%s]}]\n"
    files = {POLICY: "version: 1\nimports: [{path: q.yaml, as: q}]\n", "q.yaml": rules % "paymnets"}
    repo = shop(github, files=files)
    repo.grant("olga", "admin")
    fix, other = repo.open_pull("bob", {"q.yaml": rules % "payments"}), repo.open_pull("bob")
    for pr in (fix, other):
        pr.comment("olga", f"/closeout approve {pr.head}")
    assert bot.check(fix).green
    assert "`acme/paymnets`" in items(bot, other)["closeout/facts"].message


@pytest.mark.parametrize("rules", [CI, CI.replace("kind: ci", "kind: ci, checks: [test]")])
@pytest.mark.parametrize(("ran_on", "state"), [("main", "passed"), ("bobs", "stale")])
def test_a_check_counts_only_for_the_base_that_it_ran_against(github, bot, rules, ran_on, state):
    github.clock.set(minutes_ago=10)
    repo = shop(github, rules)
    repo.commit("bobs", {".github/workflows/ci.yml": "jobs: {test: {steps: [{run: 'true'}]}}"}, by="bob")
    pr = repo.open_pull("bob", {"b.txt": "b"})
    for base in ("main", "bobs"):
        if pr.base != base:
            pr.retarget(base)
        if base == ran_on:
            pr.workflow_run(jobs={"test": "success"})
    pr.retarget("main")
    assert items(bot, pr)["ci"].state == state
    pr.workflow_run(jobs={"test": "success"})
    assert items(bot, pr)["ci"].state == "passed"


def test_a_check_outlasts_the_merge_of_the_branch_below(github, bot):
    github.clock.set(minutes_ago=10)
    parent = shop(github, CI).open_pull("dan")
    child = parent.repository.open_pull("bob", {"b.txt": "b"}, base=parent.branch)
    child.workflow_run()
    parent.merge("ann")
    child.retarget("main", automatic=True)
    assert items(bot, child)["ci"].state == "passed"
