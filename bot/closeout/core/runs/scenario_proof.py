"""Whether Cucumber runs prove the scenarios that are required."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from closeout.core.model.errors import WrongUsage
from closeout.core.model.issues import Declared, Example
from closeout.core.model.scenarios import (
    ID_TAG,
    RANK,
    CucumberSummary,
    Feature,
    Pickle,
    ScenarioState,
    row_fingerprint,
    split_uri,
    steps_fingerprint,
)
from closeout.core.model.values import Value
from closeout.core.model.wording import count, quoted

MAX_LISTED = 50

# Between runs, a pass fills in for a scenario that one of them left out or never ended. It hides no result.
_RANK_BETWEEN_RUNS: dict[ScenarioState, int] = {**RANK, "incomplete": len(RANK), "not_run": len(RANK) + 1}


class ScenarioFailure(Value, frozen=True):
    name: str
    path: str  # in the commit if known, else the runner's uri
    line: int  # 0 if the stream gives none
    message: str
    state: ScenarioState = "failed"

    @property
    def runners_message(self) -> str:
        """Empty if the runner gave none, and `message` only names the state."""
        return "" if self.message == _in_words(self.state) else self.message


class ScenarioProof(Value, frozen=True):
    """`counts` covers every pickle. `required` counts each declared id, and each other required pickle."""

    proof: bool
    scenarios: dict[str, ScenarioState]
    counts: dict[ScenarioState, int]
    problems: tuple[str, ...]
    required: int
    passed: int
    flaky: tuple[str, ...]
    failures: tuple[ScenarioFailure, ...]


class _MergedScenario(Value, frozen=True, gc=False):
    """A pickle over all runs."""

    pickle: Pickle
    feature: Feature
    file: int  # the same for every project's copy of one feature file
    state: ScenarioState


def prove(
    summaries: Iterable[CucumberSummary],
    *,
    declared: Sequence[Declared] = (),
    tags: str | None = None,
    check_sources: bool = False,
) -> ScenarioProof:
    """Requires the `declared` ids and whatever matches `tags`; with neither, every scenario."""
    summaries = list(summaries)
    everything = _merge(summaries, check_sources)
    problems = [problem for summary in summaries for problem in summary.problems]

    selected: list[_MergedScenario] = []
    if tags is not None:
        matches = tag_filter(tags)
        selected = [s for s in everything if matches(s.pickle.tags)]
        problems += [] if selected else [f"no scenario matches {quoted(tags)}"]
    elif not declared:
        selected = everything
        problems += [] if selected else ["there is no scenario to prove"]

    named = {ID_TAG + declaration.id for declaration in declared}
    covered = [s for s in everything if not named.isdisjoint(s.pickle.tags)]
    others = [s for s in selected if named.isdisjoint(s.pickle.tags)]
    states, reasons = _judge_ids(declared, covered, selected)
    problems += reasons
    if check_sources:
        problems += _foreign_sources(covered + others)

    outcomes = [states[tag.removeprefix(ID_TAG)] for tag in named] + [s.state for s in others]
    passed = outcomes.count("passed")
    counts = Counter(s.pickle.state for s in everything)
    if counts["failed"] and passed == len(outcomes) and not problems:
        problems.append("a scenario that is not required failed")
    return ScenarioProof(
        proof=passed == len(outcomes) and not problems,
        scenarios=states,
        counts={state: counts[state] for state in RANK if counts[state]},
        problems=_shortened(problems),
        required=len(outcomes),
        passed=passed,
        flaky=tuple(dict.fromkeys(s.pickle.name for s in everything if s.pickle.flaky))[:MAX_LISTED],
        failures=_failures(covered + others, everything),
    )


def tag_filter(expression: str) -> Callable[[Sequence[str]], bool]:
    """Raises WrongUsage if this is no tag expression."""
    from cucumber_tag_expressions import TagExpressionError, parse  # type: ignore[import-untyped, unused-ignore]

    try:
        parsed = parse(expression)
        str(parsed)  # walks the whole tree, so one that is too deep fails here
    except (TagExpressionError, RecursionError):
        raise WrongUsage(
            f"{quoted(expression)} is not a tag expression such as `@smoke and not @wip`"
        ) from None
    return lambda tags: bool(parsed.evaluate(tags))


def _merge(summaries: Iterable[CucumberSummary], check_sources: bool) -> list[_MergedScenario]:
    files: dict[tuple[str, str | None], int] = {}
    merged: dict[tuple[str, int, int], _MergedScenario] = {}
    for summary in summaries:
        places = []
        for feature in summary.features:
            project, path = split_uri(feature.uri)
            # Two folders of one repository can each have their own features/cart.feature.
            file = files.setdefault((feature.path or path, feature.digest), len(files))
            places.append((feature, project, file, check_sources and feature.path is None))
        for pickle in summary.pickles:
            feature, project, file, foreign = places[pickle.feature]
            state = "altered" if foreign and pickle.state == "passed" else pickle.state
            scenario = _MergedScenario(pickle, feature, file, state)
            key = project, file, pickle.line
            merged[key] = _decisive(merged[key], scenario) if key in merged else scenario
    return list(merged.values())


def _decisive(first: _MergedScenario, second: _MergedScenario) -> _MergedScenario:
    winner = min(first, second, key=lambda s: _RANK_BETWEEN_RUNS[s.state])
    if winner.state == "passed" and (first.pickle.flaky or second.pickle.flaky):
        return replace(winner, pickle=replace(winner.pickle, flaky=True))
    return winner


def _judge_ids(
    declared: Sequence[Declared], covered: list[_MergedScenario], selected: list[_MergedScenario]
) -> tuple[dict[str, ScenarioState], list[str]]:
    """The state of each required id, and the reasons for those that passed and still prove nothing."""
    declarations = defaultdict(list)
    for declaration in declared:
        declarations[declaration.id].append(declaration)
    groups, by_id = _by_id(selected), _by_id(covered)
    groups.update({name: by_id[name] for name in declarations})

    states: dict[str, ScenarioState] = {}
    reasons = []
    for name, group in groups.items():
        state = group[0].state if len(group) == 1 else _state_of(group)
        if state == "passed" and len(group) > 1 and (reason := _written_twice(name, group)):
            state = "duplicate"
            reasons.append(reason)
        for declaration in declarations.get(name, ()):
            if state == "passed" and (reason := _difference(declaration, group)):
                state = "altered"
                reasons.append(reason)
        states[name] = state
    return states, reasons


def _by_id(scenarios: Iterable[_MergedScenario]) -> defaultdict[str, list[_MergedScenario]]:
    """A scenario is listed once for each time that it carries the tag."""
    groups = defaultdict(list)
    for scenario in scenarios:
        for tag in scenario.pickle.tags:
            if tag.startswith(ID_TAG):
                groups[tag.removeprefix(ID_TAG)].append(scenario)
    return groups


def _state_of(group: Sequence[_MergedScenario]) -> ScenarioState:
    states = {scenario.state for scenario in group}
    if not states:
        return "missing"
    worst = min(states, key=RANK.__getitem__)
    return "incomplete" if worst == "not_run" and len(states) > 1 else worst


def _written_twice(name: str, group: Iterable[_MergedScenario]) -> str | None:
    places = {
        (s.file, line): s.feature
        for s in group
        for tag, line in zip(s.pickle.tags, s.pickle.tag_lines, strict=False)
        if tag == ID_TAG + name
    }
    if len(places) < 2:
        return None
    first, second, *_ = (_place(feature, line) for (_, line), feature in places.items())
    return f"{quoted(ID_TAG + name)} is written at {first} and at {second}; keep it in one place"


def _difference(declaration: Declared, group: Sequence[_MergedScenario]) -> str | None:
    """How what ran differs from what the issue spells out, if it does."""
    if not declaration.examples:
        return None
    tag = quoted(ID_TAG + declaration.id)
    having = defaultdict(set)
    for scenario in group:
        for fingerprint in scenario.pickle.fingerprints:
            having[fingerprint].add((scenario.file, scenario.pickle.line))
    everywhere = {(s.file, s.pickle.line) for s in group}
    expected = set()
    for example, times in Counter(declaration.examples).items():
        found = everywhere.intersection(*(having[part] for part in _fingerprints(example)))
        if len(found) < times:
            return f"{tag} did not run as the issue spells it out: {_spelled(example)}"
        expected |= found
    for scenario in group:
        if (scenario.file, scenario.pickle.line) not in expected:
            place = _place(scenario.feature, scenario.pickle.line)
            return f"{tag} also ran {place}, which the issue does not spell out"
    return None


def _fingerprints(example: Example) -> list[str]:
    steps = [steps_fingerprint(example.steps)] if example.steps else []
    return steps + ([row_fingerprint(example.row)] if example.row else [])


def _spelled(example: Example) -> str:
    steps = [quoted(" / ".join(example.steps))] if example.steps else []
    row = ", ".join(f"{column} = {value}" for column, value in example.row)
    return " with ".join(steps + ([f"the row {quoted(row)}"] if row else []))


def _foreign_sources(required: Iterable[_MergedScenario]) -> list[str]:
    return [
        f"{quoted(feature.uri)} as it ran is not a file of the head commit"
        if feature.digest
        else f"the report has no source for {quoted(feature.uri)}, so it cannot be compared with the commit"
        for feature in dict.fromkeys(s.feature for s in required if s.feature.path is None)
    ]


def _failures(
    required: Iterable[_MergedScenario], everything: Iterable[_MergedScenario]
) -> tuple[ScenarioFailure, ...]:
    """Required scenarios that did not pass, worst first, and others that broke the run."""
    unproven = [s for s in required if s.state != "passed"]
    broken = [s for s in everything if s.state in ("failed", "ambiguous", "undefined")]
    worst = sorted(dict.fromkeys(unproven + broken), key=lambda s: RANK[s.state])[:MAX_LISTED]
    return tuple(
        ScenarioFailure(
            s.pickle.name,
            s.feature.path or s.feature.uri,
            max(s.pickle.line, 0),
            s.pickle.message or _in_words(s.state),
            s.state,
        )
        for s in worst
    )


def _in_words(state: ScenarioState) -> str:
    return state.replace("_", " ")


def _place(feature: Feature, line: int) -> str:
    return quoted((feature.path or feature.uri) + (f":{line}" if line > 0 else ""))


def _shortened(problems: Iterable[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(problems))
    more = len(distinct) - MAX_LISTED
    return (*distinct[:MAX_LISTED], f"and {count(more, 'more problem')}") if more > 0 else tuple(distinct)
