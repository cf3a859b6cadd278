"""Ways in which the fresh checkouts of kept tests could differ from the work tree, and mislead."""

import pytest

from tests.workflows.run.test_kept_tests import CHEAT, KEPT, SCRIPTS, judged, reporting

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
