import msgspec
import pytest

from closeout.core.model.test_results import TestResult
from closeout.core.runs.file_changes import ChangedFile
from closeout.core.runs.kept_comparison import LISTED, compare, of_baseline

STATES = {"": "passed", "!": "assertion", "?": "error", "~": "skipped"}
OLD = "def test_a():\n    assert total() == 3\n\n\n\n\ndef test_b():\n    assert tax() == 1\n"


def run(text):
    """Such as "x.a x.b!": the tests `a` and `b` of tests/x.py, of which `b` failed. `x?` did not load."""
    results = []
    for word in text.split():
        name = word.rstrip("!?~")
        state = STATES[word[len(name) :]]
        path = f"tests/{name.partition('.')[0]}.py"
        results.append(
            TestResult(name.replace(".", " > test_"), state, path, None, "" if name == word else state)
        )
    return results


def edit(path="tests/x.py", new=OLD, old=OLD):
    return {path: ChangedFile(path, old or None, new, (old, new))}


def summary(baselines, kept, head=None, changed=None):
    return compare([run(each) for each in baselines.split("|")], run(kept), run(head or kept)).summary(
        changed or {}
    )


@pytest.mark.parametrize(
    ("baselines", "kept", "lost"),
    [
        ("x.a x.b", "x.b x.a x.new", []),
        ("x.a x.b", "x.a x.b!", ["changed"]),
        ("x.a x.b", "x.a x.b?", ["error"]),
        ("x.a x.b", "x.a x.b~", ["skipped"]),
        ("x.a x.b", "x.a", ["absent"]),
        ("x.a y.b", "x?", ["unloaded", "absent"]),
        ("x.a x.b! x.c~", "x.a x.b! x.c!", []),
        # Tests that share a name
        ("x.a x.a", "x.a", ["absent"]),
        ("x.a x.a!", "x.a! x.a", []),
        ("x.a x.a", "x.a x.a!", ["changed"]),
        ("x.a", "x.a! x.a", ["changed"]),
        # A flaky test, and a repeat that broke down
        ("x.a x.b|x.a x.b!", "x.a x.b!", []),
        ("x.a x.b|x.a x.b!", "x.a! x.b", ["changed"]),
        ("x.a x.b x.c x.d x.e|x.a x.b! x.c! x.d! x.e!", "x.a x.b! x.c x.d x.e", ["changed"]),
        # Random names
        ("x.a x.r1|x.a x.r2", "x.a x.r3", []),
        ("x.a x.r1|x.a x.r2", "x.a x.r3!", ["changed"]),
        ("x.a x.r1|x.a x.r2", "x.a y.r3", ["absent"]),
        ("x.a x.r1|x.a x.r2", "x.r3 x.r4", ["absent"]),
    ],
)
def test_what_is_lost(baselines, kept, lost):
    found = summary(baselines, kept)
    assert ([test.how for test in found.tests], found.lost, len(found.fingerprints)) == (
        lost,
        *[len(lost)] * 2,
    )


def test_what_is_listed_and_does_not_block():
    everything = "x.a x.moved x.gone x.flaky{} x.bad!"
    found = summary(f"{everything.format('')}|{everything.format('!')}", everything.format(""), "x.a y.moved")
    assert (found.held, found.lost) == (3, 0)
    assert [each.names for each in (found.dropped, found.flaky, found.failing)] == [
        ("x > test_gone",),
        ("x > test_flaky",),
        ("x > test_bad",),
    ]


@pytest.mark.parametrize(
    ("results", "problem"), [("x.a x.b?", ""), ("x.a!", ""), ("x?", "no test passed"), ("", "no test ran")]
)
def test_a_baseline_must_have_loaded_its_tests(results, problem):
    assert (of_baseline(run(results), may_be_empty=False).problem or "").split(" there")[0] == problem


def test_a_file_that_loads_only_in_the_work_tree_is_not_left_unchecked():
    assert "`setup` must" in summary("x.a y?", "x.a y?", "x.a y.b", edit()).problem
    assert summary("x.a y?", "x.a y?", "x.a y.b", edit("tests/y.py")).problem is None


def test_each_lost_test_shows_the_edit_nearest_to_it():
    changed = edit(new=OLD.replace("3", "4").replace("tax() == 1", "True"))
    assert [test.file.lines for test in summary("x.a x.b", "x.a! x.b!", changed=changed).tests] == [
        ("- assert total() == 3", "+ assert total() == 4"),
        ("- assert tax() == 1", "+ assert True"),
    ]


FOUR = edit(new=OLD.replace("3", "4"))


@pytest.mark.parametrize(
    ("head", "changed", "same"),
    [
        ("x.a y.b z.new", FOUR | edit("tests/z.py", "new", ""), True),
        ("x.a y.b", edit(old=OLD + "\n\n# more", new=OLD.replace("3", "4") + "\n\n# more"), True),
        ("x.a y.b", edit(new=OLD.replace("== 3", "")), False),
        ("x.a y.b", FOUR | edit("tests/conftest.py", "new", ""), False),
        ("y.b", FOUR, False),
        ("x.a y.b helpers.new", FOUR | edit("tests/helpers.py", "new"), False),
    ],
)
def test_a_fingerprint_covers_the_test_and_the_changes_to_it(head, changed, same):
    accepted = summary("x.a y.b", "x.a! y.b", "x.a y.b", FOUR).fingerprints
    assert (summary("x.a y.b", "x.a! y.b", head, changed).fingerprints == accepted) == same


def test_what_is_stored_is_bounded_and_covers_the_unlisted():
    names = [f"x.n{number}" for number in range(3000)]
    found = summary(" ".join(names), names[-1])
    assert (found.lost, len(found.tests)) == (2999, LISTED)
    assert len(msgspec.json.encode(found)) < 10_000
    assert found.fingerprints != summary(" ".join(names), names[-2]).fingerprints


@pytest.mark.parametrize(("kept", "lost"), [("r.a r.b", 0), ("r.a r.b!", 1), ("r.a", 1)])
def test_tests_are_counted_even_if_their_groups_name_is_random(kept, lost):
    found = compare([run("p.a p.b"), run("q.a q.b")], run(kept), run("s.a")).summary({})
    assert (found.held, found.lost) == (2, lost)


@pytest.mark.parametrize(
    ("base", "kept", "head", "is_in_doubt"),
    [
        ("x.a x.b!", "x.a x.b!", "x.a x.b", True),
        ("x.a x.b!", "x.a", "x.a", True),
        ("x.a y?", "x.a y?", "x.a", True),
        ("x.a x.b!", "x.a x.b", "x.a x.b", False),
        ("x.a y?", "x.a y.a", "x.a y.a", False),
        ("x.a x.b!", "x.a x.b!", "x.a x.b!", False),
    ],
)
def test_a_baseline_with_the_heads_packages_excuses_no_hidden_failure(base, kept, head, is_in_doubt):
    compared = compare([run(base)], run(kept), run(head))
    assert ("`uv.lock` changed" in (compared.summary({}, ["uv.lock"]).problem or "")) == is_in_doubt
    assert compared.summary({}).problem is None


@pytest.mark.parametrize(
    ("repeats", "edited", "lost"),
    [
        (["x.a!", "x.a!"], ["tests/x.py"], 1),
        (["x.a!", "x.a"], ["tests/x.py"], 0),
        (["x.a!"], ["tests/y.py"], 0),
    ],
)
def test_an_edited_test_is_flaky_only_if_a_repeat_passes_too(repeats, edited, lost):
    assert len(compare(list(map(run, ["x.a", *repeats])), run("x.a!"), run("x.a"), edited).lost) == lost
