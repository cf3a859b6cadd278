"""Comparing the tests of a red run with the head's: which failed there, and pass here."""

import re
from collections.abc import Callable, Collection, Sequence

from closeout.core.model.red import AddedScenario, Comparison
from closeout.core.model.reports import FailedTest
from closeout.core.model.scenarios import ID_TAG
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import code, listing

LISTED = 10
FEATURE_ENDINGS = (".feature", ".feature.md")
_REPEAT = re.compile(r" #\d+$")
_REDDEST_LAST = ("skipped", "passed", "error", "assertion")

Locate = Callable[[str], str | None]


def compare(
    base: Sequence[TestResult],
    head: Sequence[TestResult],
    locate: Locate,
    changed: set[str],
) -> Comparison:
    failed = [test for test in base if test.failed]
    ours = [test for test in failed if test.path is None or locate(test.path) in changed]

    def listed(tests: Sequence[TestResult]) -> tuple[FailedTest, ...]:
        return tuple(FailedTest(t.name, t.message, t.path and locate(t.path), t.line) for t in tests[:LISTED])

    red = [test for test in ours if test.state == "assertion"]
    if not red:
        return Comparison(
            tests=listed(ours or failed), why_none=_why_none(base, failed, ours, locate, changed)
        )
    passed = {test.name for test in head if test.state == "passed"}
    # Tests with one name are told apart only by their order, so all of them must have passed.
    doubtful = {_REPEAT.sub("", test.name) for test in head if test.state != "passed"}
    if unproven := [
        test for test in red if test.name not in passed or _REPEAT.sub("", test.name) in doubtful
    ]:
        problem = f"{listing(test.name for test in unproven)} failed there, but did not pass on the head"
        return Comparison(red=len(red), tests=listed(unproven), problem=problem)
    return Comparison(red=len(red), tests=listed(red))


def added_scenarios(
    base: Sequence[TestResult], head: Sequence[TestResult], added: Collection[str], locate: Locate
) -> tuple[AddedScenario, ...]:
    """How each added id that passed on the head did in the red run."""
    there: dict[str, TestResult] = {}
    for test in sorted(base, key=lambda test: _REDDEST_LAST.index(test.state)):
        there.update(dict.fromkeys(test.ids, test))
    here = {id: test for test in head if test.state == "passed" for id in test.ids if id in added}

    def scenario(id: str, test: TestResult) -> AddedScenario:
        path = test.path and locate(test.path)
        if id not in there:
            return AddedScenario(id, "absent", path=path, line=test.line)
        red = there[id]
        return AddedScenario(id, red.state, red.message, path, test.line, red.undefined)

    return tuple(scenario(id, test) for id, test in here.items())


def of_scenarios(scenarios: Sequence[AddedScenario]) -> Comparison:
    """The comparison for an item that requires no other test to be red."""
    red = [FailedTest(s.id, s.message, s.path, s.line) for s in scenarios if s.state == "assertion"]
    why_none = "" if red else scenarios[0].told if scenarios else "the change adds no `@bdd-` scenario"
    return Comparison(red=len(red), tests=tuple(red[:LISTED]), why_none=why_none)


def ids_in(feature: str) -> set[str]:
    """The ids that a feature file's tag lines hold. A comment or a step that mentions one does not count."""
    lines = (line.replace("`", " ").strip().partition(" #")[0] for line in feature.splitlines())
    tags = (f"@{tag}".strip() for line in lines if line.startswith("@") for tag in line.split("@"))
    return {tag.removeprefix(ID_TAG) for tag in tags if tag.startswith(ID_TAG)}


def _why_none(
    base: Sequence[TestResult],
    failed: Sequence[TestResult],
    ours: Sequence[TestResult],
    locate: Locate,
    changed: set[str],
) -> str:
    if ours:
        error = f"{code(ours[0].name)}: {code(ours[0].message, 200)}"
        return f"no assertion failed; an import, collection or other error is not red ({error})"
    if any(t.state == "passed" and (t.path is None or locate(t.path) in changed) for t in base):
        return "the changed tests already pass on the merge base"
    if failed:
        return f"what failed is in no changed test file: {listing(test.path or test.name for test in failed)}"
    return "no test of a changed test file ran there"
