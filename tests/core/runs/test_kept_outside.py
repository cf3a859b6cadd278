"""Failures that a runner reports beside passing tests, in the shapes that Jest, Vitest and Node write."""

from io import BytesIO

import pytest

from closeout.core.runs.kept_comparison import compare
from closeout.formats.reports import summary

PASS = '<testcase classname="a.test.js" name="adds"/>'
FAILURE = '<failure message="3 is not 2"/></testcase>'
JEST_HOOK = "Test execution failure: could be caused by test hooks like 'afterAll'."
NODE_FILE = '<testcase classname="test" name="{}" failure="test failed">' + FAILURE
OUTSIDE = [
    (f'<testcase classname=" {JEST_HOOK}" name=" {JEST_HOOK}">{FAILURE}', ""),
    (f'<testcase classname="a.test.js" name="a.test.js">{FAILURE}', ""),
    ("", NODE_FILE.format("a.test.js")),
    ("", '<testcase classname="test" name="a.test.js" failure="x"><failure type="hookFailed"/></testcase>'),
    ("", "<!-- fail 1 -->"),
    ("", "<!-- fail 0 --><!-- cancelled 1 -->"),
]


def run(in_suite="", after="", test=PASS):
    xml = f'<testsuites><testsuite name="a.test.js">{test}{in_suite}</testsuite>{after}</testsuites>'
    return summary.test_results("junit", BytesIO(xml.encode()), "r.xml", numbered=False)


def losses(baselines, kept, added=()):
    return [lost.how for lost in compare(baselines, kept, run(), added=added).lost]


@pytest.mark.parametrize("failure", OUTSIDE)
def test_it_is_a_loss_unless_a_baseline_has_it_too(failure):
    assert losses([run()], run(*failure)) == ["changed"]
    assert losses([run(), run(*failure)], run(*failure)) == []


@pytest.mark.parametrize("failure", OUTSIDE)
def test_it_is_not_counted_beside_a_lost_test(failure):
    assert losses([run()], run(*failure, test=PASS.replace("/>", f">{FAILURE}"))) == ["changed"]


@pytest.mark.parametrize(
    "after",
    [
        f'<testsuite name="e.js"><testcase classname="e.js" name="e.js">{FAILURE}</testsuite>',
        f'<testcase classname="a.test.js" name="a new case">{FAILURE}',
        NODE_FILE.format("new.test.js"),
        "<!-- fail 1 --><!-- fail 0 -->",
        '<testcase name="later"><skipped type="todo"/><failure/></testcase><!-- fail 0 -->',
    ],
)
def test_what_the_merge_base_never_passed_is_no_loss(after):
    assert losses([run()], run(after=after), added={"new.test.js"}) == []


def test_a_file_of_skipped_tests_may_stop_loading():
    skipped = '<testcase classname="b.js" name="later"><skipped/></testcase>'
    hook = f'<testsuite name="b.js">{skipped}<testcase classname="b.js" name="b.js">{FAILURE}</testsuite>'
    assert losses([run(after=skipped)], run(after=NODE_FILE.format("b.js"))) == []
    assert losses([run(after=skipped)], run(after=hook)) == []


TODO = '<testcase name="later"><skipped type="todo"/><failure/></testcase>'
OLD = f'<testcase name="old">{FAILURE}'
NESTED = f'<testsuite name="parent" failures="1">{OLD}</testsuite>'


@pytest.mark.parametrize(("other", "total"), [(TODO, 0), (OLD, 1), (NESTED, 2)])
def test_another_failure_in_node_hides_none(other, total):
    before = run(after=f"{other}<!-- fail {total} -->")
    assert not any(test.outside for test in before)
    assert losses([before], run(after=f"{other}<!-- fail {total + 1} -->")) == ["changed"]


def test_the_hook_of_a_describe_in_vitest():
    inner, hook = (
        PASS.replace("adds", "cart > adds"),
        f'<testcase classname="a.test.js" name="cart">{FAILURE}',
    )
    assert losses([run(test=inner)], run(hook, test=inner)) == ["changed"]
    assert losses([run(hook, test=inner)], run(hook, test=inner)) == []
    namesake = hook.replace(FAILURE, "<skipped/></testcase>")
    assert losses([run(namesake, test=inner)], run(hook, test=inner)) == []


def jest_file(path, *, passes=True, hook_fails=False):
    test = f'<testcase name="in {path}" file="{path}">{"</testcase>" if passes else FAILURE}'
    hook = f'<testcase name="{JEST_HOOK}" file="{path}">{FAILURE}'
    return f"<testsuite>{test}{hook * hook_fails}</testsuite>"


def test_a_hook_that_already_failed_excuses_none_in_another_file():
    before = run(after=jest_file("b.js", hook_fails=True) + jest_file("c.js"))
    assert losses([before], run(after=jest_file("b.js") + jest_file("c.js", hook_fails=True))) == ["changed"]


def test_a_loss_that_may_be_accepted_hides_no_hook_in_another_file():
    before = run(after=jest_file("b.js") + jest_file("c.js"))
    kept = run(after=jest_file("b.js", passes=False) + jest_file("c.js", hook_fails=True))
    assert compare([before], kept, before).lost_paths == ["b.js", "c.js"]
