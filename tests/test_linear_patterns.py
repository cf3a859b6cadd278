"""Patterns and scanners on texts that make backtracking explode.

Steps are counted where one expression does the work. For whole functions, each text is sized to take hours
with backtracking, and moments without.
"""

import os
import re
import subprocess
import sys

import pytest

from closeout.adapters.process.find_files import find_files
from closeout.core.model import globs
from closeout.interfaces.cli import progress
from tests.support.regex_steps import steps

CASES = {
    "core.model.globs": """
assert not matches("a-" * 120 + ".txt", ["*-" * 30 + "*.png"])
assert not matches("a/" * 2000 + "b", ["**/a/**a**/a/**/*.png"])
""",
    "core.reviews.bots": r"""
for piece in ["<", "![", "](", " ", "*", "_", "|", "1", "A ", "Bugbot ", "Reviewed commit:", "hit ", "No a "]:
    for format in FORMATS.values():
        text = piece * (2**16 // len(piece))
        format.review(text), format.comment(text), format.severity(text)
""",
    "formats.github.workflows": """
assert not selects(["*-" * 30 + "x", "a+" * 30 + "x"], "a-" * 120)
assert not selects(["a+" * 30 + "x"], "a" * 200)
assert condition({"if": "${{" + " " * 10**6 + "x" + " " * 10**6}) == "${{x"
assert condition({"if": "${{" * 10**6})
assert not may_check_out_a_pull({"run": "git fetch " * 10**5})
jobs = {f"j{n}": {"needs": [f"j{earlier}" for earlier in range(n)]} for n in range(60)}
assert Workflow("", "", {}, None, jobs, "").job_skip_risk("j59") is None
""",
    "interfaces.cli.progress": r"LiveProgress().output(b'\r' * 10**7)",
    "interfaces.web.logs": """
assert 'eyJ' not in JsonLines([]).format(logging.makeLogRecord({'msg': 'eyJ-' * 10**6}))
""",
    "formats.project.dockerfile": r"""
assert Dockerfile("FROM " + "${a:-" * 10**6).images() == []
assert Dockerfile("ARG a=x\n" + "ARG a=$a$a\n" * 28 + "FROM $a").images() == ["x" * 1000]
""",
    "adapters.git.head_paths": "assert site_packages(Path('.'), {}, ['/bin/ ' + '/' * 10**7]) == []",
    "formats.issue.blocks": r"assert not _TAGS.match('@a #' + ' ' * 10**7 + '\nx')",
}


@pytest.mark.parametrize(
    ("ours", "backtracking", "piece", "scan"),
    [
        (globs._expression("*-*-*-*.png"), r"[^/]*-[^/]*-[^/]*-[^/]*\.png", "a-", "match"),
        (globs._expression("**/a/**/a/**/*.png"), r"(.*/)?a/(.*/)?a/(.*/)?[^/]*\.png", "a/", "match"),
        (progress._LINE_END.pattern, r"\r*\n|\r", "\r", "split"),
    ],
    ids=["stars", "double stars", "carriage returns"],
)
def test_twice_the_text_takes_twice_the_steps(ours, backtracking, piece, scan):
    def growth(expression):
        short, long = (steps(re.compile(expression), piece * times, scan) for times in (20, 40))
        return long / short

    assert growth(ours) < 2.2 < 3.5 < growth(backtracking)


def test_a_folder_with_committed_files_is_searched_whatever_its_name(tmp_path):
    own = globs.own_folders(["lib/node_modules/cart/index.js"])
    files = ["lib/node_modules/cart/r.xml", "lib/node_modules/cart/node_modules/r.xml", "node_modules/r.xml"]
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).touch()
    assert find_files(tmp_path, ["**/*.xml"], own) == {"**/*.xml": files[:1]}
    assert [file for file in files if globs.finds(file, ["**/*.xml"], own)] == files[:1]


@pytest.mark.parametrize("module", CASES)
def test_it_ends(module):
    script = f"import closeout.{module} as module\nglobals().update(vars(module))\n{CASES[module]}"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


@pytest.mark.parametrize(
    ("patterns", "found", "listed"),
    [
        (
            ["**/*.png", "**/*.webm", "**/*.zip"],
            ["a.png", "out/deep/b.png"],
            [".", "out", "out/deep", "venv"],
        ),
        (["*.png"], ["a.png"], ["."]),
        (["out/*/*.png"], ["out/deep/b.png"], ["out", "out/deep"]),
        (["node_modules/"], ["node_modules/p/c.png"], ["node_modules", "node_modules/p"]),
        (
            ["**/node_modules/**"],
            ["node_modules/p/c.png"],
            [".", "node_modules", "node_modules/p", "out", "out/deep", "venv"],
        ),
    ],
)
def test_patterns_list_only_the_folders_that_they_need_and_each_once(
    tmp_path, monkeypatch, patterns, found, listed
):
    files = ["a.png", "node_modules/p/c.png", "out/deep/b.png", "venv/site-packages/d.png"]
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    seen, scandir = [], os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "scandir", lambda path: seen.append(os.path.relpath(path, tmp_path)) or scandir(path)
        )
        assert sorted(find_files(tmp_path, patterns)[patterns[0]]) == found
    assert sorted(seen) == listed
    assert [file for file in files if globs.finds(file, patterns)] == found  # As in a container.
