"""Commands can diff against `CLOSEOUT_MERGE_BASE` in a job's shallow checkout."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.action.support import shop
from tests.docs.test_recipes import RECIPES

DIFFS = 'test "$(git diff --name-only "$CLOSEOUT_MERGE_BASE"...HEAD)" = cart.txt'


@pytest.mark.parametrize("pushes", [0, 20])
def test_a_diff_shows_only_the_pull_requests_changes(github, actions, pushes):
    repo = shop(
        github, json.dumps({"version": 1, "items": [{"id": "diff", "kind": "command", "run": DIFFS}]})
    )
    pr = repo.open_pull("bob", {"cart.txt": "new"})
    for number in range(pushes):
        pr.push({"cart.txt": str(number)})
    repo.commit("main", {"other": "1"})
    job = actions.record(pr)
    assert (job.status, job.outputs["result"]) == (0, "passed"), job.log


@pytest.mark.slow
@pytest.mark.parametrize(("call", "result"), [("assert tax(5) == 1", "passed"), ("pass", "failed")])
def test_the_recipe_requires_coverage_of_only_the_changed_lines(github, actions, call, result):
    recipe = next(recipe.content for recipe in RECIPES if "diff-cover" in recipe.content)
    untested = "def total(a, b):\n    return a + b\n"
    files = {
        "src/cart.py": untested,
        "pytest.ini": "[pytest]\npythonpath = src\n",
        ".gitignore": "out/\n*.pyc\n",
    }
    change = {
        "src/cart.py": f"{untested}def tax(amount):\n    return amount / 5\n",
        "test_tax.py": f"from cart import tax\ndef test_tax():\n    {call}\n",
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    job = actions.record(shop(github, recipe, files).open_pull("bob", change), variables={"PATH": path})
    assert job.outputs["result"] == result, job.log
    assert ("Missing lines 4" in job.log) == (result == "failed")
