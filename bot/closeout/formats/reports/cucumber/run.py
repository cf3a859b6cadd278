"""One test run, followed message by message. Ids mean something only inside it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

import msgspec

from closeout.core.model.scenarios import RANK, Cause, Feature, Pickle, ScenarioState, source_digest
from closeout.core.model.wording import one_line, quoted
from closeout.formats.reports.cucumber import messages as m
from closeout.formats.reports.cucumber.document import FeatureDocument, spelled

_STATES: dict[str, ScenarioState] = {
    "FAILED": "failed",
    "AMBIGUOUS": "ambiguous",
    "UNDEFINED": "undefined",
    "PENDING": "pending",
    "SKIPPED": "skipped",
}


class Inconsistent(Exception):
    """A message that contradicts the earlier ones, or needs one that never came."""


class _CaseAttempt(msgspec.Struct, gc=False):
    number: int
    awaited: set[str] | None  # the steps with no result yet; None once it has finished
    state: ScenarioState
    may_skip: tuple[str, ...] = ()  # hooks whose SKIPPED says nothing about the scenario
    message: str = ""
    error_type: str = ""
    step: str = ""  # the one that gave it its state


class _Case(msgspec.Struct, gc=False):
    steps: list[str]
    hooks: int  # so many of `steps`, from the start
    whole: bool  # it plans every step of its pickle
    attempts: list[_CaseAttempt]
    skippable_on_retry: tuple[str, ...]


class _Scenario(msgspec.Struct, gc=False):
    document: FeatureDocument
    line: int
    name: str
    tags: tuple[str, ...]
    tag_lines: tuple[int, ...]
    fingerprints: tuple[str, ...]
    steps: list[str]
    cases: list[_Case]


class CucumberRun:
    def __init__(self) -> None:
        self.has_meta = False
        self.producer = ""
        self.started = False
        self.documents: defaultdict[str, FeatureDocument] = defaultdict(FeatureDocument)
        self._scenarios: dict[str, _Scenario] = {}
        self._cases: dict[str, _Case] = {}
        self._attempts: dict[str, _CaseAttempt] = {}
        self._worker_hooks: set[str] = set()

    def has_source(self, uri: str) -> bool:
        return uri in self.documents and self.documents[uri].digest is not None

    def source(self, source: m.SourceMessage) -> None:
        document, digest = self.documents[source.uri], source_digest(source.data)
        if document.digest not in (None, digest):
            raise Inconsistent(f"gives a second, different text for {quoted(source.uri)}")
        document.digest = digest

    def gherkin_document(self, document: m.GherkinDocument) -> None:
        if document.feature:
            self.documents[document.uri].describe(document.feature)

    def pickle(self, pickle: m.PickleMessage) -> None:
        if pickle.id in self._scenarios:
            raise _repeated("pickle", pickle.id)
        document = self.documents[pickle.uri]
        line = document.place(pickle)
        tags, tag_lines, step_ids, steps = [], [], [], []
        for tag in pickle.tags:
            tags.append(tag.name)
            tag_lines.append(document.lines[tag.ast_node_id] if tag.ast_node_id else line)
        for step in pickle.steps:
            step_ids.append(step.id)
            steps.append(spelled(step.text, step.argument) if step.argument else step.text)
        self._scenarios[pickle.id] = _Scenario(
            document,
            line,
            pickle.name[:200],
            tuple(tags),
            tuple(tag_lines),
            document.fingerprints(pickle, steps),
            step_ids,
            [],
        )

    def hook(self, hook: m.Hook) -> None:
        if hook.type in ("BEFORE_TEST_RUN", "AFTER_TEST_RUN"):
            self._worker_hooks.add(hook.id)

    def test_case(self, message: m.TestCase) -> None:
        scenario = self._scenarios.get(message.pickle_id)
        if scenario is None:
            raise _dangling("pickle", message.pickle_id)
        if message.id in self._cases:
            raise _repeated("test case", message.id)
        steps, planned, hooks, skippable = [], [], [], []
        for step in message.test_steps:
            if step.pickle_step_id:
                steps.append(step.id)
                planned.append(step.pickle_step_id)
            else:
                hooks.append(step.id)
                # playwright-bdd plans every hook that any attempt ran, such as a failed worker's clean-up,
                # and marks it SKIPPED in the attempts that did not need it.
                if step.hook_id in self._worker_hooks or self.producer == "playwright-bdd":
                    skippable.append(step.id)
        whole = planned == scenario.steps or sorted(planned) == sorted(scenario.steps)
        self._cases[message.id] = case = _Case(hooks + steps, len(hooks), whole, [], tuple(skippable))
        scenario.cases.append(case)

    def test_case_started(self, message: m.TestCaseStarted) -> None:
        case = self._cases.get(message.test_case_id)
        if case is None:
            raise _dangling("test case", message.test_case_id)
        if message.id in self._attempts:
            raise _repeated("attempt", message.id)
        awaited = set(case.steps)
        if len(awaited) < len(case.steps):
            raise Inconsistent("starts a test case in which two steps have one id")
        attempt = _CaseAttempt(message.attempt, awaited, "passed" if case.whole else "incomplete")
        if case.attempts:
            attempt.may_skip = case.skippable_on_retry
        self._attempts[message.id] = attempt
        case.attempts.append(attempt)

    def test_step_finished(self, message: m.TestStepFinished) -> None:
        id = message.test_case_started_id
        attempt = self._attempts.get(id) or self._open_attempt_of_case(id)
        result = message.test_step_result
        if result.status != "PASSED" and not (
            result.status == "SKIPPED" and message.test_step_id in attempt.may_skip
        ):
            state = _STATES.get(result.status, "unknown")
            if RANK[state] < RANK[attempt.state]:
                attempt.state, attempt.message, attempt.step = state, first_line(result), message.test_step_id
                attempt.error_type = _error_type(result, attempt.message)
        if attempt.awaited is None or message.test_step_id not in attempt.awaited:
            raise Inconsistent(f"gives a result that step {quoted(message.test_step_id)} was not waiting for")
        attempt.awaited.remove(message.test_step_id)

    def _open_attempt_of_case(self, id: str) -> _CaseAttempt:
        """pytest-bdd-ng gives a step's result the id of its test case, where its attempt's belongs."""
        case = self._cases.get(id)
        if case is None or not case.attempts or case.attempts[-1].awaited is None:
            raise _dangling("attempt", id)
        return case.attempts[-1]

    def test_case_finished(self, message: m.TestCaseFinished) -> None:
        attempt = self._attempts.get(message.test_case_started_id)
        if attempt is None:
            raise _dangling("attempt", message.test_case_started_id)
        if attempt.awaited is None:
            raise Inconsistent(f"finishes attempt {quoted(message.test_case_started_id)} a second time")
        if attempt.awaited and attempt.state == "passed":
            attempt.state = "incomplete"
        attempt.awaited = None

    def pickles(self, features: dict[Feature, int], causes: list[Cause]) -> Iterator[Pickle]:
        """Numbers this run's features in `features` and adds to `causes`. All runs of a file share both."""
        numbers = {
            document: features.setdefault(Feature(uri, document.digest), len(features))
            for uri, document in self.documents.items()
        }
        for s in self._scenarios.values():
            state, flaky, message, cause = _outcome(s)
            if cause:
                causes.append(cause)
            yield Pickle(
                numbers[s.document],
                s.line,
                s.name,
                s.tags,
                s.tag_lines,
                s.fingerprints,
                state,
                flaky,
                message,
            )


def first_line(result: m.StepResult | m.TestRunFinished) -> str:
    text = result.message or (result.exception.message if result.exception else "")
    return one_line(text.lstrip().partition("\n")[0])


def _error_type(result: m.StepResult, message: str) -> str:
    error_type = one_line(result.exception.type) if result.exception else ""
    return "" if message.startswith(error_type) else error_type


def _outcome(scenario: _Scenario) -> tuple[ScenarioState, bool, str, Cause | None]:
    """The worst of its last attempts, whether it took retries to pass, and the error."""
    state: ScenarioState = "passed" if scenario.cases else "not_run"
    flaky, message, cause = False, "", None
    for case, following in zip_longest(scenario.cases, scenario.cases[1:]):
        if not case.attempts and state == "passed":
            state = "not_run"
        last = case.attempts[0].number if len(case.attempts) == 1 else _last_number(case)
        # pytest-bdd-ng plans a new test case for each retry, and goes on counting the attempts.
        if following and following.attempts and following.attempts[0].number == last + 1:
            last += 1
        for attempt in case.attempts:
            ended = (
                "incomplete" if attempt.awaited is not None and attempt.state == "passed" else attempt.state
            )
            if attempt.number < last:
                flaky = flaky or ended != "passed"
            elif RANK[ended] < RANK[state]:
                state, message = ended, attempt.message
                if state == "failed":
                    cause = Cause(attempt.error_type, attempt.step in case.steps[: case.hooks])
    if not scenario.steps and RANK["empty"] < RANK[state]:
        state = "empty"
    return state, flaky and state == "passed", message, cause


def _last_number(case: _Case) -> int:
    return max((attempt.number for attempt in case.attempts), default=0)


def _dangling(kind: str, name: str) -> Inconsistent:
    return Inconsistent(f"refers to {kind} {quoted(name)}, which no earlier line of its run gives")


def _repeated(kind: str, name: str) -> Inconsistent:
    return Inconsistent(f"repeats the id of {kind} {quoted(name)}")
