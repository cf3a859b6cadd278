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
    ("", "<!-- fail 1 -->"),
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
        '<testcase name="later"><skipped type="todo"/><failure/></testcase><!-- fail 1 -->',
    ],
)
def test_what_the_merge_base_never_passed_is_no_loss(after):
    assert losses([run()], run(after=after), added={"new.test.js"}) == []


def test_a_file_of_skipped_tests_may_stop_loading():
    skipped = '<testcase classname="b.js" name="later"><skipped/></testcase>'
    hook = f'<testsuite name="b.js">{skipped}<testcase classname="b.js" name="b.js">{FAILURE}</testsuite>'
    assert losses([run(after=skipped)], run(after=NODE_FILE.format("b.js"))) == []
    assert losses([run(after=skipped)], run(after=hook)) == []
