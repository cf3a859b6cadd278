"""Whatever happens to a pull request, and in whatever order."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from closeout.core.decide import decide
from closeout.core.model.ledger import Ledger
from closeout.core.model.records import WorkTreeState
from closeout.formats import ledger as ledger_format
from tests.support.story import (
    ADMIN,
    AUTHOR,
    HOST,
    LOCAL,
    MAINTAINER,
    READER,
    TESTS,
    Story,
    actions,
    policy,
    sha,
)

ENDINGS = {
    "pass": {},
    "fail": {"exit_code": 1},
    "timeout": {"ending": "timeout"},
    "cancel": {"ending": "cancelled"},
    "fault": {"ending": "fault"},
    "moved": {"checkout": WorkTreeState(sha("elsewhere"))},
    "hang": None,
}
runs = st.tuples(
    st.just("run"),
    st.sampled_from(["tests", "tests", "tests", None]),
    st.sampled_from(["host", "actions", "local"]),
    st.sampled_from(["pass", "pass", "pass", *ENDINGS]),
    st.sampled_from([True, True, False]),
)
others = st.one_of(
    st.tuples(st.sampled_from(["push", "push_workflow", "revise", "wait"])),
    st.tuples(st.sampled_from(["approve", "retry"]), st.sampled_from([AUTHOR, READER, MAINTAINER, ADMIN])),
)
lives = st.lists(st.one_of(runs, runs, others), max_size=10)


def live(events):
    """The story, and what really happened on its last head, as told without the core."""
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 3}"))
    on_head, edited, approved = [], False, False
    for number, (kind, *details) in enumerate(events):
        if kind == "run":
            item, recorder, ending, submit = details
            by = {"host": HOST, "local": LOCAL, "actions": actions(number)}[recorder]
            record = story.start(item, by=by, admit=False)
            if ENDINGS[ending] is not None:
                story.finish(record, **ENDINGS[ending])
                if submit:
                    story.submit(record.id)
            on_head.append((item, recorder, ending, submit))
        elif kind in ("push", "push_workflow"):
            on_head, edited, approved = [], kind == "push_workflow", False
            story.push({".github/workflows/ci.yml" if edited else "a.py": str(number)})
        elif kind == "approve":
            story.say(details[0], f"/closeout approve {story.facts.head}")
            approved |= details[0] in (MAINTAINER, ADMIN)
        elif kind == "retry":
            story.say(details[0], "/closeout retry tests Try again")
        elif kind == "revise":
            story.issue(f"Text {number}")
        else:
            story.wait(600)
    trusted = ["host", "actions"] if approved or not edited else ["host"]
    return story, [(end, submit) for item, by, end, submit in on_head if item and by in trusted]


def test_no_item_passes_without_a_trusted_passing_submitted_run_on_the_head():
    states = set()

    @seed(1)
    @settings(max_examples=300, deadline=None, database=None)
    @given(lives)
    def holds(events):
        story, trusted_runs = live(events)
        states.add(story.state("tests"))
        if story.item("tests").satisfied:
            assert ("pass", True) in trusted_runs
        assert all(item.who and item.next for item in story.verdict().blockers)

    holds()
    assert states >= {"passed", "failed", "stale", "untrusted", "pending", "missing"}


@seed(2)
@settings(max_examples=100, deadline=None, database=None)
@given(lives, st.data())
def test_repeating_an_entry_changes_nothing(events, data):
    story, _ = live(events)
    case = story.case()
    entries = list(case.ledger.entries)
    first = data.draw(st.integers(0, len(entries) - 1))
    entries.insert(data.draw(st.integers(first + 1, len(entries))), entries[first])
    stored = ledger_format.decode(ledger_format.encode(entries, None), "ledger")
    assert decide(type(case)(case.policies, Ledger(stored), case.facts, case.now)) == decide(case)
    assert story.case().ledger.entries == case.ledger.entries
