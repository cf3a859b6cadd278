"""The steps of chosen scenarios, to show. No verdict rests on them, so a damaged line is passed over."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import BinaryIO

from closeout.core.model.values import Value
from closeout.formats.reports.cucumber import messages as m
from closeout.formats.reports.cucumber.document import FeatureDocument, spelled
from closeout.formats.reports.cucumber.lines import read_lines

ScenarioPlace = tuple[str, int]  # A feature's uri and a line, as a summary has them.
MOST_STEPS, _LONGEST_STEP, _LONGEST_MESSAGE = 50, 500, 2000


class RanStep(Value, frozen=True):
    text: str
    state: str
    message: str = ""


def read_steps(stream: BinaryIO, wanted: Collection[ScenarioPlace]) -> dict[ScenarioPlace, list[RanStep]]:
    """The steps of each scenario's last attempt. A hook is listed only if it went wrong."""
    reader = _StepReader(wanted)
    for line in read_lines(stream, "the report"):
        with suppress(m.NotAMessage, KeyError):
            reader.take(_decoded(line))
    return {place: _bounded(list(scenario.steps())) for place, scenario in reader.found.items()}


class _ScenarioSteps:
    def __init__(self, pickle: m.PickleMessage) -> None:
        self.texts = {s.id: spelled(s.text, s.argument) if s.argument else s.text for s in pickle.steps}
        self.plan = [m.TestStep(id, id) for id in self.texts]
        self.results: dict[str, m.StepResult] = {}

    def steps(self) -> Iterator[RanStep]:
        for step in self.plan:
            result = self.results.get(step.id, m.StepResult("NOT_RUN"))
            if step.pickle_step_id or result.status not in ("PASSED", "SKIPPED", "NOT_RUN"):
                text = self.texts.get(step.pickle_step_id, "A hook")
                message = result.message or (result.exception.message if result.exception else "")
                yield RanStep(text[:_LONGEST_STEP], result.status.lower()[:20], message[:_LONGEST_MESSAGE])


class _StepReader:
    def __init__(self, wanted: Collection[ScenarioPlace]) -> None:
        self.found: dict[ScenarioPlace, _ScenarioSteps] = {}
        self._wanted = wanted
        self._begin()

    def _begin(self) -> None:
        """Forgets the ids seen so far: they hold only within one run, and a file can have several."""
        self._documents: defaultdict[str, FeatureDocument] = defaultdict(FeatureDocument)
        self._pickles: dict[str, tuple[ScenarioPlace, _ScenarioSteps]] = {}
        self._cases: dict[str, tuple[ScenarioPlace, _ScenarioSteps]] = {}
        self._attempts: dict[str, _ScenarioSteps] = {}

    def take(self, envelope: m.Envelope) -> None:
        """Raises KeyError for a message about a scenario that is not wanted."""
        if (document := envelope.get("gherkinDocument")) and document.feature:
            self._documents[document.uri].describe(document.feature)
        elif pickle := envelope.get("pickle"):
            place = pickle.uri, self._documents[pickle.uri].place(pickle)
            if place in self._wanted:
                self._pickles[pickle.id] = place, _ScenarioSteps(pickle)
                self.found.setdefault(place, self._pickles[pickle.id][1])
        elif case := envelope.get("testCase"):
            self._cases[case.id] = _, scenario = self._pickles[case.pickle_id]
            scenario.plan = list(case.test_steps)
        elif started := envelope.get("testCaseStarted"):
            place, scenario = self._cases[started.test_case_id]
            self.found[place] = self._attempts[started.id] = scenario
            scenario.results = {}
        elif step := envelope.get("testStepFinished"):
            # pytest-bdd-ng gives the test case's id here.
            id = step.test_case_started_id
            (self._attempts.get(id) or self._cases[id][1]).results[step.test_step_id] = step.test_step_result
        elif "testRunFinished" in envelope:
            self._begin()


def _decoded(line: bytes) -> m.Envelope:
    try:
        return m.decode(line)
    except (ValueError, RecursionError):
        return m.decode_leniently(line)


def _bounded(steps: list[RanStep]) -> list[RanStep]:
    """Shortens a list of steps to the limit, keeping first those that went wrong."""
    ranked = sorted(range(len(steps)), key=lambda n: steps[n].state in ("passed", "skipped", "not_run"))
    kept = [steps[n] for n in sorted(ranked[:MOST_STEPS])]
    more = len(steps) - len(kept)
    return [*kept, RanStep(f"and {more} more", "")] if more else kept
