"""What a reviewer's answer comes to, and what it may cite."""

import pytest
from msgspec.structs import replace

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.ledger import Proof
from closeout.core.model.records import ProofFile
from closeout.core.model.reports import Report
from closeout.core.model.review_records import Identity, ObservedStep, Walk, place
from closeout.core.model.values import digest
from closeout.core.reviews import brief
from tests.support.reviewed import criterion, finding, record
from tests.support.story import TESTS, Story, policy, sha


@pytest.mark.parametrize(
    ("fields", "state", "summary"),
    [
        ({}, "passed", "reviewed by `codex`"),
        (
            {"findings": [finding("P2")], "criteria": [criterion()]},
            "passed",
            "reviewed by `codex`, 1 of 1 criteria met, 1 minor finding",
        ),
        ({"findings": [finding("P3"), finding()], "flaws": ("x",)}, "failed", "`codex` found a P1: `No tax`"),
        (
            {"criteria": [criterion(), criterion("c2", "not_met")]},
            "failed",
            "`codex` found `c2` not met: `Why`",
        ),
        ({"lost": True}, "failed", "a review was started and its record is gone, so it counts as failed"),
        ({"changed": ("a.py",)}, "void", "the review by `codex` is void: it changed `a.py`"),
        ({"fault": "no key"}, "fault", "no key"),
        ({"answer": None}, "invalid", "the answer of `codex` does not count: it is absent"),
        ({"flaws": ("it is odd",)}, "invalid", "the answer of `codex` does not count: it is odd"),
        ({"blocked": "No diff"}, "blocked", "`codex` could not review this: `No diff`"),
        ({"criteria": [criterion(status="blocked")]}, "blocked", "`codex` could not judge `c1`: `Why`"),
    ],
)
def test_the_outcome_follows_from_the_answer(fields, state, summary):
    assert (record(**fields).state, record(**fields).summary) == (state, summary)


@pytest.mark.parametrize(
    ("location", "line"), [("a:b.py:12", 12), ("a:b.py:1-20", 1), ("a:b.py:999999999", 999999999)]
)
def test_a_location_with_a_line(location, line):
    assert place(location) == ("a:b.py", line)


@pytest.mark.parametrize("location", ["a.py", ":1", "a:-1", "a:1-2-3", "a:x", "a:1234567890", "a:\u0661"])
def test_a_location_without_one(location):
    assert place(location) == (location, None)


@pytest.mark.parametrize(
    ("criteria", "flaws"),
    [
        ([criterion(evidence=("diff", "run", "a.py", "a.py:1", "a.py:3"))], []),
        ([criterion(status="blocked", evidence=())], []),
        ([], ["it leaves out the criterion `c1`"]),
        ([criterion(), criterion("c2")], ["`c2` is not a criterion"]),
        ([criterion(), criterion()], ["it answers `c1` more than once"]),
        ([criterion(evidence=())], ["it cites nothing for `c1`"]),
        *(
            ([criterion(evidence=(cited,))], [f"it cites `{cited}`, which does not exist"])
            for cited in ("a.py:0", "a.py:4", "b.py")
        ),
    ],
)
def test_an_answer_must_cover_each_criterion_and_cite_what_exists(criteria, flaws):
    assert list(brief.flaws(record(criteria=criteria).answer, {"c1": ""}, ["run"], {"a.py": 3})) == flaws


def test_a_reviewer_is_shown_the_heads_logs_reports_and_pictures():
    story = Story(policy(TESTS))
    log, xml, shot, drawn, other = (digest(name) for name in (b"log", b"xml", b"shot", b"drawn", b"other"))
    report = Report(path="r.xml", format="junit", digest=xml, passed=2)
    outcome = {"log": log, "reports": (report,), "captures": (ProofFile(name="s.png", digest=shot),)}
    id = story.run(outcome=outcome)
    story.run(None), story.start()
    head = story.facts.head
    for commit, content, type in (
        (head, drawn, "image/png"),
        (head, other, "text/plain"),
        (sha("old"), other, "video/mp4"),
    ):
        file = ProofFile(name="d.png", digest=content, content_type=type)
        story.ledger = story.ledger.plus([Proof(key=type, at=story.now, commit=commit, file=file)])
    shown = brief.evidence(story.case())
    assert [(each.id, each.blob, each.name) for each in shown] == [
        (id, log, "log.txt"),
        (f"report_{xml[-12:]}", xml, "r.xml"),
        (f"proof_{shot[-12:]}", shot, "s.png"),
        (f"proof_{drawn[-12:]}", drawn, "d.png"),
    ]
    assert [each.description for each in shown] == [
        "the policy's `tests`, `make test`, passed: exit 0, 2 passed, 1.0 s",
        f"a junit report of {id}: 2 passed, 0 failed",
        f"`s.png`, which {id} wrote",
        "a file attached by hand (image/png); nothing vouches for how it was made",
    ]


def test_without_commands_in_the_policy_it_is_shown_the_authors_own_runs_of_this_head():
    story = Story(policy())
    story.run(None), story.push()
    id = story.run(None)
    (shown,) = brief.evidence(story.case())
    assert shown.id == id
    assert shown.description == "a command that the author chose, `make test`, passed: exit 0, 1.0 s"


def test_a_video_is_evidence_too():
    story = Story(policy())
    file = ProofFile(name="demo.mp4", digest=digest(b"demo"), content_type="video/mp4")
    story.ledger = story.ledger.plus([Proof(key="demo", at=story.now, commit=story.facts.head, file=file)])
    assert [each.name for each in brief.evidence(story.case())] == ["demo.mp4"]


def test_a_walks_files_are_what_was_captured_at_each_step():
    first, picture, second = (ProofFile(name=name, digest=digest(name)) for name in "abc")
    steps = (
        ObservedStep(observed=first, picture=picture, actions=1),
        ObservedStep(observed=second, picture=None, actions=1),
    )
    case = BrowserCase(id="cart", name="Cart", place="#1", steps=())
    assert Walk(case=case, url="/", executor=Identity(), steps=steps).files == [first, picture, second]


@pytest.mark.parametrize(
    "answer",
    [
        lambda text: {"blocked": text},
        lambda text: {"findings": [replace(finding(), explanation=text)]},
        lambda text: {"criteria": [replace(criterion(status="blocked"), explanation=text)]},
        lambda text: {"criteria": [replace(criterion(status="not_met"), explanation=text)]},
    ],
)
def test_a_summary_quotes_two_hundred_characters_of_the_reviewer(answer):
    assert record(**answer("x" * 300)).summary.endswith(f": `{'x' * 199}…`")
