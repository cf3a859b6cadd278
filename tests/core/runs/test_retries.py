"""Which runs spend an attempt."""

from closeout.core.model.ledger import Inherited, InheritedFailure
from closeout.core.model.verdict import Attempts
from tests.support.story import LOCAL, MAINTAINER, TESTS, Story, actions, policy, sha


def limited(limit, top=""):
    return Story(policy(TESTS, top=f"retry: {{maxFailedAttemptsPerItem: {limit}}}\n{top}"))


def inherit(story, *summaries, **fields):
    """Attempts that #6 has spent by now."""
    story.case()
    where = {"kind": "attempt", "pull": 6, "item": "tests", "at": story.now, "commit": sha("other")}
    failures = tuple(InheritedFailure(id=summary, summary=summary, **where | fields) for summary in summaries)
    entry = Inherited(key=story.ledger.next_key(Inherited), at=story.now, pull=6, failures=failures)
    story.ledger = story.ledger.plus([entry])


def test_a_merge_group_has_no_limit():
    story = limited(1)
    story.set(pull=None)
    story.run(exit_code=1), story.run(exit_code=1)
    assert (story.state("tests"), story.item("tests").attempts) == ("failed", Attempts(2, None))


def test_the_failures_of_a_mistyped_command_cost_its_fix_nothing():
    story = limited(1, "pin: latest")
    story.run(exit_code=1)
    story.move_base(story.texts[sha("base")].replace("make test", "make check"))
    assert (story.state("tests"), story.item("tests").attempts) == ("missing", Attempts(0, 1))


def test_the_last_attempt_takes_in_the_rest_of_its_jobs():
    story = limited(1)
    story.run(by=actions(1), job="mac", exit_code=1)
    last = story.run(by=actions(1), job="linux", exit_code=1, admit=False)
    story.run(by=actions(2), exit_code=1, admit=False)
    assert story.item("tests").runs == (last,)


def test_only_the_newest_feedback_is_shown():
    story = limited(1)
    for advice in ("First", "Second", "Third"):
        story.say(MAINTAINER, f"/closeout retry tests {advice}")
    assert story.item("tests").feedback == "Third"


def test_attempts_here_and_elsewhere_add_up_but_never_past_the_limit():
    story = limited(2)
    story.run(exit_code=1)
    inherit(story, "exit 1", "exit 2")
    assert (story.state("tests"), story.item("tests").attempts) == ("exhausted", Attempts(2, 2))


def test_a_pass_does_not_count_once_the_last_attempt_was_spent_elsewhere():
    story = limited(2)
    story.run(exit_code=1)
    inherit(story, "exit 1")
    story.run(admit=False)
    assert story.state("tests") == "exhausted"


def test_a_later_failure_elsewhere_takes_back_no_pass_of_this_head():
    story = limited(2)
    story.run(exit_code=1), story.run(outcome={"ending": "cancelled"}), story.run()
    inherit(story, "exit 1")
    assert (story.state("tests"), story.item("tests").attempts) == ("passed", Attempts(1, 2))
    story.push()
    assert story.state("tests") == "exhausted"


def test_a_failure_after_the_last_attempt_was_spent_elsewhere_is_not_the_last_failure():
    story = limited(2)
    counted = story.run(exit_code=1)
    inherit(story, "exit 1")
    story.run(exit_code=1, admit=False)
    assert story.item("tests").runs == (counted,)


def test_failures_elsewhere_that_came_to_light_after_a_retry_take_back_no_pass_from_before_it():
    story = limited(1)
    earlier = story.now
    story.run()
    story.say(MAINTAINER, "/closeout retry tests Go on.")
    inherit(story, "exit 1", at=earlier)
    assert story.state("tests") == "passed"


def test_neither_an_untrusted_failure_nor_an_objection_elsewhere_spends_an_attempt():
    story = limited(1)
    story.run(by=LOCAL, exit_code=1)
    inherit(story, "requested changes", kind="request")
    assert story.item("tests").attempts == Attempts(0, 1)


def test_with_the_scope_candidate_only_this_heads_failures_spend_attempts():
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 3, scope: candidate}"))
    story.run(exit_code=1), story.run(exit_code=1)
    story.push()
    story.run(exit_code=1)
    assert story.item("tests").attempts == Attempts(1, 3)
