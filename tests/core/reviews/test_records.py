"""What a reviewer's answer comes to, and what it may cite."""

import pytest

from closeout.core.model.ledger import Proof
from closeout.core.model.records import ProofFile
from closeout.core.model.reports import Report
from closeout.core.model.review_records import place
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
