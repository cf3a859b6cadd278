"""The files that `init` adds are committed, and pass the team's checks of every file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import tools
from tests.support.git import POLICY
from tests.workflows.setup.adopting import files
from tests.workflows.setup.support import CI, GATE, PINNED, package

SKILL = ".agents/skills/closeout-review/SKILL.md"
LICENCE = "Copyright 2026 Acme\n\n    Licensed under the Apache License"
IGNORED = ".acpdash/\n.github/workflows/closeout-*.yml\n"


@pytest.mark.parametrize(
    ("more", "path", "after"),
    [
        (
            {"tox.ini": "[testenv:m]\ncommands = check-manifest\n", "MANIFEST.in": "include a\r\ninclude b"},
            "MANIFEST.in",
            "include a\r\ninclude b\r\nprune .acpdash\r\n",
        ),
        ({"MANIFEST.in": "include a\n"}, "MANIFEST.in", "include a\n"),
        ({"package.json": package(scripts={"lint": "prettier --check ."})}, ".prettierignore", IGNORED),
        (
            {"Makefile": "lint:\n\tprettier -c '**/*.{js,yml}'\n", ".prettierignore": ".acpdash/\n"},
            ".prettierignore",
            IGNORED,
        ),
        (
            {"Makefile": "lint:\n\tprettier -c ./src '**/*.js'\n", ".prettierignore": "a"},
            ".prettierignore",
            "a",
        ),
    ],
)
def test_checks_of_every_file_pass_over_ours(project, closeout, more, path, after):
    project(files=files(more=more))
    changed = closeout("init", "--adopt", *PINNED).json["changed"]
    assert Path(path).read_bytes().decode() == after
    assert (path in changed) == (after != more.get(path))


def test_check_manifest_is_told_of_the_skill_and_of_new_lists(project, closeout):
    project(files=files("- run: check-manifest && prettier -c .\n- run: pytest"))
    closeout("init", "--adopt", "--review", "codex", *PINNED)
    assert Path("MANIFEST.in").read_text().splitlines() == [
        *("prune .acpdash", "prune .agents/skills/closeout-review"),
        *("exclude .prettierignore", "exclude MANIFEST.in"),
    ]


@pytest.mark.parametrize(
    "ignored", [".acpdash\n.agents/", ".*\n!.github\n!.gitignore\n", "*.yaml\n.agents\n"]
)
def test_git_adds_our_files_and_no_others(project, closeout, ignored):
    repo = project(files=files(more={".gitignore": ignored}))
    Path(".agents/skills").mkdir(parents=True)
    Path(".agents/skills/private").touch()
    answer = closeout("init", "--adopt", "--review", "codex", *PINNED).json
    repo.git("add", "--all")
    added = repo.git("diff", "--cached", "--name-only").split()
    assert {POLICY, SKILL} <= set(added) == {*answer["written"], *answer["changed"]}
    assert "--force" not in str(answer["notes"])


def test_plain_init_names_a_new_file_that_git_ignores(project, closeout):
    project(files=files(more={".gitignore": ".acpdash\n"}))
    assert f"`git add --force {POLICY}`" in str(closeout("init", *PINNED).json["notes"])


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("ci/a.yml", "# Copyright 2026 Acme\n#\n#     Licensed under the Apache License\n"),
        ("a.go", "// Copyright 2026 Acme\r\n//\r\n//     Licensed under the Apache License\r\n"),
        ("A.java", "/*\n * Copyright 2026 Acme\n *\n *     Licensed under the Apache License\n */\n"),
    ],
)
def test_a_licence_check_finds_the_projects_header(project, closeout, path, header):
    project(files=files("- run: addlicense -check .\n- run: pytest", more={path: f"{header}\nrest\n"}))
    written = closeout("init", "--review", "codex", *PINNED).json["written"]
    expected = "# Copyright 2026 Acme\n#\n#     Licensed under the Apache License\n\n"
    assert [one for one in written if not Path(one).read_text().startswith(expected)] == [SKILL]
    assert f"evidence.\n---\n\n<!--\n{LICENCE}\n-->\n" in Path(SKILL).read_text()
    assert closeout("upgrade", *PINNED).json["changed"] == []


def test_without_a_licence_check_no_header_is_copied(project, closeout):
    project(files=files(more={"a.yml": "# Copyright 2026 Acme\n"}))
    closeout("init", "--adopt", *PINNED)
    assert "Acme" not in Path(POLICY).read_text()


def test_yamllint_passes_over_our_files_and_our_long_lines(project, closeout):
    project(files=files(job="if: needs.test.outputs.go", more={".yamllint": ""}))
    closeout("init", "--adopt", *PINNED)
    assert {Path(path).read_text().partition("\n")[0] for path in (POLICY, GATE)} == {
        "# yamllint disable-file"
    }
    lines = Path(CI).read_text().splitlines()
    above_long = [lines[number - 1] for number, line in enumerate(lines) if len(line) > 80]
    assert above_long == ["    # yamllint disable-line rule:line-length"]


def test_zizmors_strictest_persona_finds_nothing_new(project, closeout, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")

    def audits():
        argv = [tools.program("zizmor"), "--offline", "--persona=auditor", "--format=json", ".github"]
        found = json.loads(subprocess.run(argv, capture_output=True).stdout)
        return {one["ident"] for one in found if not one["ignored"]}

    concurrency = "concurrency: {group: ci, cancel-in-progress: true}\n"
    project(files=files("- run: zizmor .\n- run: pytest", top=concurrency))
    before = audits()
    closeout("init", "--adopt", *PINNED)
    assert audits() - before == set()


def test_a_check_that_cannot_be_told_of_our_files_is_named(project, closeout):
    project(files=files("- run: check-sdist\n- run: pytest"))
    assert "`check-sdist` may reject" in str(closeout("init", "--adopt", *PINNED).json["notes"])
