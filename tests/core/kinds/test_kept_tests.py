import pytest
from msgspec.structs import replace

from closeout.core.hosted import hosting
from closeout.core.model.errors import Refused
from closeout.core.model.facts import Commit
from closeout.core.model.kept import FileChange, Kept, KeptComparison, LostTest
from closeout.formats.policy import load_policy
from tests.support.story import AUTHOR, HOST, LOCAL, MAINTAINER, POLICY, Story, actions, load, policy, sha

TESTS = "{id: tests, kind: command, run: make test, reports: {junit: [out.xml]}%s}"
KEPT = "{id: kept, kind: keptTests, command: tests, tests: [tests/]}"
NOTHING = KeptComparison(held=9)


def losing(*names):
    file = FileChange("tests/a.py", "edited", ("- assert x == 3", "+ assert x"))
    tests = tuple(LostTest(name=name, how="changed", message="assert 2 == 3", file=file) for name in names)
    return KeptComparison(held=9, lost=len(names), tests=tests, fingerprints=names)


def story_of(keys=""):
    return Story(policy(TESTS % keys, KEPT, top="retry: {maxFailedAttemptsPerItem: 1}"))


def baseline(story, found=NOTHING, **fields):
    fields = {"baseline": story.facts.merge_base, **fields}
    return story.run(submit=False, outcome={"kept": found}, **fields)


def kept_run(story, head, baselines, found=NOTHING, by=HOST, part=None, job="", **changes):
    merge_base = story.facts.merge_base
    kept = Kept(
        item="kept", tests=("tests/",), merge_base=merge_base, head_run=head, baselines=tuple(baselines)
    )
    return story.run(
        submit=False, outcome={"kept": found}, kept=replace(kept, **changes), by=by, part=part, job=job
    )


def prove(story, found=NOTHING, reused=None, by=HOST, part=None, job="", waited=60, **changes):
    where = {"by": by, "part": part, "job": job}
    first, head = reused or baseline(story, **where), story.run(**where)
    id = kept_run(story, head, [first], found, **where, **changes)
    story.wait(waited)
    return id


def approve(story, by=MAINTAINER):
    return story.say(by, f"/closeout approve {story.facts.head} kept")


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("{id: tests, kind: command, run: make}", "has no `reports`"),
        ("{id: test, kind: command, run: make}", "did you mean `test`?"),
        ("{id: tests, kind: manual}", "is not a command item"),
    ],
)
def test_it_needs_a_command_with_a_report(command, error):
    assert error in str(load(policy(command, KEPT)).errors[0])


def test_an_imported_item_names_the_command_of_its_own_file():
    files = {POLICY: "version: 1\nimports: [{path: q.yaml, as: q}]", "q.yaml": policy(TESTS % "", KEPT)}
    loaded = load_policy({path: text.encode() for path, text in files.items()}.get).policy
    assert loaded.items[1].command_in(loaded).id == "q/tests"


def test_a_lost_test_blocks_with_both_ways_on_and_spends_nothing():
    story = story_of()
    assert "needs `tests` to pass first" in story.item("kept").message
    id = prove(story, losing("test_a"))
    result = story.item("kept")
    assert (result.state, result.who, story.item("tests").attempts.failed) == ("failed", "author", 0)
    assert all(text in result.details[0].text for text in ("test_a", "assert 2 == 3", "`+ assert x`"))
    assert all(text in result.next for text in ("restore", f"/closeout approve {story.facts.head[:7]} kept"))
    with pytest.raises(Refused, match="kept run"):
        story.submit(id)
    assert approve(story, AUTHOR).refused
    approve(story)
    assert (story.verdict().decision, "accepted by" in story.item("kept").message) == ("accepted", True)


@pytest.mark.parametrize(("later", "state"), [("ab", "passed"), ("a", "passed"), ("abc", "failed")])
def test_an_acceptance_carries_over_for_the_same_losses(later, state):
    story = story_of()
    prove(story, losing("a", "b"))
    approve(story)
    story.push()
    assert story.state("kept") == "stale"
    prove(story, losing(*later))
    assert story.state("kept") == state


def test_an_acceptance_does_not_cover_what_a_later_run_of_its_head_loses():
    story = story_of()
    prove(story, losing("a"))
    approve(story)
    prove(story, losing("a", "b"))
    assert story.state("kept") == "failed"
    approve(story)
    assert story.state("kept") == "passed"


def test_an_untrusted_run_cannot_widen_an_acceptance():
    story = story_of()
    prove(story, losing("a"))
    prove(story, losing("a", "b"), by=LOCAL)
    approve(story)
    story.push()
    prove(story, losing("a", "b"))
    assert story.state("kept") == "failed"


def test_an_unchecked_head_is_accepted_only_for_itself():
    story, broken = story_of(), KeptComparison(problem="no test ran there")
    for _ in range(2):
        story.push()
        baseline(story, broken)
        story.run()
        result = story.item("kept")
        assert (result.state, result.who, "no test ran there" in result.message) == (
            "missing",
            "maintainer",
            True,
        )
        approve(story)
        assert story.state("kept") == "passed"


@pytest.mark.parametrize(
    "forged", [{"by": LOCAL}, {"baseline": sha("elsewhere")}, {"baseline": None}, {"part": "other"}]
)
def test_only_a_trusted_baseline_of_this_merge_base_counts(forged):
    story = story_of()
    prove(story, reused=baseline(story, **forged))
    assert story.state("kept") == "untrusted"


@pytest.mark.parametrize(
    ("changes", "state"),
    [({}, "passed"), ({"tests": ("docs/",)}, "stale"), ({"stand_in": "cmd_" + "0" * 15 + "1"}, "untrusted")],
)
def test_the_kept_run_must_be_the_one_that_the_policy_asks_for(changes, state):
    story = story_of()
    prove(story, **changes)
    assert story.state("kept") == state


@pytest.mark.parametrize(
    ("edits", "still_there", "state"),
    [
        ("src/a.py", True, "passed"),
        ("src/a.py", False, "untrusted"),
        (".github/workflows/a.yml", True, "untrusted"),
    ],
)
def test_a_workflows_baseline_is_reused_only_from_a_head_that_could_not_hide_a_forgery(
    edits, still_there, state
):
    story = story_of()
    story.push({edits: "1"})
    first, earlier = baseline(story, by=actions(1)), story.facts.head
    story.push({"src/a.py": "2"})
    story.set(commits=(Commit(sha=earlier if still_there else sha("other"), message=""),))
    assert [run.id for run in story.item("kept").reusable] == ([first] if state == "passed" else [])
    prove(story, reused=first, by=actions(2))
    assert story.state("kept") == state


def test_it_goes_stale_when_the_merge_base_moves():
    story = story_of()
    prove(story)
    story.move_base(story.texts[sha("base")])
    story.set(merge_base=story.facts.base_tip)
    assert (story.state("kept"), [run.role for run in story.item("kept").reusable]) == ("stale", ["head"])
    baseline(story, KeptComparison(problem="no test ran there"))
    assert "no test ran there" in story.item("kept").message


def test_a_hosted_run_is_queued_again_when_only_the_merge_base_moves():
    story = story_of(", container: {image: py}")
    story.set(hosting=True)
    prove(story)
    assert hosting.due(story.case()) == []
    story.move_base(story.texts[sha("base")])
    story.set(merge_base=story.facts.base_tip)
    assert ([work.item for work in hosting.due(story.case())], story.item("kept").who) == (["tests"], "ci")
    prove(story)
    assert (hosting.due(story.case()), story.state("kept")) == ([], "passed")


def test_one_failing_test_may_be_a_flake_that_the_author_can_run_again():
    story = story_of(", container: {image: py}")
    story.set(hosting=True)
    prove(story, losing("a"))
    assert story.item("kept").details[-1].text == "if it is only flaky: `/closeout run tests`"
    prove(story, losing("a", "b"))
    assert "flaky" not in story.item("kept").details[-1].text


def test_each_part_must_keep_its_tests():
    story = story_of(", parts: [a, b]")
    prove(story, part="a")
    story.run(part="b")
    story.wait(60)
    assert story.state("kept") == "missing"
    prove(story, losing("x"), part="b")
    assert story.item("kept").message.startswith("1 of 18 tests lost")
    prove(story, part="b")
    assert story.item("kept").message == "18 tests kept"


@pytest.mark.parametrize(("found", "state"), [(losing("a"), "pending"), (NOTHING, "passed")])
def test_a_hosted_run_shows_no_loss_while_a_repeat_may_yet_excuse_it(found, state):
    story = story_of()
    prove(story, found, waited=0)
    assert story.state("kept") == state
