"""Which of the checks on a commit are CI, and which of those are the same check."""

from tests.support.bot import CI, Bot, shop


def opened(github):
    return shop(github, CI).open_pull("bob")


def state(closeout, pr):
    return closeout.check(pr).verdict.items[0].state


def test_a_check_is_known_by_its_workflow_event_and_name(github, either):
    pr = opened(github)
    merge = pr.workflow_run(jobs={"test": "failure"})
    pr.workflow_run(jobs={"test": "success"}, event="push")
    assert state(either, pr) == "failed"
    merge.rerun({"test": "success"})
    assert state(either, pr) == "passed"


def test_the_run_that_ended_last_decides(github, bot):
    pr = opened(github)
    older = pr.workflow_run(jobs={"test": "in_progress"})
    pr.workflow_run(jobs={"test": "failure"})
    older.finish("success")
    assert state(bot, pr) == "passed"
    older.rerun({"test": "failure"})
    assert state(bot, pr) == "failed"


def test_our_check_is_ours_where_github_names_no_app(github, bot):
    pr = opened(github)
    bot.check(pr)
    pr.check().suite.names_app = False
    assert bot.check(pr).written == ()
    pr.workflow_run()
    assert state(bot, pr) == "passed"


def test_two_unnamed_apps_do_not_replace_each_other(github, bot):
    pr = opened(github)
    pr.report_check("build", "failure", app="one").suite.names_app = False
    pr.report_check("build", "success", app="another").suite.names_app = False
    assert state(bot, pr) == "failed"


def test_a_verdict_left_by_the_other_way_of_running_closeout_is_no_ci(github, either, tmp_path):
    pr = opened(github)
    former = Bot(github, tmp_path / "former", as_workflow=not either.as_workflow)
    assert state(former, pr) == "pending"
    pr.workflow_run()
    assert state(either, pr) == "passed"


def test_someone_elses_check_with_our_name_is_ci(github, bot):
    pr = opened(github)
    pr.workflow_run()
    pr.report_check("closeout", "failure")
    assert state(bot, pr) == "failed"
