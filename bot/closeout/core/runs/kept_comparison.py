"""Which tests passed on the merge base, and do not pass on the head's code as the merge base wrote them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from closeout.core.model.kept import FileChange, KeptComparison, Loss, LostTest, Tests
from closeout.core.model.test_results import TestResult, title_of
from closeout.core.model.values import digest
from closeout.core.model.wording import code, listing
from closeout.core.runs.file_changes import ChangedFile
from closeout.core.runs.outside_failures import new_outside_failures

LISTED, LISTED_OTHERS, MOST_FINGERPRINTS = 50, 10, 200
_LOSSES: Mapping[str, Loss] = {"assertion": "changed", "error": "error", "skipped": "skipped"}

Results = Sequence[TestResult]  # With the commit's paths, and with names that may repeat.


class _Key(NamedTuple):
    """What tests are counted by: their name or, if the name differs between baselines, their group."""

    name: str = ""
    group: str = ""


class _Lost(NamedTuple):
    key: _Key
    test: TestResult
    how: Loss


def of_baseline(results: Results, may_be_empty: bool) -> KeptComparison:
    """A baseline that could not load its tests would excuse them all, so it is no baseline."""
    if held := _passes(results):
        return KeptComparison(held=held)
    if error := next((test for test in results if test.state == "error"), None):
        return KeptComparison(problem=f"no test passed there; {_failure(error)}")
    return KeptComparison(problem=None if results or may_be_empty else "no test ran there")


@dataclass(frozen=True)
class Compared:
    """The counting, which needs no file's text. `summary` adds the changes to the files."""

    baselines: Sequence[Mapping[_Key, Results]]
    kept: Mapping[_Key, Results]
    head: Mapping[_Key, Results]
    held: Counter[_Key]
    lost: Sequence[_Lost]

    @property
    def lost_paths(self) -> list[str]:
        return list(dict.fromkeys(lost.test.path for lost in self.lost if lost.test.path))

    def summary(
        self,
        changed: Mapping[str, ChangedFile],
        borrowed: Sequence[str] = (),
        others: Sequence[ChangedFile] = (),
    ) -> KeptComparison:
        """`changed` has every file under `tests` that the pull request changes.

        `borrowed` are the lists of packages that it changes, if the baseline ran with the head's packages.
        `others` are the files of lost tests that it changes outside `tests`.
        """
        if borrowed and (excused := self._excused()):
            return KeptComparison(
                problem=f"the baseline ran with the head's packages, and {listing(borrowed, 2)} changed, so"
                f" this failure there may be new; install them in `setup`. {_failure(excused)}"
            )
        holders = {test.path for tests in self.baselines[0].values() for test in tests}
        # A helper stays one if the head puts a test in it.
        added = {path for path, file in changed.items() if file.state == "added"}
        holders |= {test.path for tests in self.head.values() for test in tests if test.path in added}
        support = [file for path, file in sorted(changed.items()) if path not in holders]
        if not support and (stranded := self._stranded(changed)):
            return KeptComparison(
                problem="a file that loads in the head's own run does not in a fresh checkout, so `setup`"
                f" must make what it needs; {_failure(stranded)}"
            )
        everywhere = {
            key: [test for run in self.baselines for test in run.get(key, ())] for key in self.baselines[0]
        }
        shown = {**changed, **{file.path: file for file in others}}
        return KeptComparison(
            held=self.held.total(),
            lost=len(self.lost),
            tests=tuple(_listed(lost, shown) for lost in self.lost[:LISTED]),
            support=tuple(file.shown() for file in support[:LISTED_OTHERS] if self.lost),
            fingerprints=self._fingerprints(changed, support),
            dropped=_tests(self._dropped()),
            flaky=_tests(k.name for k, t in everywhere.items() if k.name and _passes(t) and not self.held[k]),
            failing=_tests(t[0].name for t in everywhere.values() if all(test.failed for test in t)),
        )

    def _dropped(self) -> Iterator[str]:
        """A test that the head has under the same title in another file or class was only moved."""
        arrivals = Counter(
            title_of(test.name)
            for key, tests in self.head.items()
            for test in tests
            if not key.name and test.state == "passed"
        )
        for key, held in self.held.items():
            still = min(held, _passes(self.kept.get(key, ()))) if key.name else 0
            for _ in range(still - _passes(self.head.get(key, ()))):
                arrivals[title_of(key.name)] -= 1
                if arrivals[title_of(key.name)] < 0:
                    yield key.name

    def _excused(self) -> TestResult | None:
        """A failure of the baseline that the kept run has not mended, and that the head's own run hides."""
        for key, tests in self.baselines[0].items():
            now = self.kept.get(key, ())
            # The error of a file that did not load has no counterpart once the file loads.
            failures = (t for t in tests if t.state == "assertion" or (t.state == "error" and now))
            is_hidden = _passes(now) <= _passes(tests) and not any(t.failed for t in self.head.get(key, ()))
            if is_hidden and (failure := next(failures, None)):
                return failure
        return None

    def _stranded(self, changed: Collection[str]) -> TestResult | None:
        """An error in both fresh checkouts, in an unchanged file that has none in the head's own run."""
        own = [test for tests in self.head.values() for test in tests]
        sound = {test.path for test in own if test.state == "passed"} - {t.path for t in own if t.failed}
        errors = (
            test
            for key, tests in self.kept.items()
            for test in tests
            if test.state == "error" and test.path and test.path in sound and test.path not in changed
            if all(any(t.state == "error" for t in run.get(key, ())) for run in self.baselines)
        )
        return next(errors, None)

    def _fingerprints(
        self, changed: Mapping[str, ChangedFile], support: list[ChangedFile]
    ) -> tuple[str, ...]:
        """Each covers the test, how it is lost, how it does on the head, its file, and the support files."""
        shared = digest([file.identity for file in support])
        everything = digest([file.identity for _, file in sorted(changed.items())])
        seen, found = Counter[_Key](), []
        on_head = {key: _passes(self.head.get(key, ())) for key in {lost.key for lost in self.lost}}
        for key, test, how in self.lost:
            seen[key] += 1
            file = changed.get(test.path or "")
            own = file.identity if file else "" if test.path else everything
            found.append(digest([key, seen[key], how, on_head[key] if key.name else 0, own, shared])[-20:])
        return tuple(found) if len(found) <= MOST_FINGERPRINTS else (digest(sorted(found)),)


def compare(
    baselines: Sequence[Results],
    kept: Results,
    head: Results,
    edited: Collection[str] = (),
    added: Collection[str] = (),
) -> Compared:
    """Only the merge base can excuse a test.

    `edited` are the test files that the pull request changes, and `added` are all the files that it adds.
    """
    sound = _sound(baselines)
    steady = set.intersection(*({test.name for test in results} for results in sound))
    # A group with a random name would have no test in every baseline, and so would hold none.
    groups = set.intersection(*({_group(test) for test in results} for results in sound))

    def key(test: TestResult) -> _Key:
        if test.name in steady:
            return _Key(name=test.name)
        return _Key(group=_group(test) if _group(test) in groups else "")

    before, now = [_grouped(results, key) for results in sound], _grouped(kept, key)
    held = Counter({k: _required([run.get(k, ()) for run in before], edited) for k in before[0]})
    # A runner reports a file that it cannot load as one failed test, of a name that no baseline has.
    unloaded = {test.path: test for test in reversed(kept) if test.failed and test.name not in steady}
    lost = [
        each
        for k, number in (+held).items()
        for each in _losses(k, number, [run.get(k, ()) for run in before], now.get(k, ()), unloaded)
    ]
    lost.sort(key=lambda each: each.how == "absent")
    # In Node, a file that does not load looks like a late error, but its tests are gone.
    are_gone = any(len(now.get(k, ())) < len(tests) for k, tests in before[0].items())
    # A lost test may be the cause of such a failure in its own file. One that names no file may be in any.
    explained = {each.test.path for each in lost}
    found = (
        _Lost(_Key(name=test.name), test, "changed")
        for test in new_outside_failures(sound, kept, added)
        if (test.path or not are_gone) and explained.isdisjoint([None, test.path or title_of(test.name)])
    )
    lost += islice(found, held.total() - len(lost))
    return Compared(before, now, _grouped(head, key), +held, lost)


def _required(runs: Sequence[Results], edited: Collection[str]) -> int:
    """How many of these tests must pass: as many as did in every baseline.

    Repeats follow the head's run, which may have changed what they share with it, such as a database. So an
    edited test that failed in every repeat is not taken for flaky.
    """
    first, *repeats = map(_passes, runs)
    if repeats and max(repeats) < first and any(test.path in edited for test in runs[0]):
        return first
    return min([first, *repeats])


def _sound(baselines: Sequence[Results]) -> list[Results]:
    """Less any in which over 3 tests, and over a tenth, stopped passing. That is a breakdown, not a flake."""
    best = max(map(_passes, baselines))
    return [results for results in baselines if best - _passes(results) <= max(3, best // 10)]


def _losses(
    key: _Key, held: int, before: Sequence[Results], now: Results, unloaded: Mapping[str | None, TestResult]
) -> Iterator[_Lost]:
    # Failures are counted too, or a new test of the same name could pass in a failing one's place.
    new_failures = sum(test.failed for test in now) - max(sum(t.failed for t in run) for run in before)
    number = min(held, max(held - _passes(now), new_failures))
    if number <= 0:
        return
    known = {(test.state, test.message) for run in before for test in run}
    others = [test for test in now if test.state != "passed"]
    shown = sorted(others, key=lambda test: ((test.state, test.message) in known, not test.failed))[:number]
    passed = [test for test in before[0] if test.state == "passed"]
    for test in shown:
        path = test.path or passed[0].path
        yield _Lost(
            key, TestResult(test.name, test.state, path, test.line, test.message), _LOSSES[test.state]
        )
    for test in passed[: number - len(shown)]:
        cause = unloaded.get(test.path) if test.path else next(iter(unloaded.values()), None)
        if cause := cause or unloaded.get(None):
            path = test.path or cause.path
            yield _Lost(key, TestResult(test.name, "error", path, None, cause.message), "unloaded")
        else:
            yield _Lost(key, test, "absent")


def _listed(lost: _Lost, changed: Mapping[str, ChangedFile]) -> LostTest:
    test = lost.test
    title = re.sub(r"\[.*", "", title_of(test.name))
    # Some runners name no file, so it is looked for among the changed ones.
    path = test.path or next((path for path, file in changed.items() if file.line_of(title)), None)
    if path and path in changed:
        line = test.line if lost.how == "changed" and test.line else changed[path].line_of(title)
        file = changed[path].shown(line)
    else:
        file = FileChange(path, "unchanged" if path or not changed else "unknown")
    return LostTest(name=test.name, how=lost.how, message=test.message, file=file)


def _grouped(results: Results, key: Callable[[TestResult], _Key]) -> dict[_Key, list[TestResult]]:
    groups = defaultdict(list)
    for test in results:
        groups[key(test)].append(test)
    return dict(groups)


def _passes(results: Results) -> int:
    return sum(test.state == "passed" for test in results)


def _group(test: TestResult) -> str:
    group, separator, _ = test.name.partition(" > ")
    return group if separator else ""


def _tests(names: Iterable[str]) -> Tests:
    found = list(names)
    return Tests(len(found), tuple(found[:LISTED_OTHERS]))


def _failure(test: TestResult) -> str:
    return f"{code(test.name)}: {code(test.message, 200)}"
