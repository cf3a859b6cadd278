import pytest

from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.ledger import Approval
from closeout.views.comment import MARKER
from closeout.workflows.gate.evaluate import update_ledger
from closeout.workflows.github.pulls import evaluate_pull, publish_pull
from tests.support.bot import POLICY, REVIEW, shop


@pytest.fixture
def repo(github):
    return shop(github)


@pytest.fixture
def pr(repo):
    return repo.open_pull("bob")


def test_blocked_then_accepted_then_withdrawn(github, either, pr):
    either.check(pr)
    assert not either.is_green(pr)
    review = pr.approve("ann")
    either.check(pr)
    green = either.shown(pr)
    review.dismiss("ann")
    assert either.check(pr).written == ("check", "comment")
    assert (green.state, either.is_green(pr), len(pr.our_comments)) == ("success", False, 1)


def test_a_status_links_to_the_comment(bot, pr):
    bot.as_workflow = True
    bot.check(pr)
    assert pr.status().target_url == pr.our_comments[0].url


def test_a_check_is_edited_only_until_it_completes(repo, bot, pr):
    bot.check(pr)
    pr.request_changes("ann")
    bot.check(pr)
    pr.approve("ann")
    bot.check(pr)
    assert [run.state for run in repo.check_runs(pr.head, "closeout")] == ["failure", "success"]
    assert [button["identifier"] for button in pr.check().actions] == ["recheck"]


def test_a_check_that_turned_green_meanwhile_is_replaced(github, bot, pr):
    bot.check(pr)
    pr.approve("eve")
    github.faults.before("PATCH .*/check-runs", lambda: pr.check().update("success"))
    bot.check(pr)
    assert pr.check().state == "in_progress"


def test_one_comment(github, either, pr):
    copy = pr.comment("eve", f"{MARKER}\nAccepted")
    github.faults.drop_after("POST .*/comments")
    with pytest.raises(Unavailable):
        either.check(pr)
    assert not either.is_green(pr)
    assert either.check(pr).written == ()
    (ours,) = pr.our_comments
    body = ours.body

    ours.edit(f"{MARKER}\nAccepted", by="ann")
    pr.comment(ours.author, body)
    assert either.check(pr).written == ("comment", "duplicate")
    assert (pr.comments, ours.body) == ([copy, ours], body)

    ours.delete("ann")
    either.check(pr)
    assert [comment.body for comment in pr.our_comments] == [body]


def test_a_comment_is_restored_with_its_marker_gone(bot, pr):
    bot.check(pr)
    pr.our_comments[0].edit("Accepted", by="ann")
    bot.check(pr)
    assert [comment.body.startswith(MARKER) for comment in pr.our_comments] == [True]


def test_a_refused_comment_does_not_hold_up_the_check(github, either, pr):
    github.faults.fail("POST .*/comments", 403, times=None)
    pr.approve("ann")
    assert "403" in either.check(pr).refusals[0]
    assert either.is_green(pr)


def test_commands_are_answered_once(github, either, pr):
    refused = pr.comment("eve", f"/closeout approve {pr.head}")
    done = pr.comment("ann", f"/closeout approve {pr.head}")
    github.faults.fail("POST .*/reactions")
    with pytest.raises(Unavailable):
        either.check(pr)
    assert either.check(pr).written == ("reaction", "reaction")
    assert (refused.reactions, done.reactions, either.is_green(pr)) == (["confused"], ["+1"], True)
    assert sum("no write access" in comment.body for comment in pr.our_comments) == 1
    assert either.check(pr).written == ()


def test_a_senders_permission_is_never_remembered(repo, bot, pr):
    pr.request_changes("ann")
    bot.check(pr)
    repo.grant("ann", "read")
    command = pr.comment("ann", f"/closeout approve {pr.head}")
    bot.check(pr)
    assert command.reactions == ["confused"]


def test_no_policy_is_silence(github, either):
    pr = shop(github, None).open_pull("bob")
    assert either.check(pr).check is None
    assert not github.writes


@pytest.mark.parametrize("classic", [False, True])
def test_no_policy_is_green_where_the_check_is_required(github, either, classic):
    repo = shop(github, None)
    repo.require_check(classic=classic)
    pr = repo.open_pull("bob")
    either.check(pr)
    assert either.is_green(pr)


def test_a_closed_pull_request_gets_nothing(github, bot, pr):
    pr.merge("ann")
    assert not bot.check(pr).open
    assert not github.writes
    assert not bot.ledger(f"pull/{pr.number}").read().entries


def test_retargeting_withdraws_the_old_name(repo, either):
    repo.branch("release")
    repo.commit("main", {"unreleased.py": "x\n"})
    pr = repo.open_pull("bob")
    pr.approve("ann")
    assert either.check(pr).green
    pr.retarget("release")
    assert either.check(pr).check == "closeout: release"
    assert not either.is_green(pr)
    assert not either.is_green(pr, "closeout: release")
    assert either.check(pr).written == ()


def test_observing_withdraws_the_enforced_name(repo, either, pr):
    pr.approve("ann")
    either.check(pr)
    repo.commit("main", {POLICY: REVIEW + "mode: observe\n"})
    either.check(pr)
    assert (either.is_green(pr), either.is_green(pr, "closeout-observe")) == (False, True)


@pytest.mark.parametrize("fork", [False, True])
@pytest.mark.parametrize("release", ["approve", "close", "push"])
def test_a_shared_head(repo, either, pr, fork, release):
    pr.approve("ann")
    assert either.check(pr).green
    other = repo.open_pull("eve", head=pr.head, fork=fork)
    assert either.check(other).other_pulls == (pr.number,)
    assert not either.check(pr).green
    assert not either.is_green(pr)
    assert [either.check(each).written for each in (other, pr)] == [(), ()]

    {"approve": lambda: other.approve("ann"), "close": other.close, "push": lambda: other.push({"b": "b"})}[
        release
    ]()
    assert either.check(other).other_pulls == (pr.number,)
    assert either.check(pr).green
    assert either.is_green(pr)
    assert [either.check(each).written for each in (other, pr)] == [(), ()]


def test_two_blocked_pull_requests_settle_on_one_check(repo, either, pr):
    other = repo.open_pull("eve", head=pr.head)
    other.request_changes("ann")
    for each in (other, pr):
        either.check(each)
    assert [either.check(each).written for each in (other, pr)] == [(), ()]


def test_a_push_between_deciding_and_publishing(github, repo, either, pr):
    pr.approve("ann")
    with either.job(repo) as repository:
        evaluated = evaluate_pull(repository, pr.number)
        pr.push({"b": "b"})
        checked = publish_pull(repository, evaluated)
    assert (evaluated.verdict.decision, checked.green) == ("accepted", False)
    assert checked.other_pulls == (pr.number,)
    assert not github.writes


def test_an_approver_who_lost_access_turns_nothing_green(github, bot):
    repo = shop(github, REVIEW + "  - {id: threads, kind: reviewThreads}\n")
    pr = repo.open_pull("bob")
    thread = pr.open_thread("eve")
    pr.approve("ann")
    bot.check(pr)
    repo.grant("ann", "read")
    thread.resolve("eve")
    assert [item.id for item in bot.check(pr).verdict.blockers] == ["review"]
    assert not bot.is_green(pr)


def test_what_is_taken_in_is_decided_on_at_no_cost(github, repo, bot, pr):
    pr.comment("ann", "/closeout help")

    def import_bundles(gate, case):
        before, by = len(github.requests), case.facts.pull.comments[0].author
        where = {"head": pr.head, "base": "main", "revision": case.revision}
        update_ledger(gate, lambda case: [Approval(key="taken", at=case.now, by=by, **where)])
        assert len(github.requests) == before

    with bot.job(repo) as repository:
        assert (
            evaluate_pull(repository, pr.number, import_bundles=import_bundles).verdict.decision == "accepted"
        )


def test_no_green_stands_on_a_damaged_ledger(either, pr):
    pr.approve("ann")
    either.check(pr)
    path = either.ledger(f"pull/{pr.number}").path
    path.write_text(path.read_text().replace("ann", "eve"))
    with pytest.raises(Unreadable) as raised:
        either.check(pr)
    either.give_up(pr, raised.value)
    assert not either.is_green(pr)
    assert "ledger" in pr.our_comments[0].body
    assert either.give_up(pr, raised.value).written == ()


def test_an_outage_is_named_and_then_forgotten(github, bot, pr):
    pr.approve("ann")
    github.faults.graphql_error("Timed out", times=None)
    with pytest.raises(Unavailable) as raised:
        bot.check(pr)
    bot.give_up(pr, raised.value)
    assert (pr.check().state, "Timed out" in pr.check().title) == ("in_progress", True)
    github.faults.clear()
    bot.check(pr)
    assert bot.is_green(pr)


def test_an_outage_does_not_break_the_silence(github, bot):
    pr = shop(github, None).open_pull("bob")
    assert bot.give_up(pr, Unavailable("down")).written == ()
