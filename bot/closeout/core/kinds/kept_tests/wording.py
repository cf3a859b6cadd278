"""What a `keptTests` item says of its comparisons."""

from collections.abc import Iterator, Mapping, Sequence

from closeout.core.model.kept import FileChange, KeptComparison, Loss, LostTest, Tests
from closeout.core.model.verdict import Detail
from closeout.core.model.wording import code, count, listing

HOW: Mapping[Loss, str] = {
    "changed": "has a changed result",
    "error": "no longer loads, or stops before its assertions",
    "unloaded": "no longer loads",
    "skipped": "is now skipped",
    "absent": "no longer runs",
}
_VERBS = {"edited": "edits", "added": "adds", "deleted": "deletes", "unchanged": "does not change"}


def lost(comparisons: Sequence[KeptComparison]) -> str:
    """Such as "1 of 214 tests lost: `test_total` has a changed result"."""
    tests = [test for each in comparisons for test in each.tests]
    number, held = sum(each.lost for each in comparisons), sum(each.held for each in comparisons)
    named = [f"{code(test.name)} {HOW[test.how]}" for test in tests[:2]]
    more = [f"and {number - len(named)} more"] if number > len(named) else []
    return f"{number} of {count(held, 'test')} lost: {'; '.join([*named, *more])}"


def kept(comparisons: Sequence[KeptComparison]) -> str:
    held = sum(each.held for each in comparisons)
    parts = [f"{count(held, 'test')} kept" if held else "no test passed on the merge base, so none is lost"]
    if (dropped := _total([each.dropped for each in comparisons])).count:
        parts.append(f"the head drops {_names(dropped, 2)}, which would still pass")
    if (flaky := _total([each.flaky for each in comparisons])).count:
        parts.append(f"flaky on the merge base: {_names(flaky, 2)}")
    if (failing := _total([each.failing for each in comparisons])).count:
        parts.append(f"already failing on the merge base: {_names(failing, 2)}")
    return "; ".join(parts)


def details(comparisons: Sequence[KeptComparison]) -> Iterator[Detail]:
    for comparison in comparisons:
        yield from (Detail(lost_test(test), path=test.file.path) for test in comparison.tests)
        if unlisted := comparison.lost - len(comparison.tests):
            yield Detail(f"and {count(unlisted, 'more lost test')}, which an acceptance also covers")
    shown = {test.file.path for each in comparisons for test in each.tests}
    for file in dict.fromkeys(f for each in comparisons for f in each.support if f.path not in shown):
        yield Detail(_of_file(file, code(file.path or "", 200)))
    others = {
        "dropped by the head, and would still pass": [each.dropped for each in comparisons],
        "flaky on the merge base, so not required": [each.flaky for each in comparisons],
        "already failing on the merge base, so not required": [each.failing for each in comparisons],
    }
    for label, parts in others.items():
        if (tests := _total(parts)).count:
            yield Detail(f"{label}: {_names(tests, 10)}")


def lost_test(test: LostTest) -> str:
    text = f"{code(test.name, 200)} {HOW[test.how]}" + (
        f": {code(test.message, 200)}" if test.message else ""
    )
    if test.file.state != "unknown":
        text += f"; {_of_file(test.file, 'its file')}"
    return text


def _of_file(file: FileChange, name: str) -> str:
    lines = f": {' '.join(code(line, 200) for line in file.lines)}" if file.lines else ""
    return f"the pull request {_VERBS[file.state]} {name}{lines}"


def _total(parts: Sequence[Tests]) -> Tests:
    return Tests(sum(part.count for part in parts), tuple(name for part in parts for name in part.names))


def _names(tests: Tests, most: int) -> str:
    names = tests.names[:most]
    if more := tests.count - len(names):
        return f"{', '.join(map(code, names))} and {more} more"
    return listing(names, most)
