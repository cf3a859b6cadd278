"""Attempts and objections follow the work from one pull request to the next, in the App."""

import pytest

from closeout.core.model.errors import Refused
from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.records import Outcome, Recorder, RunRecord, WorkTreeState
from closeout.core.model.review_records import Identity, ReviewRecord
from closeout.core.runs import admission
from closeout.core.same_work import MOST_PULLS
from closeout.workflows.gate.evaluate import update_ledger
from closeout.workflows.github.pulls import gate_for
from tests.support.app import App
from tests.support.bot import POLICY, shop

HOST = Recorder("host")
TESTS = "version: 1\nitems: [{id: tests, kind: command, run: make}]\n"
LIMITED = TESTS + "retry: {maxFailedAttemptsPerItem: 2}\n"


def add(bot, pr, entries):
    with bot.job(pr.repository) as repository:
        update_ledger(gate_for(repository, pr.number), entries)


def run(bot, pr, *exit_codes):
    def entries(case):
        for code in exit_codes:
            id, tree = f"cmd_{pr.number:08}{len(case.ledger.entries):08}", WorkTreeState(pr.head)
            record = RunRecord(
                id=id, repository="acme/shop", pull=pr.number, revision=case.revision, item="tests",
                item_digest=case.pinned.item_digests["tests"], argv=("sh", "-c", "make"),
                timeout_seconds=1800, started_at=case.now, checkout=tree,
            )  # fmt: skip
            outcome = Outcome(ending="exited", finished_at=case.now, checkout=tree, exit_code=code)
            added = [admission.started(record, HOST, case.now), admission.finished(id, outcome, case.now)]
            case = case.plus(added)
            yield from added
        if exit_codes[-1] == 0:
            yield admission.submit(case, [id])

    add(bot, pr, entries)


def item(bot, pr):
    return bot.check(pr).verdict.items[0]


def spent(bot, pr):
    return item(bot, pr).attempts.failed


@pytest.fixture
def repo(github):
    repo = shop(github, LIMITED)
    repo.grant("bob", "write")
    return repo


def test_the_app_refuses_a_run_in_the_next_pull_request_until_a_retry(github, repo, tmp_path):
    with App(github, tmp_path) as app:
        first = repo.open_pull("bob")
        for _ in range(2):
            app.record(first, first.workflow_run(), "tests", 1, submit=False)
        first.close("bob")
        second = repo.open_pull("bob", {"more.txt": "x"}, branch=first.branch)
        with pytest.raises(Refused):
            app.record(second, second.workflow_run(), "tests")
        [tests] = app.client(second, "ann").verdict().items
        assert tests.message == "failed 2 of 2 attempts, counting those in `#1`"
        second.comment("ann", "/closeout retry tests try the other way")
        workflow = second.workflow_run()
        app.record(second, workflow, "tests")
        assert app.client(second, "ann").verdict().items[0].attempts.failed == 0


@pytest.mark.parametrize("trick", ["left open", "unlinked", "unlinked and open", "merged elsewhere"])
def test_a_new_branch_for_the_same_issue_inherits(bot, repo, trick):
    issue = repo.open_issue("ann")
    first = repo.open_pull("bob", closes=issue)
    run(bot, first, 1)
    if "unlinked" in trick:
        first.edit("Never mind")
    if trick == "unlinked":
        first.close("bob")
    if trick == "merged elsewhere":
        repo.commit("scratch", {POLICY: TESTS + "trust: [local]\n"})
        first.retarget("scratch"), first.merge("bob")
    second = repo.open_pull("bob", closes=issue)
    assert "`tests` inherits 1 failure from `#2`, for the same work" in bot.check(second).verdict.notices
    run(bot, second, 1, 0)
    assert item(bot, second).state == "exhausted"


def test_a_renamed_branch_inherits(bot, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1), first.close("bob")
    assert spent(bot, repo.open_pull("bob", {"more.txt": "x"}, branch="renamed", head=first.head)) == 1


def test_a_colleague_who_takes_the_branch_or_the_request_over_inherits(bot, repo):
    issue = repo.open_issue("ann")
    first = repo.open_pull("devin-ai-integration[bot]", body="Requested by: @bob", closes=issue)
    run(bot, first, 1), first.close("bob")
    assert spent(bot, repo.open_pull("ann", branch=first.branch)) == 1
    assert spent(bot, repo.open_pull("bob", closes=issue)) == 1


def test_a_stranger_spends_nothing_of_somebody_elses(bot, repo):
    issue = repo.open_issue("ann")
    repo.commit("fix", {"a.txt": "a"}, by="bob")
    theirs = [
        repo.open_pull("eve", fork=True, branch="fix", closes=issue, body="Requested by: @bob"),
        repo.open_pull("mallory", branch="fix"),
        repo.open_pull("ann", closes=issue),
    ]
    for pr in theirs:
        run(bot, pr, 1), pr.close(pr.author)
    assert spent(bot, repo.open_pull("bob", branch="fix", closes=issue)) == 0


def test_other_work_merged_work_and_the_candidate_scope_inherit_nothing(bot, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1), first.close("bob")
    assert spent(bot, repo.open_pull("bob")) == 0
    second = repo.open_pull("bob", branch=first.branch)
    run(bot, second, 1), second.merge("ann")
    third = repo.open_pull("bob", {"more.txt": "x"}, branch=first.branch)
    assert spent(bot, third) == 0
    run(bot, third, 1), third.close("bob")
    repo.commit("main", {POLICY: LIMITED.replace("2}", "2, scope: candidate}")})
    assert spent(bot, repo.open_pull("bob", branch=first.branch)) == 0


def test_a_retry_holds_for_the_next_pull_request_too(bot, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1, 1), first.close("bob")
    second = repo.open_pull("bob", branch=first.branch)
    second.comment("ann", "/closeout retry tests once more")
    assert spent(bot, second) == 0
    run(bot, second, 1), second.close("bob")
    assert spent(bot, repo.open_pull("bob", branch=first.branch)) == 1


def test_pull_requests_opened_in_advance_share_their_attempts_but_a_pass_stands(bot, repo):
    issue = repo.open_issue("ann")
    proven, spare, last = (repo.open_pull("bob", closes=issue) for _ in range(3))
    run(bot, proven, 0), run(bot, last, 1, 1)
    assert [item(bot, pr).state for pr in (proven, spare, last)] == ["passed", "exhausted", "exhausted"]


def test_an_unchanged_relative_costs_no_request_and_no_entry(bot, github, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1), first.close("bob")
    second = repo.open_pull("bob", branch=first.branch)
    bot.check(second, import_bundles=lambda gate, case: None)
    before = bot.ledger("pull/2").read().entries
    assert spent(bot, second) == 1
    assert len(github.requests) == 1, github.requests
    assert bot.ledger("pull/2").read().entries == before


def test_a_request_for_changes_stands_until_its_maker_approves(either, github):
    repo = shop(github)
    repo.grant("mia", "write")
    first = repo.open_pull("bob")
    first.request_changes("ann"), first.close("bob")
    second = repo.open_pull("bob", {"more.txt": "x"}, branch=first.branch)
    second.approve("mia")
    assert item(either, second).message == "`ann` requested changes, in `#1`"
    second.approve("ann")
    assert either.check(second).green


def test_a_failed_review_stands_on_its_head_and_counts_towards_the_limit(bot, github):
    policy = "version: 1\nretry: {maxFailedReviewAttempts: 2}\nitems: [{id: r, kind: review, reviewer: [x]}]"
    first = shop(github, policy).open_pull("bob")

    def failed(case):
        review = ReviewRecord(
            id=f"rev_{case.facts.head}", item="r", item_digest=case.pinned.item_digests["r"], lost=True,
            commit=case.facts.head, revision=case.revision, fail_on="P1", reviewer=Identity("codex"),
        )  # fmt: skip
        yield ReviewerRan(key=review.id, at=case.now, review=review, recorder=HOST, base="main")

    add(bot, first, failed), first.close("bob")
    second = first.repository.open_pull("bob", branch=first.branch)
    assert (item(bot, second).state, item(bot, second).message[-7:]) == ("failed", "in `#1`")
    second.push({"more.txt": "x"})
    assert item(bot, second).state == "missing"
    add(bot, second, failed)
    assert item(bot, second).message == "failed 2 of 2 reviews, counting those in `#1`"


def test_a_bots_finding_stands_on_the_head_that_it_reviewed(bot, github):
    first = shop(github, "version: 1\nitems: [{id: r, kind: review, providers: [codex]}]").open_pull("bob")
    badge = (
        "**<sub><sub>![P1 Badge](https://img.shields.io/badge/P1-orange?style=flat)</sub></sub> Off by one**"
    )
    first.review(github.bot("codex"), comments=[badge]), first.close("bob")
    second = first.repository.open_pull("bob", branch=first.branch)
    assert item(bot, second).state == "failed"
    second.push({"more.txt": "x"})
    assert item(bot, second).state == "missing"


def test_a_copy_of_an_open_pull_requests_head_inherits_and_work_on_top_of_it_does_not(bot, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1)
    assert spent(bot, repo.open_pull("bob", {"more.txt": "x"}, branch="next", head=first.head)) == 0
    copy = repo.open_pull("bob", branch="copy", head=first.head)
    assert (copy.head, spent(bot, copy)) == (first.head, 1)


def test_pull_requests_that_were_closed_at_once_hide_no_failure(bot, repo):
    first = repo.open_pull("bob")
    run(bot, first, 1), first.close("bob")
    for _ in range(MOST_PULLS):
        repo.open_pull("bob", branch=first.branch).close("bob")
    assert spent(bot, repo.open_pull("bob", branch=first.branch)) == 1


def test_closing_a_pull_request_wakes_the_earlier_one_that_inherits_its_request_for_changes(bot, github):
    repo = shop(github)
    issue = repo.open_issue("ann")
    first, _, later = (repo.open_pull("bob", closes=closes) for closes in (issue, None, issue))
    later.request_changes("ann"), later.close("bob")
    assert bot.check(later).other_pulls == (first.number,)
