"""Ways in which the fresh checkouts of kept tests could differ from the work tree, and mislead."""

import sys

import pytest

from tests.workflows.run.test_kept_tests import BAD, CHEAT, GOOD, KEPT, RUNNER, SCRIPTS, judged, reporting

pytestmark = pytest.mark.slow


def test_a_change_of_line_endings_is_no_change_by_the_kept_run(project, closeout):
    repo = project(reporting(), KEPT, files=SCRIPTS | {"tests/data.txt": "a\r\n"})
    repo.commit({".gitattributes": "* text eol=lf\n", "tests/data.txt": "a\n"})
    assert judged(closeout)["message"] == "2 tests kept"


def test_a_test_that_needs_a_tag_is_not_excused(project, closeout):
    repo = project(
        reporting(), KEPT, files=SCRIPTS | {"tests/one.sh": "git describe && grep -q one app.txt\n"}
    )
    repo.git("tag", "--message", "First", "v1")
    repo.commit(CHEAT)
    assert "1 of 2 tests lost" in judged(closeout)["message"]


def test_a_database_that_the_head_has_migrated_excuses_no_edited_test(project, closeout, tmp_path):
    run = f"test ! -e migration || touch {tmp_path}/migrated; sh run.sh"
    repo = project(reporting(run), KEPT, files=SCRIPTS | {"tests/one.sh": f"test ! -e {tmp_path}/migrated\n"})
    repo.commit({"migration": "", "tests/one.sh": "true\n"})
    assert "1 of 2 tests lost" in judged(closeout)["message"]


def test_mixed_line_endings_that_the_checkout_converts_are_no_change(project, closeout):
    item = reporting("touch tests/data.txt; sh run.sh")
    repo = project(item, KEPT, files=SCRIPTS | {"tests/data.txt": "a\r\nb\n"})
    repo.commit({".gitattributes": "data.txt text eol=crlf\n", "tests/data.txt": "a\r\nb\r\n"})
    assert judged(closeout)["message"] == "2 tests kept"


def test_a_rewritten_test_is_seen_whatever_git_is_set_to_overlook(project, closeout, tmp_path, monkeypatch):
    repo = project(reporting(), KEPT, files=SCRIPTS)
    repo.commit({**CHEAT, "run.sh": f"echo true > tests/one.sh\n{RUNNER}"})
    (tmp_path / "gitconfig").write_text("[core]\nignoreStat = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert "it changed `tests/one.sh`" in judged(closeout)["message"]


def test_a_refused_run_leaves_no_install_that_leads_to_a_removed_checkout(project, closeout, tmp_path):
    setup = [{"id": "install", "run": f"pwd > {tmp_path}/installed"}]
    repo = project(reporting(), KEPT, files=SCRIPTS, setup=setup)
    repo.commit({"app.txt": "one more\n"})
    repo.write({"notes.txt": "", ".git/info/exclude": "notes.txt\n"})
    assert (closeout("run").status, (tmp_path / "installed").exists()) == (3, False)


def test_a_failed_clean_up_of_the_whole_run_is_a_loss(project, closeout):
    hook = "import cart\ndef after_all(context):\n    assert cart.total(1, 2) == 3\n"
    files = {
        "cart.py": GOOD,
        "features/environment.py": hook,
        "features/steps/steps.py": "from behave import then\nthen('it ends')(lambda context: None)\n",
        "features/cart.feature": "Feature: Cart\n  Scenario: Adds\n    Then it ends\n",
    }
    run = f"{sys.executable} -m behave -f closeout.behave:Messages -o out.ndjson"
    item = reporting(run, reports={"cucumber": ["out.ndjson"]})
    repo = project(item, KEPT | {"tests": ["features/"]}, files=files)
    repo.commit({"cart.py": BAD, "features/environment.py": None})
    assert judged(closeout)["message"].startswith("1 of 1 test lost: `the Cucumber run`")


def test_an_edit_to_a_file_that_is_not_put_back_is_not_denied(project, closeout):
    repo = project(reporting(), KEPT | {"tests": ["tests/any.sh"]}, files=SCRIPTS)
    repo.commit({"tests/one.sh": None})
    assert "the pull request deletes its file" in judged(closeout)["details"][0]["text"]
