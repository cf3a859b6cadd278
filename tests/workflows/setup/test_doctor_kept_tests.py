import pytest

from closeout.workflows.setup.doctor.kept_tests import findings
from tests.support.story import load, policy


@pytest.mark.parametrize(
    ("run", "files", "expected"),
    [
        ("pytest", ["tests/test_a.py", "cart.py"], None),
        ("pytest", ["spec/a.py"], "problem no file of the base matches `tests/`"),
        ("pytest", ["tests/test_a.py", "conftest.py"], "warning `kept` does not put back `conftest.py`"),
        ("pytest -q -x", ["tests/test_a.py"], "warning `tests` stops at a failure"),
        ("set -x; pytest", ["tests/test_a.py"], None),
        ("jest --bail", ["tests/a.js"], "warning `tests` stops at a failure"),
    ],
)
def test_what_would_leave_tests_unchecked(run, files, expected):
    command = f"{{id: tests, kind: command, run: '{run}', reports: {{junit: [out.xml]}}}}"
    loaded = load(policy(command, "{id: kept, kind: keptTests, command: tests, tests: [tests/]}"))
    faults = [f"{each.state} {each.message}" for each in findings(loaded.policy, files) if each.state != "ok"]
    assert [fault[: len(expected or "")] for fault in faults] == ([expected] if expected else [])
