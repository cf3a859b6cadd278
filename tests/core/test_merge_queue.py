import pytest
from msgspec.structs import replace

from closeout.core.merge_queue import Member, decide_group
from closeout.core.model.facts import Account, Change, Commit
from closeout.core.model.verdict import Detail
from tests.support.story import ADMIN, TESTS, Story, actions, policy
from tests.support.well_formed import check_verdict, told

CI, MANUAL = "{id: ci, kind: ci, checks: [a]}", "{id: demo, kind: manual}"


def member(story=None, number=7):
    story = story or Story(policy())
    return Member(number, f"https://github.test/{number}", story.verdict(), story.case())


def group(text, age=60):
    story = Story(text)
    story.set(pull=None), story.case(), story.wait(age)
    return story


def decided(story, *members):
    verdict = decide_group(story.case(), members)
    check_verdict(verdict)
    return {item.id: item for item in verdict.items}


def states(story, *members):
    return {id: told(item) for id, item in decided(story, *members).items()}


def test_a_member_that_needs_a_person_fails_the_group_and_one_that_waits_holds_it():
    members = member(number=1), member(Story(policy(CI)), 2), member(Story(policy(CI, MANUAL)), 3)
    story = group(policy(MANUAL))
    assert states(story, *members) == {
        "#1": "passed",
        "#2": "pending ci wait",
        "#3": "failed maintainer approve",
    }
    item = decided(story, *members)["#3"]
    assert (item.kind, item.message) == ("member", "`demo` is missing: needs a maintainer's sign-off")
    assert item.details == (Detail("the pull request", "https://github.test/3"),)


def test_a_group_with_no_members_no_facts_or_no_valid_policy_blocks():
    assert states(group(policy())) == {"closeout/facts": "pending author requeue"}
    assert states(group("version: 9"), member())["closeout/policy"] == "invalid maintainer editPolicy"
    story = group(policy())
    story.set(unavailable=("GitHub is down",))
    assert states(story, member()) == {"closeout/facts": "pending maintainer repair"}


def test_only_what_was_waived_on_every_member_is_waived_on_the_group():
    excused, story = Story(policy(CI)), group(policy(CI))
    excused.say(ADMIN, f"/closeout override {excused.facts.head} ci It is down")
    story.check("a", "failure")
    assert states(story, member(excused))["ci"] == "waived"
    assert states(story, member(excused), member(number=8))["ci"] == "failed author fix"
    story.check("a", "success")
    assert states(story, member(excused))["ci"] == "passed"


@pytest.mark.parametrize(
    ("items", "item", "id"), [([TESTS], "tests", "tests"), ([], None, "commands"), ([TESTS], "deps", "deps")]
)
def test_what_was_recorded_on_the_groups_commit_must_pass(items, item, id):
    story = group(policy(*items, top="setup: [{id: deps, run: make}]" if items else ""))
    assert states(story, member()) == {"#7": "passed"}
    story.run(item, exit_code=1, by=actions(1), admit=False)
    assert states(story, member()) == {"#7": "passed", id: "failed author fix"}


def test_a_groups_verdict_has_no_notices():
    assert decide_group(group(None).case(), [member()]).notices == ()


def test_a_fault_counts_only_in_a_workflows_newest_attempt():
    story = group(policy(TESTS))
    story.run(by=actions(1), outcome={"ending": "fault", "problems": ("no disk",)}, submit=False)
    assert decided(story, member())["tests"].state == "missing"
    story.workflow(1, "success", attempt=2)
    assert states(story, member()) == {"#7": "passed"}


def test_a_group_with_commands_waits_a_minute_and_for_its_workflows():
    story = group(policy(TESTS), age=0)
    item = decided(story, member())["closeout/workflows"]
    assert (told(item), item.kind) == ("pending ci wait", "ci")
    story.now = item.until
    assert states(story, member()) == {"#7": "passed"}
    story.workflow(1, "pending")
    assert "closeout/workflows" in states(story, member())


def test_a_named_jobs_fault_outlasts_a_new_attempt_of_another_job():
    story = group(policy(TESTS))
    story.run(by=actions(1), job="mac", outcome={"ending": "fault", "problems": ("no disk",)}, submit=False)
    story.workflow(1, "failure", attempt=2, event="merge_group")
    assert states(story, member()) == {"#7": "passed", "tests": "missing author rerun"}


def test_an_override_reaches_the_group_though_the_item_passed_on_the_member():
    fix, story = Story(policy(CI)), group(policy(CI))
    fix.check("a", "success"), story.check("a", "skipped")
    assert states(story, member(fix))["ci"] == "failed author fix"
    fix.say(ADMIN, f"/closeout override {fix.facts.head} ci It never runs in the queue")
    assert states(story, member(fix))["ci"] == "waived"
    assert states(story, member(fix), member(number=8))["ci"] == "failed author fix"


@pytest.mark.parametrize(
    ("commits", "own", "merged", "expected"),
    [
        ("12", "b", "b", "failed author requeue"),
        ("12", "ab", "ab", "passed"),
        ("12", "b", "ab", "passed"),
        ("2", "b", "b", "passed"),
    ],
    ids=["it undoes the file", "it builds on it", "it branched before the file", "it is other work"],
)
def test_a_member_cannot_undo_one_ahead_of_it_unseen(commits, own, merged, expected):
    def changing(story, commits, paths):
        story.set(commits=tuple(Commit(sha=sha, message="Add") for sha in commits))
        story.set(changes=tuple(Change(path, digest="1") for path in paths))
        return story

    ahead, behind = changing(Story(policy()), "1", "a"), changing(Story(policy()), commits, own)
    story = changing(group(policy()), "", merged)
    assert states(story, member(ahead, 1), member(behind, 2)) == {"#1": "passed", "#2": expected}


@pytest.mark.parametrize(("merged", "expected"), [("ab", "passed"), ("a", "failed author requeue")])
def test_a_member_may_edit_a_file_that_one_ahead_renames_but_not_move_it_back(merged, expected):
    ahead, behind, story = Story(policy()), Story(policy()), group(policy())
    ahead.set(commits=(Commit(sha="1", message="Add"),), changes=(Change("b", "a", "1"),))
    behind.set(commits=ahead.facts.commits, changes=(Change("a", digest="2"),))
    story.set(changes=tuple(Change(path, digest="3") for path in merged))
    assert states(story, member(ahead, 1), replace(member(behind, 2), brings=("b",)))["#2"] == expected


@pytest.mark.parametrize(
    ("parents", "by_bot", "verified", "expected"),
    [
        ({"g": "mb", "b": "m"}, "b", True, "skipped"),
        ({"g": "m"}, "g", True, "skipped"),
        ({"g": "mb", "b": "m"}, "b", False, "missing maintainer editPolicy"),
        ({"g": "mx", "x": "bm", "b": "m"}, "b", True, "missing maintainer editPolicy"),
    ],
    ids=["merged", "squashed", "unsigned", "a person's merge in the member"],
)
def test_except_authors_overlooks_only_the_queues_own_merges(parents, by_bot, verified, expected):
    story = group(policy("{id: ci, kind: ci, checks: [a], exceptAuthors: [dependabot]}"), age=3600)
    commits = (
        Commit(
            sha=story.facts.head if sha == "g" else sha,
            message="Bump",
            parents=tuple(each),
            author=Account(9, "dependabot", bot=True) if sha in by_bot else ADMIN,
            verified=verified,
        )
        for sha, each in parents.items()
    )
    story.set(commits=tuple(commits))
    assert states(story, member())["ci"] == expected


def test_a_groups_verdict_tells_a_recording_job_what_does_not_apply():
    web = "{id: web, kind: command, run: make, paths: [web/]}"
    story = group(policy(TESTS, web, top="setup: [{id: deps, run: make, paths: [web/]}]"))
    assert states(story, member()) == {"#7": "passed", "web": "skipped", "deps": "skipped"}
