"""Which hosted runs are due, and whose code may run."""

import pytest

from closeout.core.hosted import hosting
from closeout.core.hosted.hosting import Work
from closeout.core.model.errors import WrongUsage
from closeout.core.model.next_steps import Action
from tests.support.reviewed import finding, open_format_story, reviewed, story_with
from tests.support.story import AUTHOR, LOCAL, MAINTAINER, READER, TESTS, Story, actions, policy
from tests.support.well_formed import told

ITEM = "{id: tests, kind: command, run: make test, container: {image: py}%s}"
CUT_OFF = {"ending": "fault", "cut_off": True, "problems": ("the App stopped",)}
SETUP = "setup: [{id: deps, run: make deps}]"


def hosted(keys="", *items, top=""):
    story = Story(policy(ITEM % keys, *items, top=top))
    story.set(hosting=True)
    assert not story.case().pinned.errors
    return story


def due(story):
    return [work.part or work.item for work in hosting.due(story.case())]


def run(story, **fields):
    """A hosted run is a job of its own."""
    return story.run(job=f"job {next(story.ids)}", **fields)


def test_each_part_is_due_once_for_a_head():
    story = hosted(", parts: [a, b]")
    case = story.case()
    work = Work(case.facts.head, "tests", case.pinned.item_digests["tests"], "a")
    assert (hosting.due(case)[0], hosting.is_current(case, work)) == (work, True)
    assert (told(story.item("tests")), story.item("tests").message) == (
        "pending ci wait",
        "a hosted run is queued",
    )
    started = story.start(part="a")
    assert due(story) == ["b"]
    story.finish(started), run(story, part="b", exit_code=1)
    assert (due(story), told(story.item("tests"))) == ([], "failed author fix")
    story.push()
    assert (due(story), hosting.is_current(story.case(), work)) == (["a", "b"], False)


@pytest.mark.parametrize(
    ("exit_code", "names", "again"), [(0, "", []), (1, "", ["tests"]), (0, "tests", ["tests"])]
)
def test_a_run_is_repeated_once_on_request(exit_code, names, again):
    story = hosted()
    run(story, exit_code=exit_code)
    assert not story.say(AUTHOR, f"/closeout run {names}").refused
    assert due(story) == again
    run(story, exit_code=exit_code)
    assert due(story) == []


def test_an_item_that_does_not_apply_runs_only_by_name():
    story = hosted(", paths: [docs/]")
    story.say(AUTHOR, "/closeout run")
    assert due(story) == []
    story.say(AUTHOR, "/closeout run tests")
    assert due(story) == ["tests"]


def test_a_run_that_the_app_cut_off_is_started_three_times():
    story = hosted()
    for _ in range(3):
        assert due(story) == ["tests"]
        run(story, outcome=CUT_OFF, submit=False)
    item = story.item("tests")
    assert (due(story), item.who) == ([], "maintainer")
    assert item.action == Action("run", item="tests", comment=True, after=("repair",))


@pytest.mark.parametrize(("exit_code", "again"), [(0, ["tests"]), (1, [])])
def test_a_cancelled_run_is_started_again_unless_its_setup_failed(exit_code, again):
    story = hosted(top=SETUP)
    assert story.item("tests").message == "a hosted run is queued or being set up"
    started = story.start()
    story.run("deps", exit_code, submit=False, job=started.id), story.finish(started, ending="cancelled")
    assert due(story) == again
    assert (story.item("tests").message == "it did not run: a setup step failed") == (not again)


@pytest.mark.parametrize("failing", ["tests", "deps"])
def test_nothing_runs_past_the_limit(failing):
    story = hosted(top=f"{SETUP}\nretry: {{maxFailedAttemptsPerItem: 1}}")
    run(story, item=failing, exit_code=1), story.push()
    assert (due(story), story.item("tests").action) == ([], Action("retry", item=failing, comment=True))
    assert story.say(AUTHOR, "/closeout run tests").reply.startswith(f"`{failing}` has no attempts left")


def test_a_new_head_waits_for_the_run_that_holds_the_last_attempt():
    story = hosted(top="retry: {maxFailedAttemptsPerItem: 2}")
    run(story, exit_code=1), story.push()
    started = story.start()
    story.push()
    assert (due(story), hosting.waiting(story.case())) == ([], ["tests"])
    story.finish(started)
    assert (due(story), hosting.waiting(story.case())) == (["tests"], [])


@pytest.mark.parametrize(
    ("pull", "reason", "looked_up"),
    [
        ({"fork": True}, "the code is from a fork", []),
        ({"author": READER}, "the author has no write access", [READER]),
        ({"author": None}, "the author has no write access", []),
    ],
)
def test_a_strangers_code_needs_permission(pull, reason, looked_up):
    story = hosted()
    story.set_pull(**pull)
    item = story.item("tests")
    assert (item.who, item.message) == ("maintainer", f"its hosted run needs permission: {reason}")
    assert item.action == Action("allowRun", commit=story.facts.head, comment=True)
    assert (
        story.say(MAINTAINER, "/closeout run").reply
        == f"{reason}, so a maintainer must first send `{item.next}`"
    )
    assert due(story) == []
    story.say(MAINTAINER, item.next)
    assert (due(story), hosting.to_look_up(story.facts, story.ledger)) == (
        ["tests"],
        [*looked_up, MAINTAINER],
    )
    story.set(hosting=False)
    assert hosting.to_look_up(story.facts, story.ledger) == []


@pytest.mark.parametrize(
    ("top", "facts", "pull", "reply"),
    [
        ("", {"hosting": False}, {}, "hosted runs are off here"),
        ("trust: [actions]", {}, {}, "a hosted run would not count"),
        ("", {}, {"open": False}, "the pull request is closed"),
    ],
)
def test_where_hosted_runs_are_off(top, facts, pull, reply):
    story = hosted(top=top)
    story.set(**facts), story.set_pull(**pull)
    assert story.say(AUTHOR, "/closeout run").reply.startswith(reply)
    assert due(story) == []


def test_a_request_names_a_container_item_or_one_that_is_judged_from_it():
    items = TESTS.replace("tests", "bare"), "{id: smoke, kind: bdd, tags: '@smoke'}"
    story = hosted(", reports: {cucumber: [out.ndjson]}", *items)
    run(story)
    reply = "`bare` is not an item that the App can run; valid here: `tests`"
    assert story.say(AUTHOR, "/closeout run bare").reply == reply
    story.say(AUTHOR, "/closeout run smoke")
    assert due(story) == ["tests"]


def test_a_run_is_of_no_use_once_the_pull_request_is_closed():
    story = hosted()
    [work] = hosting.due(story.case())
    story.set_pull(open=False)
    assert not hosting.is_current(story.case(), work)


def test_nothing_is_due_while_facts_are_unread():
    story = hosted()
    story.set(unavailable=("the reviews could not be read", "nor could the diff"))
    assert (due(story), hosting.why_off(story.case())) == (
        [],
        "the reviews could not be read; nor could the diff",
    )


def test_only_the_apps_own_run_for_a_revision_that_counts_is_an_answer():
    story = hosted(top="revisions: strict")
    run(story, by=LOCAL)
    assert due(story) == ["tests"]
    run(story)
    assert due(story) == []
    story.issue("Other words")
    assert due(story) == ["tests"]


def test_a_request_starts_no_second_run_beside_one_that_is_going():
    story = hosted()
    started = story.start()
    story.say(AUTHOR, "/closeout run tests")
    assert (due(story), story.item("tests").message) == ([], f"running as `{started.id}`")


def test_another_jobs_failed_setup_does_not_keep_a_cancelled_run_from_starting_again():
    story = hosted(top=SETUP)
    run(story, item="deps", exit_code=1)
    story.finish(story.start(), ending="cancelled")
    assert due(story) == ["tests"]


def test_a_pass_from_a_workflow_is_not_held_back_by_the_hosted_run():
    story = hosted()
    story.run(by=actions(1))
    assert story.state("tests") == "passed"


def reviewable(options=""):
    return story_with(options, hosting=True, hosted_reviewers=("codex",))


def test_a_review_is_due_when_it_is_ready_or_asked_for():
    story = reviewable()
    case = story.case()
    work = Work(case.facts.head, "it", case.pinned.item_digests["it"], review=True)
    assert (hosting.due(case), hosting.due(case, case.policy.reviews)) == ([], [work])
    assert told(story.item("it")) == "missing ci wait"
    story.say(AUTHOR, "/closeout run it")
    assert (due(story), told(story.item("it"))) == (["it"], "pending ci wait")
    reviewed(story, fault="no key")
    assert due(story) == []
    assert hosting.review_step(story.case(), case.policy.reviews[0]).next == "/closeout run it"


def test_a_request_that_may_start_no_reviewer_cannot_name_a_review():
    with pytest.raises(WrongUsage, match="`it` is not an item that the App can run"):
        hosting.request(reviewable().case(), "key", AUTHOR, ["it"], reviews=False)


def test_a_forks_review_needs_permission():
    story = reviewable()
    story.set_pull(fork=True)
    assert told(story.item("it")) == "missing maintainer allowRun"


def test_a_review_that_the_app_cut_off_is_started_three_times():
    story = reviewable()
    for again in ["it"], ["it"], []:
        reviewed(story, fault="the App stopped", cut_off=True)
        assert due(story) == again


@pytest.mark.parametrize(
    ("options", "fields", "reply"),
    [
        ("", {}, "`codex` has already passed this head"),
        ("", {"findings": [finding()]}, "`it` failed on this head"),
        ("differentProvider: true", {}, "nothing shows who wrote this"),
    ],
)
def test_no_review_is_started_that_could_change_nothing(options, fields, reply):
    story = reviewable(options)
    reviewed(story, **fields)
    assert story.say(AUTHOR, "/closeout run it").reply.startswith(reply)


@pytest.mark.parametrize("independence", ["differentSession", "differentModel"])
def test_the_app_cannot_show_that_its_reviewer_differs(independence):
    story = open_format_story(independence)
    story.set(hosting=True, hosted_reviewers=("codex",))
    reply = "`it` is not an item that the App can run; valid here: none"
    assert story.say(AUTHOR, "/closeout run it").reply == reply
