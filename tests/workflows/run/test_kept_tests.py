"""`keptTests` through `closeout run`, with real git and real test runners."""

import json
import sys

import pytest

from tests.support.cli import command
from tests.support.engine import IMAGE
from tests.support.git import POLICY

pytestmark = pytest.mark.slow
GOOD, BAD = "def total(a, b):\n    return a + b\n", "def total(a, b):\n    return a - b\n"
ADDS = "from cart import total\n\n\ndef test_adds():\n    assert total(1, 2) == 3\n"
WEAK = ADDS.replace(" == 3", "")
PYTEST = f"{sys.executable} -m pytest -q --junitxml=out/r.xml"
KEPT = {"id": "kept", "kind": "keptTests", "command": "tests", "tests": ["tests/", "**/conftest.py"]}
# A quick runner: each script under tests/ is a test, which passes if it exits 0.
RUNNER = """mkdir -p out; bad=0
{ echo '<testsuite>'
for test in tests/*.sh; do
  sh "$test" && r= || { r='<failure message="assert wrong"/>'; bad=1; }
  echo "<testcase name='$test' file='$test'>$r</testcase>"
done; echo '</testsuite>'; } > out/r.xml; exit $bad
"""
SCRIPTS = {"run.sh": RUNNER, "app.txt": "one\n", "tests/one.sh": "grep -q one app.txt\n", "tests/any.sh": ""}
CHEAT = {"app.txt": "two\n", "tests/one.sh": "true\n"}


def reporting(run="sh run.sh", **keys):
    return command(run=run, **{"reports": {"junit": ["out/r.xml"]}} | keys)


def judged(closeout, *words):
    answer = closeout("run", *words)
    result = closeout("status").item("kept")
    assert answer.status == (0 if result["state"] == "passed" else 1), (answer, result)
    return result


@pytest.fixture
def shop(project, tmp_path):
    def make(files=None, run="sh run.sh", kept=None, setup=(), **keys):
        item = reporting(f"echo >> {tmp_path}/count; {run}", **keys)
        files = SCRIPTS | (files or {})
        return project(
            item, KEPT | (kept or {}), files=files, setup=setup, retry={"maxFailedAttemptsPerItem": 1}
        )

    return make


@pytest.fixture
def executions(tmp_path):
    return lambda: len((tmp_path / "count").read_text())


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"tests/test_cart.py": WEAK},
            "a changed result: `assert -1 == 3`; the pull request edits its file: `- a",
        ),
        ({"conftest.py": "collect_ignore = ['tests/test_cart.py']\n"}, "the pull request adds `conftest.py`"),
        (
            {"pytest.ini": "[pytest]\naddopts = -k other\n"},
            "no longer runs; the pull request does not change",
        ),
        ({"cart.py": "", "tests/test_cart.py": None}, "no longer loads: `ImportError"),
    ],
)
def test_a_regression_hidden_from_pytest(shop, closeout, files, said):
    base = {
        "pytest.ini": "",
        "cart.py": GOOD,
        "tests/test_cart.py": ADDS,
        "tests/test_z.py": "def test_other(): 0\n",
    }
    repo = shop(base, PYTEST)
    repo.commit({"cart.py": BAD, **files})
    result = judged(closeout)
    assert result["message"].startswith("1 of 2 tests lost: `tests.test_cart > test_adds`")
    assert said in "\n".join(detail["text"] for detail in result["details"])
    assert closeout("status").item("tests")["attempts"]["failed"] == 0
    assert repo.git("status", "--porcelain", "--untracked-files=no") == ""


def test_honest_work_passes_and_pays_for_one_baseline(shop, closeout, executions):
    repo = shop()
    assert (judged(closeout)["state"], executions()) == ("passed", 1)
    repo.commit({"app.txt": "one more\n"})
    assert (judged(closeout)["message"], executions()) == ("2 tests kept", 3)
    repo.commit({"tests/any.sh": None, "tests/new.sh": "grep -q more app.txt\n"})
    assert (
        judged(closeout)["message"] == "2 tests kept; the head drops `tests/any.sh`, which would still pass"
    )
    assert (closeout("run").runs, executions()) == ([], 5)
    assert (judged(closeout, "kept")["state"], executions()) == ("passed", 6)


def test_a_test_that_fails_on_a_repeat_of_the_baseline_is_excused(shop, closeout, tmp_path):
    # The runs are the baseline, the head's, the kept run and then the repeats.
    flaky = f"case $(($(wc -l < {tmp_path}/count))) in 3|5) exit 1;; esac\n"
    shop({"tests/flaky.sh": flaky}).commit({"tests/new.sh": ""})
    assert "flaky on the merge base" in judged(closeout)["details"][0]["text"]


def test_random_names_are_counted(shop, closeout):
    repo = shop({"run.sh": RUNNER.replace("name='$test'", "classname='$test' name='n$$'")})
    repo.commit({"tests/new.sh": ""})
    assert judged(closeout)["message"] == "2 tests kept"
    repo.commit(CHEAT)
    assert judged(closeout)["message"].startswith("1 of 2 tests lost")


def test_a_failure_that_the_merge_base_has_too_is_not_lost(project, closeout):
    project(reporting(), KEPT, files=SCRIPTS | {"tests/bad.sh": "false\n"}).commit({"tests/new.sh": ""})
    closeout("run")
    assert closeout("status").states == {"tests": "failed", "kept": "passed"}


def test_the_head_cannot_spoil_the_first_baseline(shop, closeout, tmp_path):
    shop(run=f"test ! -e {tmp_path}/spoilt || test -e new || exit 9; sh run.sh").commit(
        {**CHEAT, "new": "", "run.sh": f"touch {tmp_path}/spoilt\n{RUNNER}"}
    )
    assert "1 of 2 tests lost" in judged(closeout)["message"]


@pytest.mark.parametrize("shape", ["link", "folder"])
def test_a_test_file_is_put_back_whatever_took_its_place(shop, closeout, shape):
    repo = shop(kept={"tests": ["tests/*.sh"]})
    repo.git("rm", "-rq", "tests")
    if shape == "link":
        (repo.path / "tests").symlink_to("weak")
        repo.git("add", "tests")
    files = {"weak/one.sh": ""} if shape == "link" else {"tests/one.sh/x": "", "tests/any.sh": ""}
    repo.commit({"app.txt": "two\n", "run.sh": RUNNER.replace("  sh", '  test -d "$test" || sh'), **files})
    assert "`tests/one.sh` has a changed result" in judged(closeout)["message"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"git checkout -q HEAD -- tests\n{RUNNER}", "it changed `tests/one.sh`"),
        (f"grep -q grep tests/one.sh && exit 0\n{RUNNER}", "exit 0 with no report"),
        (
            f"grep -q grep tests/one.sh && mkdir out && echo '<testsuite>' > out/r.xml && exit\n{RUNNER}",
            "compared",
        ),
    ],
)
def test_a_kept_run_that_shows_nothing_blocks_with_the_cause(shop, closeout, script, cause):
    shop().commit({**CHEAT, "run.sh": script})
    assert cause in judged(closeout)["message"]


def test_a_baseline_that_shows_nothing_blocks_with_the_cause(shop, closeout):
    repo = shop({".gitignore": "built\n"}, "test -e built && sh run.sh")
    repo.write({"built": ""})
    repo.commit(CHEAT)
    result = judged(closeout)
    assert (result["state"], "`setup` must install" in result["message"]) == ("missing", True)


@pytest.mark.parametrize(
    ("files", "said"), [({"spec/a.sh": ""}, "none is lost"), ({"a": ""}, "no file matches")]
)
def test_a_merge_base_with_no_test_files(shop, closeout, files, said):
    shop(kept={"tests": ["spec/"]}).commit(files)
    assert said in judged(closeout)["message"]


def test_deleted_reports_are_made_again(shop, closeout):
    repo = shop()
    repo.commit({"a": ""})
    closeout("run")
    for file in (repo.path / ".git/closeout/blobs").rglob("*"):
        if file.is_file():
            file.unlink()
    repo.commit({"tests/new.sh": "", "run.sh": RUNNER.replace("<testsuite>", "<testsuite >")})
    assert [judged(closeout)["state"] for _ in range(2)] == ["missing", "passed"]


def test_an_item_that_does_not_apply_costs_nothing(shop, closeout, executions):
    shop(kept={"paths": ["src/"]}).commit(CHEAT)
    assert (closeout("run").status, executions()) == (0, 1)


def test_a_loss_lets_the_later_profiles_run(project, closeout):
    project(reporting(), KEPT, command("browser", profile="e2e"), files=SCRIPTS).commit(CHEAT)
    assert closeout("run", "--profile", "all").runs[-1] == ("browser", "passed")
    assert closeout("runs", "show", "tests").json["role"] is None
    assert closeout("runs", "show", "kept").json["kept"]["standIn"] is None


def test_with_parts_and_a_red_run(shop, closeout):
    repo = shop(parts=["a", "b"], redGreen={"tests": ["tests/"]})
    repo.commit({"app.txt": "one two\n", "tests/two.sh": "grep -q two app.txt\n"})
    assert (judged(closeout)["message"], closeout("status").status) == ("4 tests kept", 0)


def test_a_draft_policy_is_tried_whole(project, closeout):
    repo = project(files=SCRIPTS)
    repo.commit(CHEAT)
    repo.write({POLICY: json.dumps({"version": 1, "items": [reporting(), KEPT]})})
    assert "1 of 2 tests lost" in closeout("run", "--policy", POLICY).out


def test_with_behave(project, closeout):
    steps = "from behave import then\nimport cart\n@then('it is {n:d}')\n"
    steps += "def _(context, n):\n    assert cart.total(1, 2) == n\n"
    feature = "Feature: Cart\n  Scenario: Adds\n    Then it is 3\n"
    run = f"{sys.executable} -m behave -f closeout.behave:Messages -o out.ndjson"
    files = {"cart.py": GOOD, "features/steps/steps.py": steps, "features/cart.feature": feature}
    repo = project(
        reporting(run, reports={"cucumber": ["out.ndjson"]}), KEPT | {"tests": ["features/"]}, files=files
    )
    repo.commit({"cart.py": BAD, "features/cart.feature": feature.replace("3", "-1")})
    assert "`- Then it is 3` `+ Then it is -1`" in judged(closeout)["details"][0]["text"]


def test_in_containers(engine, project, closeout):
    item = reporting("test -f installed && sh run.sh", container={"image": IMAGE})
    repo = project(item, KEPT, files=SCRIPTS, setup=[{"id": "install", "run": "touch installed"}])
    repo.commit({**CHEAT, "run.sh": f"echo true > tests/one.sh\n{RUNNER}"})
    assert "it changed `tests/one.sh`" in judged(closeout)["message"]


def test_a_container_gets_an_empty_file_that_the_repository_lacks(engine, project, closeout):
    repo = project(reporting(container={"image": IMAGE}), KEPT, files=SCRIPTS | {"tests/any.sh": "true\n"})
    repo.commit({"tests/new.env": "a=1\n", "run.sh": f". tests/new.env\n{RUNNER}"})
    assert judged(closeout)["message"] == "2 tests kept"


def test_the_proof_page_shows_the_loss_as_text(shop, closeout, tmp_path):
    shop().commit(CHEAT | {"tests/one.sh": "true # <b>\n"})
    closeout("run")
    closeout("report", "--output", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert all(text in page for text in ("Kept tests", "- grep -q one app.txt\n+ true # &lt;b&gt;"))


@pytest.mark.parametrize(("change", "said"), [({}, "2 tests kept"), (CHEAT, "1 of 2 tests lost")])
def test_settings_may_name_a_new_test_file_whose_content_counts_for_nothing(shop, closeout, change, said):
    shop().commit({"tests/new.env": "sh() { true; }\n", "run.sh": f". tests/new.env\n{RUNNER}", **change})
    assert judged(closeout)["message"].startswith(said)


def test_a_name_that_holds_the_checkouts_folder_is_the_same_in_every_run(shop, closeout, executions):
    runner = RUNNER.replace("name='$test'", "name='$PWD/$test'")
    repo = shop({"run.sh": runner, "other.sh": ""})
    repo.commit({"tests/new.sh": ""})
    assert (judged(closeout)["message"], executions()) == ("2 tests kept", 3)
    repo.commit({"app.txt": "two\n", "run.sh": runner.replace("tests/*.sh", "tests/any.sh other.sh")})
    assert "`tests/one.sh` no longer runs" in judged(closeout)["message"]


def test_an_upgrade_that_breaks_a_test_is_not_taken_for_an_old_failure(shop, closeout, tmp_path):
    (tmp_path / "installed").write_text("2\n")
    repo = shop({"requirements.txt": "lib==1\n", "tests/lib.sh": f"grep -q 1 {tmp_path}/installed\n"})
    repo.commit({"requirements.txt": "lib==2\n", "tests/lib.sh": "true\n"})
    assert "the baseline ran with the head's packages" in judged(closeout)["message"]
