import pytest
from msgspec.structs import replace

from closeout.core.model.errors import Refused
from closeout.core.model.facts import Change
from closeout.core.model.records import WorkTreeState
from closeout.core.model.reports import Report
from closeout.core.runs import admission
from tests.support.story import AUTHOR, HOST, LOCAL, MAINTAINER, TESTS, Story, actions, policy, sha

DIGEST = "sha256:" + "0" * 64
SHARDED = TESTS.replace("}", ", parts: [a, b, c]}")


def limited(limit, item=TESTS, top=""):
    return Story(policy(item, top=f"retry: {{maxFailedAttemptsPerItem: {limit}}}\n{top}"))


def test_a_pass_counts_once_submitted_and_until_a_push():
    story = Story(policy(TESTS))
    id = story.run(submit=False)
    assert (story.state("tests"), story.item("tests").next) == ("missing", f"/closeout submit {id}")
    story.submit(id)
    assert story.verdict().decision == "accepted"
    story.push()
    item = story.item("tests")
    assert (item.state, item.runs) == ("stale", (id,))
    assert item.message == f"passed on {sha('head')[:7]}, but the head is {story.facts.head[:7]}"


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"ending": "timeout"}, "timed out after 1 min 0 s"),
        ({"checkout": WorkTreeState(sha("head"), ("a.py",))}, "the work tree was not clean: `a.py`"),
        ({"checkout": WorkTreeState(sha("other"))}, "HEAD moved"),
        ({"problems": ("no file matches `out.xml`",)}, "no file matches `out.xml`"),
        ({"reports": (Report(path="r", format="junit", digest=DIGEST),)}, "exit 0, but no test ran in `r`"),
        ({"reports": (Report(path="r", format="junit", digest=DIGEST, failed=2),)}, "exit 0, but `r` has 2"),
    ],
)
def test_exit_0_is_not_enough(outcome, message):
    story = Story(policy(TESTS))
    story.run(outcome=outcome)
    assert story.verdict().decision == "rejected"
    assert story.item("tests").message.startswith(message)


@pytest.mark.parametrize(
    ("later", "state"),
    [({"exit_code": 1}, "failed"), ({"outcome": {"ending": "cancelled"}}, "missing"), ({}, "missing")],
)
def test_an_earlier_pass_cannot_be_picked_over_a_later_run(later, state):
    story = Story(policy(TESTS))
    first = story.run()
    story.run(submit=False, **later)
    story.submit(first)
    assert story.state("tests") == state


def test_a_runner_fault_changes_nothing_but_the_notices():
    story = limited(1)
    story.run()
    story.run(submit=False, outcome={"ending": "fault", "problems": ("no engine",)})
    assert (story.state("tests"), story.item("tests").attempts.failed) == ("passed", 0)
    assert "no engine" in story.verdict().notices[0]


def test_a_started_run_is_pending_until_it_is_abandoned():
    story = Story(policy(TESTS))
    story.run()
    record = story.start()
    assert story.state("tests") == "pending"
    story.now = story.verdict().recheck_at
    assert story.item("tests").message == f"`{record.id}` was abandoned"
    story.finish(record)
    story.submit(record.id)
    assert story.state("tests") == "missing"


def test_a_run_whose_process_is_gone_frees_its_attempt():
    story = limited(1)
    record = story.start()
    with pytest.raises(Refused, match=f"no attempt free until `{record.id}` ends"):
        story.start()
    story.set(gone=(record.id,))
    story.run()
    assert story.state("tests") == "passed"


def test_attempts_are_counted_across_pushes_and_a_pass_refunds_none():
    story = limited(2)
    story.run(exit_code=1)
    story.run()
    story.push()
    story.run(outcome={"ending": "cancelled"})
    story.run(exit_code=1)
    assert (story.state("tests"), story.item("tests").who) == ("exhausted", "maintainer")
    with pytest.raises(Refused, match="failed 2 of 2 attempts"):
        story.start()
    story.run(admit=False)
    assert story.state("tests") == "exhausted"

    assert "is the author" in story.say(AUTHOR, "/closeout retry tests please").reply
    assert "feedback is required" in story.say(MAINTAINER, "/closeout retry tests").reply
    story.say(MAINTAINER, "/closeout retry tests Mock the clock.\nIt is flaky.")
    item = story.item("tests")
    assert (item.state, item.attempts.failed, item.feedback) == ("failed", 0, "Mock the clock.\nIt is flaky.")
    story.run()
    assert story.state("tests") == "passed"


def test_candidate_scope_counts_each_head_apart():
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 1, scope: candidate}"))
    story.run(exit_code=1)
    assert story.state("tests") == "exhausted"
    story.push()
    assert story.state("tests") == "missing"


def test_a_failed_setup_step_spends_its_own_attempt():
    story = limited(1, top="setup: [{id: install, run: npm ci}]")
    story.run("install", exit_code=1, submit=False)
    assert (story.state("install"), story.item("tests").attempts.failed) == ("exhausted", 0)
    assert story.item("tests").action == story.item("install").action
    story.say(MAINTAINER, "/closeout retry install Use the lock file.")
    story.run("install", submit=False), story.run("tests")
    assert story.verdict().decision == "accepted"


def test_every_part_must_pass_and_one_workflow_attempt_spends_one():
    story = limited(2, SHARDED)
    story.run(by=actions(1), part="a", exit_code=1)
    story.run(by=actions(1), part="b", exit_code=1)
    assert (story.state("tests"), story.item("tests").attempts.failed) == ("failed", 1)
    story.run(by=actions(1, attempt=2), part="a"), story.run(by=actions(1, attempt=2), part="b")
    assert (story.state("tests"), story.item("tests").next) == ("missing", "gh run rerun 1")
    story.run(by=actions(1, attempt=2), part="c")
    assert story.state("tests") == "passed"


def test_running_a_passed_job_again_does_not_hide_a_failed_one():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="windows", exit_code=1)
    story.run(by=actions(1), job="linux")
    story.run(by=actions(1, attempt=2), job="linux")
    assert story.state("tests") == "failed"
    story.run(by=actions(1, attempt=3), job="windows")
    assert story.state("tests") == "passed"


@pytest.mark.parametrize(("workflow", "state"), [("pending", "pending"), ("cancelled", "missing")])
def test_without_parts_the_workflow_attempt_must_have_ended(workflow, state):
    story = Story(policy(TESTS))
    story.run(by=actions(1))
    story.workflow(1, workflow)
    assert story.state("tests") == state


def test_a_local_run_counts_on_github_only_if_trusted():
    story = limited(1)
    story.run(by=LOCAL, exit_code=1), story.run(by=LOCAL)
    item = story.item("tests")
    assert (item.state, item.attempts.failed) == ("untrusted", 0)
    assert "closeout run" not in item.next
    story = limited(1, top="trust: [local]")
    story.run(by=LOCAL)
    assert story.item("tests").message.endswith("(local, self-reported)")


def test_an_edited_workflow_is_untrusted_until_a_maintainer_approves():
    story = Story(policy(TESTS))
    story.push({".github/workflows/ci.yml": "1"})
    story.run(by=actions(1))
    assert (story.state("tests"), story.item("tests").who) == ("untrusted", "maintainer")
    story.review(MAINTAINER)
    assert story.verdict().decision == "accepted"
    story.push({".github/workflows/ci.yml": "2"})
    story.run(by=actions(2))
    assert (story.state("tests"), story.state("protected-files")) == ("untrusted", "stale")


def test_a_run_against_another_base_is_untrusted():
    story = Story(policy(TESTS))
    story.run(by=actions(1, base="mine"))
    assert story.state("tests") == "untrusted"


@pytest.mark.parametrize(
    ("arrange", "who", "step"),
    [
        (lambda story: story.workflow(4, "pending"), "ci", "wait for"),
        (lambda story: story.workflow(4, "awaiting_approval"), "maintainer", "approve the run of `CI`"),
        (lambda story: story.workflow(4, "failure"), "author", "gh run rerun 4"),
        (lambda story: story.set_pull(conflicts=True), "author", "resolve the merge conflicts"),
        (lambda story: story.wait(61), "maintainer", "no workflow recorded this"),
    ],
)
def test_a_missing_run_names_a_step_that_works_on_github(arrange, who, step):
    story = Story(policy(TESTS))
    story.case()
    arrange(story)
    assert story.item("tests").who == who
    assert story.item("tests").next.startswith(step)


@pytest.mark.parametrize(("revisions", "state"), [("carry", "passed"), ("strict", "stale")])
def test_a_revised_issue(revisions, state):
    story = Story(policy(TESTS, top=f"revisions: {revisions}"))
    story.issue("A tpyo")
    story.run()
    story.issue("A typo")
    assert story.state("tests") == state


def test_paths_count_both_names_of_a_rename_and_everything_in_a_cut_list():
    story = Story(policy(TESTS.replace("}", ", paths: [web/]}")))
    assert story.state("tests") == "skipped"
    story.set(changes=(Change("app/a.js", previous="web/a.js"),))
    assert story.state("tests") == "missing"
    story.set(changes=(), changes_complete=False)
    assert (story.state("tests"), story.state("protected-files")) == ("missing", "missing")


def test_a_submission_is_refused_whole_naming_each_fault():
    story = Story(policy(TESTS))
    old = story.run(submit=False)
    story.push()
    new = story.run(submit=False)
    with pytest.raises(Refused) as refusal:
        story.submit(new, old, "cmd_x", commit=sha("head"), revision="r1", streams={"a.ndjson": DIGEST})
    for named in (old, "cmd_x", sha("head"), story.facts.head, "r1", "a.ndjson"):
        assert named in str(refusal.value)
    assert story.state("tests") == "missing"


@pytest.mark.parametrize(
    "wrong",
    [
        {"pull": 8},
        {"repository": "a/b"},
        {"item": "x"},
        {"item_digest": DIGEST},
        {"checkout": WorkTreeState(sha("x"))},
    ],
)
def test_a_run_of_something_else_is_not_admitted(wrong):
    story = Story(policy(TESTS))
    with pytest.raises(Refused):
        admission.admit(story.case(), replace(story.record(), **wrong), HOST)


def test_only_its_own_recorder_finishes_a_run():
    story = Story(policy(TESTS))
    record = story.start(by=actions(1))
    with pytest.raises(Refused, match="another recorder"):
        admission.check_owner(story.ledger, record, LOCAL)


def test_an_ordinary_command_never_satisfies_an_item():
    story = Story(policy(TESTS))
    story.run(None, argv=("sh", "-c", "make test"))
    assert [(item.id, item.state) for item in story.verdict().items] == [("tests", "missing")]


def test_with_no_policy_the_newest_submission_is_the_proof():
    story = Story(None)
    story.run(None, by=LOCAL, argv=("false",), exit_code=1)
    assert story.state("commands") == "failed"
    story.run(None, by=LOCAL)
    assert story.state("commands") == "passed"
    story.run(None, by=LOCAL, exit_code=1, submit=False)
    assert story.state("commands") == "failed"
    story.push()
    assert story.state("commands") == "stale"


def test_the_ordinary_commands_of_one_workflow_run_speak_together():
    story = Story(None)
    story.run(None, by=actions(1), job="windows", exit_code=1)
    story.run(None, by=actions(1), job="linux")
    assert story.state("commands") == "failed"


def test_a_leg_whose_setup_failed_never_ran_the_item():
    story = Story(policy(TESTS, top="setup: [{id: install, run: npm ci}]"))
    story.run("install", by=actions(1), job="windows", exit_code=1)
    story.run("install", by=actions(1), job="linux"), story.run(by=actions(1), job="linux")
    assert (story.state("install"), story.verdict().decision) == ("failed", "rejected")


def test_a_draft_whose_workflows_skip_drafts_is_the_authors_to_move():
    story = Story(policy(TESTS))
    story.set_pull(draft=True)
    story.workflow(1, "skipped")
    assert story.item("tests").next.startswith("mark it ready for review")


def test_the_hosted_parts_of_one_head_spend_one_attempt():
    story = limited(2, SHARDED)
    for part in "abc":
        story.run(part=part, exit_code=1)
    assert (story.state("tests"), story.item("tests").attempts.failed) == ("failed", 1)
    story.run(part="a", exit_code=1)
    assert story.state("tests") == "exhausted"


@pytest.mark.parametrize(("pattern", "state"), [("*.xml", "passed"), ("e2e.xml", "failed")])
def test_only_files_of_one_pattern_excuse_each_others_emptiness(pattern, state):
    unit = Report(path="unit.xml", format="junit", digest=DIGEST, pattern="*.xml", passed=1)
    story = Story(policy(TESTS))
    story.run(outcome={"reports": (unit, replace(unit, path="e2e.xml", pattern=pattern, passed=0))})
    assert story.state("tests") == state
