"""Every word that a `keptTests` item says."""

from msgspec.structs import replace

from closeout.core.model.kept import FileChange, KeptComparison, LostTest, Tests
from tests.core.kinds.test_kept_tests import KEPT, TESTS, approve, baseline, kept_run, losing, prove, story_of
from tests.support.story import LOCAL, POLICY, Story, actions, load, policy, sha
from tests.support.wording import assert_reads

BROKEN = KeptComparison(problem="no test ran there")
EDITED = FileChange("tests/a.py", "edited", ("- assert x == 3", "+ assert x"))


def result(story):
    """Less the runs to use again, which have tests of their own."""
    return replace(story.item("kept"), reusable=())


def lost(name, how, file=EDITED, message=""):
    return LostTest(name=name, how=how, message=message, file=file)


def test_errors_in_the_policy():
    def error(*commands, imported=False):
        text = "version: 1\nitems:\n- id: kept\n  kind: keptTests\n  command: tests\n  tests: [tests/]\n"
        text += "".join(f"- {command}\n" for command in commands)
        outer = policy("{id: lint, kind: command, run: lint}", top="imports: [{path: a/q.yaml, as: q}]")
        [problem] = load(((POLICY, outer), ("a/q.yaml", text)) if imported else text).errors
        return problem.line, problem.message

    unknown = "`tests` is not a command item of this policy"
    assert error() == error(imported=True) == (5, f"{unknown}; add one that runs the tests")
    assert error("{id: unit, kind: command, run: make}", imported=True) == (5, f"{unknown}; use `unit`")
    assert error("{id: tests, kind: command, run: make}") == (
        5,
        "`tests` has no `reports`, and `keptTests` needs a JUnit or Cucumber report"
        " to tell which tests passed",
    )


def test_with_no_commit_of_its_own():
    story = story_of()
    story.set(merge_base=story.facts.head)
    story.texts[story.facts.head] = story.texts[sha("base")]
    assert_reads(result(story), "passed: the head is the merge base, so no test can be lost")


def test_waiting_for_the_command():
    story = Story(policy(TESTS % "", KEPT, top="retry: {maxFailedAttemptsPerItem: 1}"), local=True)
    assert_reads(
        result(story),
        """
        missing: needs `tests` to pass first: no run on this head
        author [run item="tests"]: closeout run tests
        """,
    )
    story.run(exit_code=1)
    assert_reads(
        result(story),
        """
        missing: needs `tests` to pass first: failed 1 of 1 attempt
        ci [wait]: wait for `tests` to run again
        """,
    )


def test_from_no_kept_run_to_a_loss_in_a_checkout():
    story = Story(policy(TESTS % "", KEPT), local=True)
    head = story.run(by=LOCAL)
    assert_reads(
        result(story),
        """
        missing: `cmd_0000000000000001` passed, but has no kept run
        author [run item="kept"]: closeout run kept
        """,
    )
    started = story.start(by=LOCAL, baseline=story.facts.merge_base)
    assert_reads(
        result(story),
        """
        pending: its baseline is running as `cmd_0000000000000002`
        ci [wait]: wait for it
        until="2026-01-01T00:06:06Z"
        runs=["cmd_0000000000000002"]
        """,
    )
    story.finish(started, ending="cancelled")
    assert_reads(
        result(story),
        """
        missing: baseline on 1405df6: cancelled, `cmd_0000000000000002`
        author [run item="kept"]: closeout run kept
        runs=["cmd_0000000000000002"]
        """,
    )
    kept_run(story, head, [baseline(story, by=LOCAL)], losing("test_a"), by=LOCAL)
    assert_reads(
        result(story),
        """
        failed: 1 of 9 tests lost: `test_a` has a changed result
        author [fix item="kept" commit="1a954628a960aaef81d7b2d4521929579f3541e6"]: restore the behaviour, \
commit, then `closeout run`; or, if it is meant to change, ask a maintainer for `/closeout approve 1a95462 \
kept` on the pull request
        - `test_a` has a changed result: `assert 2 == 3`; the pull request edits its file: `- assert x == \
3` `+ assert x` path="tests/a.py"
        - if it is only flaky: `closeout run kept`
        runs=["cmd_0000000000000004","cmd_0000000000000003","cmd_0000000000000001"]
        """,
    )
    prove(story, KeptComparison(), by=LOCAL)
    assert_reads(
        result(story),
        """
        passed: no test passed on the merge base, so none is lost
        runs=["cmd_0000000000000007","cmd_0000000000000005","cmd_0000000000000006"]
        """,
    )


def test_a_hosted_run():
    story = story_of(", container: {image: py}")
    story.set(hosting=True)
    assert_reads(
        result(story),
        """
        pending: needs `tests` to pass first: a hosted run is queued
        ci [wait]: wait for the hosted run
        """,
    )
    story.run()
    assert_reads(
        result(story),
        """
        pending: its tests are being compared
        ci [wait]: wait for the hosted run
        until="2026-01-01T00:01:03Z"
        """,
    )
    story.wait(60)
    assert_reads(
        result(story),
        """
        missing: `cmd_0000000000000001` passed, but has no kept run
        author [run item="tests" comment=true]: /closeout run tests
        """,
    )


def test_kept_runs_that_do_not_count():
    story = story_of()
    first, head = baseline(story, by=LOCAL), story.run(by=actions(1))
    kept_run(story, head, [first], by=LOCAL)
    assert_reads(
        result(story),
        """
        untrusted: its kept run was recorded by `local`, which the policy's `trust` does not list
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_0000000000000003"]
        """,
    )
    story = story_of()
    first, head = baseline(story, by=actions(1)), story.run(by=actions(1))
    kept_run(story, head, [first], by=actions(1), merge_base=sha("elsewhere"))
    assert_reads(
        result(story),
        """
        stale: its kept run was for 8baf1a8, but the merge base is 1405df6
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_0000000000000003"]
        """,
    )
    kept_run(story, head, [first], by=actions(1), tests=("docs/",))
    assert_reads(
        result(story),
        """
        stale: the policy has changed this item since it ran
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_0000000000000004"]
        """,
    )
    kept_run(story, head, [head], by=actions(1))
    assert_reads(
        result(story),
        """
        untrusted: `cmd_0000000000000002` is not a trusted baseline of the merge base
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_0000000000000005"]
        """,
    )
    kept_run(story, head, [first], by=actions(1), stand_in=first)
    assert_reads(
        result(story),
        """
        untrusted: `cmd_0000000000000001` is not a kept run of this head
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_0000000000000006"]
        """,
    )


def test_a_head_that_could_not_be_checked():
    story = story_of()
    baseline(story, BROKEN, by=actions(1))
    story.run(by=actions(1))
    assert_reads(
        result(story),
        """
        missing: baseline on 1405df6: no test ran there, `cmd_0000000000000001`
        maintainer [rerun workflow_run=1 after=["repair"]]: make the tests run in a fresh checkout of the \
merge base, then `gh run rerun 1`; or accept this head unchecked with `/closeout approve 1a95462 kept`
        runs=["cmd_0000000000000001"]
        """,
    )
    approve(story)
    assert_reads(
        result(story),
        """
        passed: it could not be checked; accepted by `max`
        runs=["cmd_0000000000000001"]
        """,
    )
    story.push()
    prove(story, KeptComparison(problem="the kept run wrote no report"))
    assert_reads(
        result(story),
        """
        failed: kept run with the tests of 1405df6: the kept run wrote no report, `cmd_0000000000000007`
        author [fix item="kept" commit="e466d963cf481859e32719d61a51ef065d3d1ddf"]: make the merge base's \
tests run on this code and push; or, if they cannot, ask a maintainer for `/closeout approve e466d96 kept`
        runs=["cmd_0000000000000007","cmd_0000000000000005","cmd_0000000000000006"]
        """,
    )


def test_a_broken_baseline_is_not_waited_out():
    story = story_of()
    baseline(story, BROKEN)
    story.run()
    story.workflow(1, "pending")
    story.wait(60)
    assert_reads(
        result(story),
        """
        missing: baseline on 1405df6: no test ran there, `cmd_0000000000000001`
        maintainer [push after=["repair"]]: make the tests run in a fresh checkout of the merge base, then \
`git push`; or accept this head unchecked with `/closeout approve 1a95462 kept`
        runs=["cmd_0000000000000001"]
        """,
    )


def test_each_kind_of_loss():
    tests = (
        lost("a", "changed", message="assert 2 == 3"),
        lost("b", "error", FileChange("tests/b.py", "unchanged")),
        lost("c", "unloaded", FileChange(None, "unknown")),
        lost("d", "skipped"),
        lost("e", "absent", FileChange("tests/e.py", "deleted")),
    )
    support = EDITED, FileChange("tests/conftest.py", "added", ("+ import fake",))
    prove(story := story_of(), KeptComparison(held=9, lost=7, tests=tests, support=support))
    assert_reads(
        result(story),
        """
        failed: 7 of 9 tests lost: `a` has a changed result; `b` no longer loads, or stops before its \
assertions; and 5 more
        author [fix item="kept" commit="1a954628a960aaef81d7b2d4521929579f3541e6"]: restore the behaviour \
and push; or, if it is meant to change, ask a maintainer for `/closeout approve 1a95462 kept`
        - `a` has a changed result: `assert 2 == 3`; the pull request edits its file: `- assert x == 3` `+ \
assert x` path="tests/a.py"
        - `b` no longer loads, or stops before its assertions; the pull request does not change its file \
path="tests/b.py"
        - `c` no longer loads
        - `d` is now skipped; the pull request edits its file: `- assert x == 3` `+ assert x` \
path="tests/a.py"
        - `e` no longer runs; the pull request deletes its file path="tests/e.py"
        - and 2 more lost tests, which an acceptance also covers
        - the pull request adds `tests/conftest.py`: `+ import fake`
        runs=["cmd_0000000000000003","cmd_0000000000000001","cmd_0000000000000002"]
        """,
    )


def test_an_acceptance_and_what_it_does_not_cover():
    prove(story := story_of(), losing("a"))
    approve(story)
    assert_reads(
        result(story),
        """
        passed: 1 of 9 tests lost: `a` has a changed result; accepted by `max`
        - `a` has a changed result: `assert 2 == 3`; the pull request edits its file: `- assert x == 3` `+ \
assert x` path="tests/a.py"
        runs=["cmd_0000000000000003","cmd_0000000000000001","cmd_0000000000000002"]
        """,
    )
    prove(story, losing("b"))
    uncovered = "and does not cover these tests and changes"
    assert result(story).details[0].text == f"the acceptance by `max` came before this result, {uncovered}"
    story.push()
    approve(story)
    accepted = story.facts.head[:7]
    story.push()
    prove(story, losing("c"))
    assert result(story).details[0].text == f"the acceptance by `max` was for {accepted}, {uncovered}"


def test_what_is_listed_and_does_not_block():
    story = Story(policy(TESTS % "", KEPT, top="trust: [local]"))
    dropped, flaky, failing = Tests(12, tuple("abcdefghij")), Tests(3, tuple("klm")), Tests(3, tuple("xyz"))
    prove(story, KeptComparison(held=20, dropped=dropped, flaky=flaky, failing=failing), by=LOCAL)
    assert_reads(
        result(story),
        """
        passed: 20 tests kept; the head drops `a`, `b` and 10 more, which would still pass; flaky on the \
merge base: `k`, `l` and 1 more; already failing on the merge base: `x`, `y` and 1 more (local, self-reported)
        - dropped by the head, and would still pass: `a`, `b`, `c`, `d`, `e`, `f`, `g`, `h`, `i`, `j` and 2 \
more
        - flaky on the merge base, so not required: `k`, `l` and `m`
        - already failing on the merge base, so not required: `x`, `y` and `z`
        runs=["cmd_0000000000000003","cmd_0000000000000001","cmd_0000000000000002"]
        """,
    )
