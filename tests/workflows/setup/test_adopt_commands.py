"""Which step `init --adopt` takes for the tests, and whether its item does what the step did."""

import json
import subprocess

import pytest

from tests.workflows.setup.adopting import files, item, steps, workflow
from tests.workflows.setup.support import CI, PINNED, PYTEST, load, package

SCRIPTS = {"ci": "run-s lint check:*", "lint": "eslint .", "check:unit": "mocha test"}
WRAPPERS = {
    "package.json": package("mocha", scripts=SCRIPTS),
    "Makefile": "all:\n\tcc a.c\nci: lint \\\n  unit\nlint:\n\truff check\nunit:\n\t$(MAKE) -C api check\n",
    "api/Makefile": "GO ?= go\ncheck:\n\t-$(GO) test ./...\n",
    "scripts/verify": '#!/bin/sh\nset -e\n${PREFIX}pytest "$@"\n',
}
OTHER_STEPS = (
    "- run: pip install pytest tox\n- run: make\n- run: npm ci && npm run lint\n- run: echo 'pytest'\n"
)


@pytest.mark.parametrize(
    ("step", "runner"),
    [
        ("run: make ci", "go"),
        ("run: npm run ci", "mocha"),
        ("run: scripts/verify -x", "pytest"),
        ("run: just test", "tests"),
        ("{name: Run tests, run: ./x.py all}", "tests"),
        ("{uses: actions-rs/cargo@v1, with: {command: test, args: --all}}", "cargo"),
        ("{run: $TOOL test, env: {TOOL: cargo}}", "cargo"),
        ("run: |\n    if true; then\n      pytest 2>&1 | tee log\n    fi", "pytest"),
    ],
)
def test_the_step_that_runs_tests_is_found(project, closeout, step, runner):
    project(files=files(f"{OTHER_STEPS}- {step}", more=WRAPPERS))
    assert closeout("init", "--adopt", *PINNED).status == 0
    assert [index for index, one in enumerate(steps()) if "closeout" in one.get("uses", "")] == [5]
    assert (item()["id"], closeout("validate").status) == (runner, 0)


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ("pytest -k VALUE x", "a b"),
        ('pytest -k "VALUE" x', "a b"),
        ("pytest -k 'not VALUE' # it's\npytest VALUE", "a b"),
        ('pytest VALUE "$HOME" \\"', "-k 'a or b'"),
        ("VALUE pytest", "MODE=fast"),
        ("pytest VALUE", ""),
        ("false | cat\n[[ -n VALUE ]] && pytest\nfalse\necho unreached", "a"),
    ],
)
def test_the_item_does_what_the_step_did(project, closeout, script, value):
    def ran(argv, **variables):
        env = {"PATH": f"{repo.path}/bin:/usr/bin:/bin", "HOME": "/a home", **variables}
        done = subprocess.run(argv, env=env, capture_output=True, text=True, check=False)
        return done.returncode, [line for line in done.stdout.splitlines() if "closeout" not in line]

    step = json.dumps({"run": script.replace("VALUE", "${{ matrix.v }}")})
    repo = project(
        files=files(f"- {step}", job=f"strategy: {json.dumps({'matrix': {'v': ['other', value]}})}")
    )
    (program := repo.path / "bin" / "pytest").parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$MODE" "$@"\n')
    program.chmod(0o755)
    assert closeout("init", "--adopt", *PINNED).status == 0
    assert steps()[1]["env"] == {"MATRIX_V": "${{ matrix.v }}"}
    argv = item().get("exec") or ["sh", "-c", item()["run"]]
    assert ran(argv, MATRIX_V=value) == ran(["bash", "-ec", script.replace("VALUE", value)])


def test_the_folder_is_taken_from_the_repositorys_root(project, closeout):
    given = workflow(top="defaults: {run: {working-directory: ./code/api}}\n")
    project(files=PYTEST | {"api/a.py": "", CI: given.replace("@v4\n", "@v4\n        with: {path: code}\n")})
    closeout("init", "--adopt", *PINNED)
    assert (item()["cwd"], steps()[1]["with"]["working-directory"]) == ("api", "code")


def test_each_project_gets_its_main_step(project, closeout):
    steps = "- {run: go test ./..., working-directory: api}\n- run: pytest\n- run: pytest -m slow"
    lint = workflow("- run: tox -e py").replace("test:", "typing:").replace("CI", "Types")
    project(files=files(steps, more={".github/workflows/a.yml": lint, "api/go.mod": ""}))
    answer = closeout("init", "--adopt", *PINNED).json
    assert {one["id"] for one in load()["items"] if one["kind"] == "command"} == {"go-api", "pytest"}
    assert (answer["changed"], sum(note.startswith("Left the step") for note in answer["notes"])) == ([CI], 2)


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        ("pip install -e '.[test]' -r requirements.txt", True),
        ("pip install '.[test]'", False),
        ("make deps", False),
    ],
)
def test_tests_are_kept_only_if_they_can_run_in_a_fresh_checkout(project, closeout, before, kept):
    project(files=files(f"- run: {before}\n- run: pytest", more={"Makefile": "deps:\n\tpoetry install\n"}))
    notes = closeout("init", "--adopt", *PINNED).json["notes"]
    assert item()["reports"]["junit"]
    assert any(one["kind"] == "keptTests" for one in load()["items"]) == kept
    assert any("No `keptTests` item" in note for note in notes) == (not kept)
