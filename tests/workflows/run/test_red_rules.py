"""Which red runs count, and that no red or partial run passes for its item's."""

import io

import pytest
from msgspec.structs import replace

from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.errors import Refused
from closeout.core.model.facts import Change
from closeout.core.model.records import Outcome
from closeout.core.model.red import Comparison, Red
from closeout.core.model.reports import FailedTest, Report
from closeout.core.model.values import digest
from closeout.workflows.proof.ingest import examine
from tests.support.story import HOST, LOCAL, TESTS, Story, policy, sha

ITEM = "{id: tests, kind: command, run: t, reports: {junit: [r.xml]}, redGreen: {tests: [tests/]}%s}"
REPORT = Report(path="r.xml", format="junit", digest=digest(b"green"), passed=1)
SHOWN = Comparison(red=1, tests=(FailedTest("adds", "assert 1 == 2"),))
LIMIT = "retry: {maxFailedAttemptsPerItem: 1}"


def fix(keys=""):
    story = Story(policy(ITEM % keys, top=LIMIT))
    story.set(changes=(Change("tests/a.py"), Change("cart.py")))
    return story


def red_of(story, part=None, **changed):
    green = story.run(outcome={"reports": (REPORT,)}, part=part)
    red = Red(merge_base=sha("base"), files=("tests/a.py",), green=green, green_reports=(REPORT,))
    return replace(red, **changed)


def show(story, red, comparison=SHOWN, **fields):
    story.run(exit_code=1, submit=False, red=red, outcome={"comparison": comparison}, **fields)


@pytest.mark.parametrize(
    ("changed", "by", "state"),
    [
        ({}, HOST, "passed"),
        ({}, LOCAL, "untrusted"),
        ({"merge_base": sha("older")}, HOST, "stale"),
        ({"files": ("tests/a.py", "cart.py")}, HOST, "stale"),
        ({"green": "cmd_" + "x" * 16}, HOST, "missing"),
        ({"green_reports": (replace(REPORT, digest=digest(b"other")),)}, HOST, "missing"),
    ],
)
def test_a_red_run_must_be_trusted_and_current(changed, by, state):
    story = fix()
    show(story, red_of(story, **changed), by=by)
    assert (story.state("tests"), story.item("tests").attempts.failed) == (state, 0)


def test_the_latest_red_run_decides():
    story = fix()
    red = red_of(story)
    show(story, red)
    running = story.start(red=red)
    assert story.state("tests") == "pending"
    story.finish(running, comparison=Comparison(why_none="they pass"))
    assert story.state("tests") == "failed"


@pytest.mark.parametrize(("second", "state"), [(SHOWN, "passed"), (Comparison(why_none="none"), "failed")])
def test_one_part_must_be_red(second, state):
    story = fix(", parts: [a, b]")
    show(story, red_of(story, "a"), Comparison(why_none="none"), part="a")
    show(story, red_of(story, "b"), second, part="b")
    assert story.state("tests") == state


def test_the_receiver_ignores_a_claimed_comparison(tmp_path):
    class Commits:
        def list_files(self, commit):
            return ["tests/a.py"]

    blobs, story = BlobFolder(tmp_path), fix()
    passing = replace(REPORT, digest=blobs.put(io.BytesIO(b'<testsuite><testcase name="a"/></testsuite>')))
    record = story.record(red=red_of(story, green_reports=(passing,)))
    ended = {"ending": "exited", "finished_at": story.now, "checkout": record.checkout}
    claim = replace(record, outcome=Outcome(**ended, exit_code=1, reports=(passing,), comparison=SHOWN))
    assert claim.state == "passed"
    assert replace(record, outcome=examine(claim, blobs, Commits())).state == "failed"


def test_a_partial_run_changes_nothing():
    story = Story(policy(TESTS, top=LIMIT))
    id = story.run(partial="1 file", submit=False)
    assert story.state("tests") == "missing"
    with pytest.raises(Refused, match="partial run"):
        story.submit(id)
    story.run()
    story.run(exit_code=1, partial="1 file", submit=False)
    assert (story.state("tests"), story.item("tests").attempts.failed) == ("passed", 0)
    assert story.verdict().history[0].summary.startswith("partial run of 1 file")
