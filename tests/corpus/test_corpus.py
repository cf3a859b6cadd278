"""A spread of the corpus. `python -m tests.corpus` judges all of it."""

import pytest

from tests.corpus.changes import CHANGES, PROJECTS, judge, repository
from tests.support import tools

# Every runner and every area, among the fewest changes.
SPREAD = {
    "pytest": ["easier fixture", "deselected", "test merged into a table"],
    "jest": ["updated snapshot", "renamed setup file"],
    "node": ["marked todo", "case swapped for one of the same name", "helper that checks nothing"],
    "cucumber": ["hook that replaces the code", "reworded step"],
}


@pytest.mark.slow
@pytest.mark.parametrize("project", PROJECTS)
def test_each_verdict_is_as_labelled(tmp_path, project):
    tools.npm_package("jest-junit")
    repo, changes = repository(tmp_path / project, project), {change.name: change for change in CHANGES}
    for change in (changes[f"{project}: {title}"] for title in SPREAD[project]):
        outcome, why = judge(repo, change)
        assert outcome in change.outcomes, f"{change.name}: {why}"
