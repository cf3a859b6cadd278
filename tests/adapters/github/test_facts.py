import pytest

from closeout.adapters.github.content import RemoteCommits
from closeout.core.model.errors import Unreadable
from tests.standin import Executable
from tests.support.bot import CI, POLICY, REVIEW, shop

LINES = "".join(f"line {number}\n" for number in range(40))
EDITED = LINES.replace("line 30\n", "changed\n")


def test_the_base_is_the_live_tip(github, bot):
    repo = shop(github, None)
    start, pr = repo.tip(), repo.open_pull("bob", fork=True, draft=True)
    tip = repo.commit("main", {POLICY: REVIEW})
    facts = bot.facts(pr)
    assert (facts.base_tip, facts.merge_base, facts.head) == (tip, start, pr.head)
    assert (facts.pull.fork, facts.pull.draft, facts.updated_at) == (True, True, pr.updated_at)
    assert [item.id for item in bot.check(pr).verdict.items] == ["review"]


def test_a_digest_survives_a_clean_rebase(github, bot):
    repo = shop(github, files={"src/a.py": LINES})
    pr = repo.open_pull("bob", {"src/a.py": EDITED, "logo.png": b"\0one"})
    before = bot.facts(pr).changes
    repo.commit("main", {"src/a.py": "def heading():\n" + LINES})
    pr.rebase()
    assert all(change.digest for change in before)
    assert bot.facts(pr).changes == before


def test_a_digest_changes_with_anything_else(github, bot):
    pr = shop(github, files={"a.py": LINES}).open_pull("bob", {"a.py": EDITED})
    lines = [
        b"changed \n",
        b"changed\r\n",
        b"@@ -1 +1 @@ a\n",
        b"@@ -2 +2 @@ b\n",
        b"\xfe\n",
        b"\xff\n",
        b"\0a",
        b"\0b",
    ]
    versions = [Executable(EDITED), None, *(EDITED.encode().replace(b"changed\n", line) for line in lines)]
    digests = [bot.facts(pr).changes[0].digest]
    for version in versions:
        pr.push({"a.py": version})
        digests.append(bot.facts(pr).changes[0].digest)
    assert len(set(digests) - {None}) == len(digests)


def test_both_names_of_a_rename(github, bot):
    pr = shop(github, files={"a.py": LINES}).open_pull("bob", {"a.py": None, "b.py": LINES})
    assert bot.facts(pr).changed_paths == ["b.py", "a.py"]


@pytest.mark.parametrize(
    ("count", "complete"), [(320, True), pytest.param(3001, False, marks=pytest.mark.slow)]
)
def test_many_files(github, bot, count, complete):
    facts = bot.facts(shop(github).open_pull("bob", {f"gen/{n}.txt": "x\n" for n in range(count)}))
    assert facts.changes_complete is complete
    assert (len(facts.changes) == count) is complete


def test_a_push_while_files_are_listed(github, bot):
    pr = shop(github).open_pull("bob", {f"gen/{n}.txt": "x\n" for n in range(320)})
    github.faults.before("/files", lambda: pr.push({"gen/0.txt": None, "late.txt": "y\n"}))
    facts = bot.facts(pr)
    assert facts.head == pr.head
    assert "late.txt" in facts.changed_paths


def test_commits(github, bot):
    repo = shop(github)
    ann, dependabot = github.user("ann"), github.bot("dependabot")
    pr = repo.open_pull(dependabot)
    pr.push({"b": "b"}, f"More\n\nCo-authored-by: Ann <{ann.email}>", by="bob", author=dependabot)
    real, claimed = bot.facts(pr).commits
    assert (real.author.id, real.author.login, real.verified) == (dependabot.id, "dependabot", True)
    assert (claimed.author, claimed.verified) == (real.author, False)
    assert ([who.id for who in claimed.co_authors], claimed.emails) == (
        [ann.id],
        (dependabot.email, ann.email),
    )


def test_who_edited_what(github, bot):
    pr = shop(github).open_pull("bob")
    pr.review("ann", body="a").edit("b")
    pr.review("eve", body="a").edit("b", by="ann")
    pr.review("eve", "PENDING")
    pr.open_thread("eve").comments[0].edit("b", by="ann")
    pr.comment("eve", "a").edit("b")
    pull = bot.facts(pr).pull
    assert [review.edited for review in pull.reviews] == [False, True, False]
    assert (pull.threads[0].edited, pull.threads[0].review) == (True, pull.reviews[2].id)
    assert pull.comments[0].edited


def test_deleted_users(github, bot):
    pr = shop(github).open_pull("bob")
    pr.approve("ann")
    pr.comment("ann", "/closeout help")
    for login in ("ann", "bob"):
        github.user(login).delete()
    pull = bot.facts(pr).pull
    assert (pull.author, pull.reviews[0].author, pull.comments[0].author) == (None, None, None)
    assert bot.check(pr).verdict.decision == "blocked"


@pytest.mark.slow
def test_every_page_is_read(github, bot):
    github.clock.set(minutes_ago=60)
    pr = shop(github).open_pull("bob")
    for number in range(150):
        pr.open_thread("eve")
        pr.comment("eve", "Hello")
        pr.report_check(f"check {number}")
    for number in range(60):
        pr.workflow_run(f".github/workflows/{number}.yml")
    facts = bot.facts(pr)
    lists = (facts.pull.reviews, facts.pull.threads, facts.pull.comments, facts.ci.checks, facts.ci.runs)
    assert [len(set(found)) for found in lists] == [150, 150, 150, 210, 60]


def test_ci_is_everything_but_closeout(github, either):
    repo = shop(github, CI)
    pr = repo.open_pull("bob")
    either.check(pr)
    repo.suite(pr.head, "idle-app")
    pr.report_check("closeout", "failure")
    pr.report_status("deploy", "error")
    pr.workflow_run(jobs={"test": "timed_out"}).rerun()
    pr.workflow_run(".github/workflows/held.yml", awaiting_approval=True)
    pr.workflow_run(
        ".github/workflows/closeout-wake.yml", jobs={"wake": "queued"}, event="pull_request_review"
    )
    pr.workflow_run(".github/workflows/closeout-wake.yml", jobs={"wake": "queued"}, event="push")
    pr.workflow_run(".github/workflows/closeout-gate.yml", jobs={"gate": "queued"}, event="workflow_run")
    pr.workflow_run(".github/workflows/closeout-gate.yml", jobs={"hidden": "failure"})
    ci = either.facts(pr).ci
    assert sorted((check.name, check.app, check.state) for check in ci.checks) == [
        ("closeout", "other-ci", "failure"),
        ("deploy", "", "failure"),
        ("hidden", "github-actions", "failure"),
        ("test", "github-actions", "failure"),
        ("test", "github-actions", "pending"),
    ]
    assert [(run.state, run.attempt) for run in ci.runs] == [
        ("pending", 2),
        ("awaiting_approval", 1),
        ("failure", 1),
    ]
    assert either.check(pr).ci_unfinished


def test_issues_in_other_repositories(github, bot):
    repo = shop(github)
    near, far = repo.open_issue("ann"), github.repository("acme/plans").open_issue("ann", body="@bdd-cart")
    pr = repo.open_pull("bob", closes=[near, far])
    assert [(i.ref, len(i.scenarios)) for i in bot.facts(pr).issues] == [("acme/plans#1", 1), ("#1", 0)]
    assert [link.repository for link in bot.check(pr).issues] == ["acme/plans", "acme/shop"]


def test_an_issue_that_cannot_be_read_blocks(github, bot):
    secret = github.repository("other/secret", private=True, installed=False).open_issue("ann")
    pr = shop(github).open_pull("bob", closes=secret)
    pr.approve("ann")
    bot.check(pr)
    assert (pr.check().state, "other/secret#1" in pr.check().title) == ("in_progress", True)
    assert "author: correct the issue, or the reference to it" in pr.our_comments[0].body
    pr.edit("Write `Closes other/secret#1` to link it.")
    assert bot.check(pr).green


def test_a_private_issue_does_not_show_through_a_public_pull_request(github, bot):
    secret = github.repository("acme/plans", private=True).open_issue("ann", body="@bdd-buy-globex")
    pr = shop(github).open_pull("bob", closes=secret)
    pr.approve("ann")
    assert not bot.check(pr).green
    assert "it is private" in pr.check().title
    assert "globex" not in pr.our_comments[0].body


def test_a_deleted_base_branch_blocks(github, bot):
    repo = shop(github)
    repo.branch("release")
    pr = repo.open_pull("bob", base="release")
    pr.approve("ann")
    repo.git.set_ref("refs/heads/release", None)
    assert not bot.check(pr).green
    assert "no longer exists" in pr.check("closeout: release").title


def test_a_login_that_changed_hands_has_no_permission(github, bot):
    repo = shop(github)
    pr = repo.open_pull("bob")
    pr.approve("eve")
    old = github.accounts.pop("eve")
    repo.grant("eve", "admin")
    assert bot.facts(pr).pull.permissions == {old.id: "none"}


def test_teams(github, bot):
    repo = shop(github, REVIEW + "maintainers: {teams: [core]}\n")
    pr, fix = repo.open_pull("bob"), repo.open_pull("bob", {POLICY: REVIEW})
    pr.approve("ann")
    fix.approve("ann")
    assert bot.check(pr).verdict.items[0].message == "the team `core` cannot be read"
    assert "closeout/facts" not in [item.id for item in bot.check(fix).verdict.items]
    github.team("acme/core", "eve")
    assert not bot.check(pr, fresh=True).green
    github.team("acme/core", "ann")
    assert bot.check(pr, fresh=True).green


def test_files_of_a_commit(github, bot):
    repo = shop(github, files={"features/a b#.feature": "Feature: é\n"})
    with bot.job(repo) as repository:
        commits = RemoteCommits(repository.github)
        assert commits.list_files(repo.tip()) == (POLICY, "features/a b#.feature")
        wanted = ["features/a b#.feature", "features", "absent/file"]
        assert commits.read_files(repo.tip(), wanted) == {wanted[0]: "Feature: é\n".encode()}
        with pytest.raises(Unreadable, match="no commit"):
            commits.reader("1" * 40)(POLICY)
