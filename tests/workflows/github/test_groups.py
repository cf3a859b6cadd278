import pytest

from tests.support.bot import REVIEW_AND_CI, shop


@pytest.fixture
def queue(github):
    """Three accepted pull requests, and the group of each."""
    repo = shop(github, REVIEW_AND_CI)
    pulls = [repo.open_pull("bob") for _ in range(3)]
    for pr in pulls:
        pr.workflow_run()
        pr.approve("ann")
    return [repo.enqueue(pr) for pr in pulls]


def test_a_group_waits_for_its_own_ci(either, queue):
    group = queue[2]
    run = group.workflow_run(jobs={"test": "in_progress"})
    checked = either.check_group(group)
    assert [item.id for item in checked.verdict.items] == ["#1", "#2", "#3", "ci"]
    assert (either.is_green(group), checked.ci_unfinished) == (False, True)
    run.finish()
    assert not either.check_group(group).ci_unfinished
    assert either.is_green(group)
    assert either.check_group(group).written == ()


def test_a_lost_approval_fails_its_group_and_those_behind(bot, queue):
    for group in queue:
        group.workflow_run()
    queue[1].pull.reviews[0].dismiss("ann")
    assert bot.check(queue[1].pull).other_groups == (queue[1].head, queue[2].head)
    for group in queue:
        bot.check_group(group)
    assert [group.check().state for group in queue] == ["success", "failure", "failure"]


def test_a_group_that_the_queue_does_not_list_is_not_accepted(bot, queue):
    queue[2].workflow_run()
    queue[2].destroy()
    assert not bot.check_group(queue[2]).green
    assert "does not list" in queue[2].check().title


def test_a_merged_group_keeps_its_green(bot, queue):
    group = queue[0]
    group.workflow_run()
    bot.check_group(group)
    group.destroy("merged")
    group.repository.move("main", group.head, "ann")
    assert not bot.check_group(group).open
    assert bot.is_green(group)


@pytest.mark.parametrize("required", [False, True])
def test_no_policy(github, bot, required):
    repo = shop(github, None)
    if required:
        repo.require_check()
    group = repo.enqueue(repo.open_pull("bob"))
    bot.check_group(group)
    assert [run.state for run in repo.check_runs(group.head)] == ["success"] * required


NOTHING = "version: 1\nitems: []\n"
LINES = "".join(f"{number}\n" for number in range(20))


@pytest.mark.parametrize(("own", "green"), [({"scan": LINES}, False), ({"b": "b\n"}, True)])
def test_a_member_cannot_undo_a_part_of_a_file_unseen(github, bot, own, green):
    repo = shop(github, NOTHING)
    repo.commit("main", {"scan": LINES})
    ahead = repo.open_pull("dan", {"scan": f"first\n{LINES}"})
    behind = repo.open_pull("bob", own, head=ahead.head)
    ahead.push({"scan": f"first\n{LINES}last\n"})
    assert bot.check_group(repo.enqueue(ahead, behind)).green == green


def test_members_that_branched_from_squashed_work_undo_nothing(github, bot):
    repo = shop(github, NOTHING)
    starts = [repo.commit("earlier", {name: name}) for name in ("one", "two")]
    repo.commit("main", {"one": "one", "two": "two"})
    behind, ahead = (repo.open_pull("bob", {start: start}, head=start) for start in starts)
    assert bot.check_group(repo.enqueue(ahead, behind)).green


@pytest.mark.parametrize(("second", "state"), [("dependabot[bot]", "skipped"), ("bob", "pending")])
def test_except_authors_holds_for_a_group_of_the_bots_work(github, bot, second, state):
    item = "{id: ci, kind: ci, checks: [e2e], exceptAuthors: [dependabot]}"
    repo = shop(github, f"version: 1\nitems: [{item}]")
    group = repo.enqueue(repo.open_pull("dependabot[bot]"), repo.open_pull(second))
    assert bot.check_group(group).verdict.items[-1].state == state
