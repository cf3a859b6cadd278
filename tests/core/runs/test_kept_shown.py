"""What a comparison shows of each lost test, also where the runner names no file."""

from closeout.core.model.kept import FileChange, KeptComparison, LostTest, Tests
from closeout.core.model.test_results import TestResult
from closeout.core.runs.kept_comparison import compare, of_baseline
from tests.core.runs.test_kept_comparison import OLD, edit, run, summary

BOTH = edit(new=OLD.replace("3", "4").replace("1", "2"))
OF_A = FileChange("tests/x.py", "edited", ("- assert total() == 3", "+ assert total() == 4"))
OF_B = FileChange("tests/x.py", "edited", ("- assert tax() == 1", "+ assert tax() == 2"))


def shown(before, now, changed=None):
    """The one lost test."""
    [test] = compare([[before]], now, now).summary(changed or {}).tests
    return test


def test_a_baseline_counts_its_passes_or_says_why_it_has_none():
    assert of_baseline(run("x.a x.b x.c!"), may_be_empty=False) == KeptComparison(held=2)
    assert of_baseline(run("x.a! y?"), may_be_empty=False).problem == "no test passed there; `y`: `error`"
    assert of_baseline([], may_be_empty=False).problem == "no test ran there"
    assert of_baseline([], may_be_empty=True) == KeptComparison()


def test_each_loss_has_its_name_message_and_file_and_absent_ones_come_last():
    assert summary("z.c x.a y.b", "x.a! y?", changed=BOTH).tests == (
        LostTest(name="x > test_a", how="changed", message="assertion", file=OF_A),
        LostTest(
            name="y > test_b", how="unloaded", message="error", file=FileChange("tests/y.py", "unchanged")
        ),
        LostTest(name="z > test_c", how="absent", file=FileChange("tests/z.py", "unchanged")),
    )


def test_the_files_of_lost_tests_are_each_named_once():
    kept = run("x.a! x.b! y.c! z.d")
    assert compare([run("x.a x.b y.c z.d")], kept, kept).lost_paths == ["tests/x.py", "tests/y.py"]


def test_only_a_failed_assertions_line_points_at_the_edit():
    before = TestResult("x > test_a", "passed", "tests/x.py")
    assert shown(before, [TestResult(before.name, "assertion", None, 8)], BOTH).file == OF_B
    assert shown(before, [TestResult(before.name, "error", None, 8)], BOTH).file == OF_A


def test_a_test_with_no_file_is_looked_for_by_its_title_among_the_changed_ones():
    changed = edit("tests/other.py", "a", "b") | BOTH
    assert shown(TestResult("x > y > test_b[1]", "passed"), [], changed).file == OF_B
    assert shown(TestResult("test_c", "passed"), [], changed).file == FileChange(None, "unknown")
    assert shown(TestResult("test_c", "passed"), []).file == FileChange(None, "unchanged")


def test_a_failure_to_load_is_the_cause_where_either_side_names_no_file():
    expected = LostTest(name="a", how="unloaded", message="no module", file=FileChange("x.py", "unchanged"))
    for of_test, of_failure in (("x.py", None), (None, "x.py")):
        failures = [TestResult("x", "error", of_failure, message=text) for text in ("no module", "later")]
        assert shown(TestResult("a", "passed", of_test), failures) == expected


def test_changed_files_that_hold_no_test_are_shown_only_beside_a_loss():
    changed = BOTH | edit("tests/conftest.py", "import fake", "")
    helper = FileChange("tests/conftest.py", "added", ("+ import fake",))
    assert summary("x.a", "x.a!", changed=changed).support == (helper,)
    assert summary("x.a", "x.a", changed=changed).support == ()


def test_a_test_that_arrives_elsewhere_stands_for_one_that_left():
    everything = "x.a y.a z.a w.b"
    assert summary(everything, everything, "new.a other.a! w.b").dropped == Tests(
        2, ("y > test_a", "z > test_a")
    )


def test_neither_a_lost_test_nor_one_with_a_random_name_is_called_dropped_or_flaky():
    found = summary("x.a x.b x.r1|x.a x.b x.r2", "x.a x.b! x.r3", "x.a")
    assert (found.lost, found.dropped, found.flaky) == (1, Tests(), Tests())


def test_a_file_that_loads_only_in_the_work_tree():
    assert summary("x.a y?", "x.a y?", "x.a y.b").problem == (
        "a file that loads in the head's own run does not in a fresh checkout,"
        " so `setup` must make what it needs; `y`: `error`"
    )
    assert summary("x.a y?", "x.a y?", "x.a y.b y.c!").problem is None
    assert summary("x.a y.b", "x.a y?", "x.a y.b").problem is None
    assert summary("x.a y?", "x.a y?", "x.a y.b", edit("tests/conftest.py")).problem is None


def test_a_baseline_with_the_heads_packages_excuses_no_failure_that_the_head_hides():
    def problem(baseline, kept, head, borrowed=("uv.lock",)):
        return compare([run(baseline)], run(kept), run(head)).summary({}, borrowed).problem

    assert problem("x.a x.b!", "x.a x.b!", "x.a x.b") == (
        "the baseline ran with the head's packages, and `uv.lock` changed, so this failure there may be new;"
        " install them in `setup`. `x > test_b`: `assertion`"
    )
    assert problem("x.a x.b?", "x.a x.b?", "x.a").endswith("`x > test_b`: `error`")
    assert problem("x.a x.b!", "x.a", "x.a").endswith("`x > test_b`: `assertion`")
    assert problem("x.a x.b!", "x.a x.b!", "x.a x.b", borrowed=()) is None
    assert problem("x.a x.b!", "x.a x.b!", "x.a x.b!") is None
    assert problem("x.a x.b!", "x.a x.b", "x.a x.b") is None
    assert problem("x.a y?", "x.a y.b", "x.a y.b") is None
