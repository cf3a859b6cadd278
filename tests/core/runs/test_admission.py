"""What the ledger accepts from a recorder, and what a refusal says."""

import pytest
from msgspec.structs import replace

from closeout.core.model.errors import Refused
from closeout.core.model.ledger import RunStarted, Submission
from closeout.core.model.records import Outcome, WorkTreeState
from closeout.core.model.values import digest
from closeout.core.runs import admission
from tests.core.kinds.reading import named
from tests.core.runs.cucumber import reporting, scenario
from tests.core.runs.test_retries import limited
from tests.support.story import HOST, LOCAL, TESTS, Story, actions, policy, sha


def refusal(story, act, *arguments, **keywords):
    with pytest.raises(Refused) as refused:
        act(*arguments, **keywords)
    return [named(story, reason) for reason in refused.value.reasons]


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ({"pull": 8}, "the run is for `acme/shop#8`, not `acme/shop#7`"),
        ({"repository": "acme/lib"}, "the run is for `acme/lib#7`, not `acme/shop#7`"),
        ({"checkout": WorkTreeState(sha("other"))}, "the run is on <other>, but the head is <head>"),
        ({"item": "lint"}, "the pinned policy has no item `lint`"),
        ({"item_digest": digest(b"")}, "`tests` is not as the policy pinned at <base> has it"),
    ],
)
def test_a_run_of_something_else(wrong, reason):
    story = Story(policy(TESTS))
    record = replace(story.record(), **wrong)
    assert refusal(story, admission.admit, story.case(), record, HOST) == [reason]


@pytest.mark.parametrize(("local", "repository"), [(False, "Acme/Shop"), (True, "any/other")])
def test_a_start_is_stored_without_the_outcome_that_it_claims(local, repository):
    story = Story(policy(TESTS), local)
    record = replace(story.record(), repository=repository)
    claim = replace(record, outcome=Outcome(ending="exited", finished_at=story.now, checkout=record.checkout))
    assert admission.admit(story.case(), claim, HOST) == RunStarted(
        key=f"start:{record.id}", at=story.now, record=record, recorder=HOST, live=True
    )
    story.ledger = story.ledger.plus([admission.admit(story.case(), record, HOST)])
    admission.check_owner(story.ledger, claim, HOST)


def test_a_start_can_be_sent_again_but_only_as_it_was():
    story = limited(1)
    record = story.start()
    story.push()
    case = story.case()
    assert admission.admit(case, record, HOST).key in story.ledger
    assert refusal(story, admission.admit, case, record, LOCAL) == ["cmd_1 was started by another recorder"]
    assert refusal(story, admission.admit, case, replace(record, argv=("true",)), HOST) == [
        "cmd_1 was started as a different run"
    ]


def test_a_run_that_never_started_cannot_finish():
    story = Story(policy(TESTS))
    story.start()
    assert refusal(story, admission.check_owner, story.ledger, story.record(), HOST) == [
        "cmd_2 was never started here"
    ]


def test_an_exhausted_item_admits_only_runs_that_are_not_its_own():
    story = limited(1)
    story.run(exit_code=1)
    assert refusal(story, story.start) == [
        "`tests` failed 1 of 1 attempt; stop, and ask a maintainer for feedback"
    ]
    story.start(baseline=sha("base")), story.start(None)
    assert len(story.ledger.all(RunStarted)) == 3


def test_a_running_run_reserves_an_attempt_against_runs_that_could_spend_one():
    story = limited(2)
    story.run(exit_code=1), story.start(by=actions(1), job="mac")
    for by in (HOST, actions(2), actions(1, attempt=2)):
        assert refusal(story, story.start, by=by) == ["`tests` has no attempt free until `cmd_2` ends"]
    story.start(by=actions(1), job="linux"), story.start(by=LOCAL), story.start(partial="1 file")
    assert len(story.ledger.all(RunStarted)) == 5


def test_a_workflow_attempt_that_has_failed_reserves_no_second_one():
    story = limited(2)
    story.run(by=actions(1), job="mac", exit_code=1), story.start(by=actions(1), job="linux")
    assert story.start(by=actions(2))


def test_a_workflow_attempt_that_has_failed_needs_no_free_one_for_its_other_jobs():
    story = limited(2)
    story.run(by=actions(1), job="mac", exit_code=1), story.start(by=actions(2))
    assert story.start(by=actions(1), job="linux")


def test_a_submission_is_stored_once_for_its_runs_and_revision():
    story = Story(policy(TESTS))
    id, other = story.run(submit=False, outcome=reporting(scenario("adds"))), story.run(submit=False)
    case = story.case()
    claims = {"commit": sha("head")[:7].upper(), "revision": case.revision, "streams": {"out": digest(b"")}}
    entry = admission.submit(case, [id, id], **claims)
    assert entry == Submission(
        key=entry.key, at=case.now, ids=(id,), commit=sha("head"), revision=case.revision
    )
    assert admission.submit(case, [id]).key == entry.key != admission.submit(case, [other]).key
    assert admission.submitted([id], sha("head"), case.revision, story.now).key == entry.key
    assert admission.submit(case, [id], source="comment:4").key == "submission:comment:4"


def test_a_submission_is_refused_with_every_reason():
    story = Story(policy(TESTS))
    old = story.run(submit=False)
    story.push()
    others = story.start(), story.start(partial="1 file"), story.start(baseline=sha("base"))
    ids = [old, *(record.id for record in others), "cmd_x"]
    claims = {"commit": sha("head"), "revision": "r1", "streams": {"out.ndjson": digest(b"")}}
    assert refusal(story, story.submit, *ids, **claims) == [
        "the submission is for commit `<OLD>`, but the head is `<HEAD>`",
        f"the submission is for revision `r1`, but it is now `{story.case().revision}`",
        "`cmd_x` is not a run of pull request 7",
        "`cmd_1` ran on <old>, but the head is <head>",
        "`cmd_3` has not finished",
        "`cmd_4` is a partial run, which cannot be submitted",
        "`cmd_5` is a baseline, which cannot be submitted",
        "`out.ndjson` is not a report that any of these runs wrote",
    ]


def test_a_submission_in_a_checkout():
    story = Story(policy(TESTS), local=True)
    assert refusal(story, story.submit) == ["no command ID was given"]
    assert refusal(story, story.submit, "cmd_x") == ["`cmd_x` is not a run of this branch"]


def test_fewer_than_seven_digits_name_no_commit():
    assert [admission.names_commit(sha("head")[:length], sha("head")) for length in (6, 7)] == [False, True]
