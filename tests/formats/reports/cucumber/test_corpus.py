"""Every public stream beside the checkout gives its expected result."""

import json
from collections import Counter

import pytest

from tests.formats.reports.cucumber.streams import judge, read
from tests.support import tools


def expectations(folder):
    root = tools.shared(f"cucumber/{folder}")
    expected = json.loads((root / "expected.json").read_text())
    assert len(expected) == len(list(root.glob("*.ndjson")))
    return [(name, (root / case.get("file", name)).read_bytes(), case) for name, case in expected.items()]


def test_the_shop_streams():
    for name, data, case in expectations("shop"):
        result = judge(data, ids=case["declared"])
        assert (result.scenarios, result.proof) == (case["verdicts"], case["proof"]), name


def test_the_compatibility_kit_reads_as_it_does_for_cucumber_query():
    for name, data, case in expectations("cck"):
        states = [s["status"].lower().replace("no_steps", "empty") for s in case["scenarios"]]
        pickles = read(data).pickles
        assert [(p.name, list(p.tags)) for p in pickles] == [
            (s["name"], s["tags"]) for s in case["scenarios"]
        ]
        assert [p.state for p in pickles] == states, name
        assert [p.flaky for p in pickles] == [
            s["attempts"] > 1 and s["status"] == "PASSED" for s in case["scenarios"]
        ], name
        result = judge(data)
        assert result.counts == Counter(states), name
        assert result.proof == (case["success"] and set(states) == {"passed"}), name
        assert not [problem for problem in result.problems if ": line " in problem], name


@pytest.mark.parametrize(
    ("name", "counts", "problem"),
    [
        ("fake-cucumber-protobuf-era", {"passed": 1}, "does not say whether it succeeded"),
        ("playwright-bdd-minimal", {"passed": 1}, None),
        ("playwright-bdd-projects", {"failed": 1, "passed": 8}, "did not succeed"),
        ("reqnroll-pending", {"pending": 3}, "did not succeed"),
        ("reqnroll-retry", {"failed": 1, "undefined": 1, "passed": 3}, "did not succeed"),
    ],
)
def test_other_producers(name, counts, problem):
    """The counts are those of @cucumber/query."""
    result = judge(tools.shared(f"cucumber/wild/{name}.ndjson").read_bytes())
    assert result.counts == counts
    assert result.proof == (problem is None)
    assert [problem in found for found in result.problems] == ([True] if problem else [])
