import io

import pytest

from closeout.formats.reports.cucumber import read_cucumber
from closeout.formats.reports.cucumber.steps import read_steps
from tests.support.cli import PASSING, STREAMS


def steps_of(data):
    summary = read_cucumber(io.BytesIO(data), "report")
    places = {(summary.features[pickle.feature].uri, pickle.line): pickle for pickle in summary.pickles}
    return places, read_steps(io.BytesIO(data), places)


@pytest.mark.parametrize("path", sorted(STREAMS.glob("*.ndjson")), ids=lambda path: path.stem)
def test_the_steps_agree_with_the_summary(path):
    pickles, steps = steps_of(path.read_bytes())
    assert steps.keys() == pickles.keys()
    for place, pickle in pickles.items():
        states = {step.state for step in steps[place]}
        worst = "not_run" if pickle.state == "incomplete" else pickle.state
        assert states == {"passed"} if worst == "passed" else worst in states


def test_damaged_lines_are_passed_over():
    data = PASSING.read_bytes()
    pickles, steps = steps_of(data)
    assert read_steps(io.BytesIO(b"npm warn\n" + data + b'{"pickle": 3}\n{"testCase'), pickles) == steps
    assert read_steps(io.BytesIO(data), [next(iter(pickles))]).keys() == {next(iter(pickles))}
