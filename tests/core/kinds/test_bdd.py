import io

from msgspec.structs import replace

from closeout.core.model.reports import Report
from closeout.formats.reports.summary import summarise
from tests.support.story import AUTHOR, MAINTAINER, Story, policy
from tests.support.tools import ROOT

FEATURES = "{id: features, kind: command, run: cucumber-js, paths: [web/], reports: {cucumber: [out.ndjson]}}"
BOTH = "- @bdd-cart-add\n- @bdd-cart-total"


def reporting(stream, in_head=True):
    content = io.BytesIO((ROOT / "tests/formats/reports/cucumber/shop" / f"{stream}.ndjson").read_bytes())
    report = summarise(Report(path="out.ndjson", format="cucumber", digest="sha256:" + "0" * 64), content)
    features = tuple(replace(f, path=f.uri if in_head else None) for f in report.cucumber.features)
    return {"reports": (replace(report, cucumber=replace(report.cucumber, features=features)),)}


def story_with(body=BOTH, *items, top=""):
    story = Story(policy(FEATURES, *items, top=top))
    story.issue(body)
    return story


def test_declared_scenarios_make_the_command_apply_and_need_its_own_stream():
    story = story_with()
    story.run(None, outcome=reporting("all-pass"))
    assert (story.state("features"), story.state("bdd")) == ("missing", "missing")
    story.run("features", outcome=reporting("all-pass"))
    assert story.item("bdd").scenarios == {"cart-add": "passed", "cart-total": "passed"}
    assert story.verdict().decision == "accepted"


def test_a_scenario_that_was_filtered_out_fails_the_item():
    story = story_with()
    story.run("features", outcome=reporting("tags-filter"))
    assert (story.state("features"), story.state("bdd")) == ("passed", "failed")
    assert story.item("bdd").message == "1 of 2 scenarios; `cart-total` did not run"


def test_a_good_stream_is_no_proof_from_a_failed_or_unsubmitted_run_or_of_other_files():
    for run, state in [
        ({"exit_code": 1, "outcome": reporting("all-pass")}, "failed"),
        ({"submit": False, "outcome": reporting("all-pass")}, "missing"),
        ({"outcome": reporting("all-pass", in_head=False)}, "failed"),
    ]:
        story = story_with()
        story.run("features", **run)
        assert story.state("bdd") == state


def test_a_dropped_scenario_stays_required_until_a_maintainer_repins():
    story = story_with()
    story.run("features", outcome=reporting("tags-filter"))
    story.set(issues=())
    item = story.item("bdd")
    assert (item.state, item.who) == ("failed", "maintainer")
    story.say(AUTHOR, item.next)
    assert story.state("bdd") == "failed"
    story.say(MAINTAINER, item.next)
    assert story.verdict().decision == "accepted"


def test_a_tag_expression_must_match_something():
    story = story_with("", "{id: slow, kind: bdd, tags: '@slow'}", "{id: none, kind: bdd, tags: '@nothing'}")
    story.run("features", outcome=reporting("all-pass"))
    assert (story.state("slow"), story.state("none")) == ("passed", "failed")


def test_an_exhausted_command_asks_a_maintainer_once():
    story = story_with(top="retry: {maxFailedAttemptsPerItem: 1}")
    story.run("features", exit_code=1)
    assert [item.id for item in story.verdict().items if item.who == "maintainer"] == ["features"]


def test_exit_0_does_not_pass_a_stream_that_never_ended():
    story = Story(policy(FEATURES.replace("paths: [web/], ", "")))
    story.run("features", outcome=reporting("killed"))
    assert story.state("features") == "failed"


def test_a_stale_parts_scenarios_are_not_shown_as_this_heads():
    story = Story(policy(FEATURES.replace("paths: [web/]", "parts: [a, b]")))
    story.issue(BOTH)
    story.run("features", part="a", outcome=reporting("all-pass"))
    story.push()
    story.run("features", part="b", exit_code=1, outcome=reporting("tags-filter"))
    assert story.item("bdd").scenarios == {"cart-add": "passed", "cart-total": "not_run"}
