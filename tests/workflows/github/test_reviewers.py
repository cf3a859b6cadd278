"""`codeOwners` and `allowContributors`, for the App and the gate."""

import pytest

from tests.support.app import App
from tests.support.bot import shop

OWNED = "version: 1\nitems: [{id: review, kind: review, codeOwners: true}]\n"
OUTSIDERS = "version: 1\nitems: [{id: review, kind: review, allowContributors: false}]\n"
FILE = ".github/CODEOWNERS"


def owned(github, rules, policy=OWNED, **files):
    repo = shop(github, policy, {FILE: rules, "api/old.py": "old = 1\n"} | files)
    for login in ("bob", "mia", "max"):
        repo.grant(login, "write")
    repo.grant("ada", "admin")
    return repo


def review(bot, pr):
    return next(item for item in bot.check(pr).verdict.items if item.id == "review")


def test_each_file_needs_an_owner_and_the_fewest_are_named(either, github):
    repo = owned(github, "/a @ann @Mia\n/b @max @mia @bob\n/c @max\n/d @bob @mia\n")
    pr = repo.open_pull("bob", dict.fromkeys(["a", "b", "c", "d", "unowned"], "x"))
    assert review(either, pr).message == "a code owner must approve 4 files: ask `@max` and `@mia`"
    pr.approve("mia")
    assert review(either, pr).message == "a code owner must approve 1 file: ask `@max`"
    pr.approve("max")
    assert either.check(pr).green
    pr.push({"c": "y"}), pr.approve("mia")
    assert review(either, pr).message.endswith("ask `@max`")


def test_the_author_can_neither_rewrite_the_owners_nor_move_a_file_away(either, github):
    repo = owned(github, "/api/ @ann\n/web/ @mia\n", CODEOWNERS="* @max\n")
    pr = repo.open_pull("bob", {FILE: "* @max\n", "api/old.py": None, "web/old.py": "old = 1\n"})
    pr.approve("max")
    assert review(either, pr).message.endswith("ask `@ann` and `@mia`")


def test_a_member_approves_for_a_team_and_need_not_be_a_maintainer(bot, github):
    repo = owned(github, "* @acme/api\n", OWNED + "maintainers: {users: [ann]}\n")
    github.team("acme/api", "mia", "rex")
    pr = repo.open_pull("bob")
    pr.approve("ann"), pr.approve("rex")
    assert review(bot, pr).message.endswith("ask `@acme/api`")
    pr.approve("mia")
    assert bot.check(pr).green


@pytest.mark.parametrize(
    ("owner", "reason"),
    [
        ("mia@example.com", "is an address"),
        ("@acme/hidden", "cannot be read"),
        ("@bob", "wrote or asked for this change"),
        ("@left-the-company", "has no write access"),
    ],
)
def test_an_owner_who_cannot_approve_blocks_with_steps_that_work(either, github, owner, reason):
    repo = owned(github, f"* {owner}\n")
    waived, repaired = repo.open_pull("bob"), repo.open_pull("bob")
    waived.approve("mia"), repaired.approve("mia")
    item = review(either, waived)
    assert (item.state, item.who) == ("invalid", "maintainer")
    assert reason in item.message
    waived.comment("ada", item.next.split("`")[-2].replace("<reason>", "nobody owns it"))
    assert either.check(waived).green
    repo.commit("main", {FILE: f"* {owner} @mia\n"})
    assert either.check(repaired).green


def test_no_file_blocks(bot, github):
    pr = shop(github, OWNED).open_pull("bob")
    pr.approve("ann")
    assert review(bot, pr).message == "`main` has no CODEOWNERS file"


def test_a_new_owner_on_the_base_wakes_the_app(github, tmp_path):
    with App(github, tmp_path) as app:
        pr = owned(github, "* @ann\n").open_pull("bob")
        pr.approve("ann"), app.settle()
        assert pr.check().conclusion == "success"
        pr.repository.commit("main", {FILE: "* @mia\n"}), app.settle()
        assert pr.check().conclusion != "success"


def test_a_contributor_is_no_reviewer_even_once_squashed_away(either, github):
    repo = owned(github, "", OUTSIDERS)
    pr = repo.open_pull("bob")
    own = pr.head
    pr.push({"fix.py": "x"}, by="ann"), pr.approve("ann")
    assert (
        review(either, pr).message == "an approval does not count: `ann` wrote commits of this pull request"
    )
    pr.force_push(to=own), pr.push({"fix.py": "x"}), pr.approve("ann")
    assert not either.check(pr).green
    pr.approve("mia")
    assert either.check(pr).green


def test_a_contributor_is_no_reviewer_of_the_branchs_next_pull_request(bot, github):
    repo = owned(github, "", OUTSIDERS)
    first = repo.open_pull("bob")
    own = first.head
    first.push({"fix.py": "x"}, by="ann"), bot.check(first), first.close("bob")
    second = repo.open_pull("bob", {"fix.py": "x"}, branch=first.branch, head=own)
    second.approve("ann")
    assert "`ann` wrote commits" in review(bot, second).message


def test_merging_the_base_in_or_rebasing_is_not_writing(either, github):
    repo = owned(github, "", OUTSIDERS)
    pr = repo.open_pull("bob")
    for update in (pr.rebase, pr.update_branch):
        repo.commit("main", {update.__name__: "x"}, by="ann")
        update(by="ann"), pr.approve("ann")
        assert either.check(pr).green


def test_a_co_author_is_no_owner_either_but_counts_by_default(bot, github):
    policy = OWNED.replace("}]", ", allowContributors: false}, {id: plain, kind: review}]")
    repo, ann = owned(github, "* @ann @mia\n", policy), github.user("ann").person
    pr = repo.open_pull("bob", message=f"Pair\n\nCo-authored-by: {ann.name} <{ann.email}>")
    pr.approve("ann")
    strict, plain = bot.check(pr).verdict.items
    assert strict.message.endswith("ask `@mia`")
    assert plain.satisfied
