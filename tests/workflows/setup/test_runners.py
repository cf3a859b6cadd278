"""Each runner and package manager: what is written for it is valid, and its command works."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import tools
from tests.support.git import POLICY
from tests.workflows.setup.support import CUCUMBER, PINNED, PYTEST, RECORD, commands, load, package

BUILT = "[build-system]\n[project]\nname = 'shop'\n"
EXTRA = "[project.optional-dependencies]\ndocs = ['sphinx']\ndev = ['pytest']\ntest = ['Pytest_Cov>=1']\n"
GROUP = "[dependency-groups]\ntest = ['pytest', {include-group = 'x'}]\n"
VITEST = package("vitest")


@pytest.mark.parametrize(
    ("files", "install", "run"),
    [
        (PYTEST, "pip install -r requirements.txt", ".closeout-venv/bin/activate && python -m pytest"),
        ({"tests/test_a.py": ""}, "pip install pytest", "pytest"),
        (
            {"requirements.txt": "", "requirements/dev.txt": "pytest"},
            ".txt -r requirements/dev.txt",
            "pytest",
        ),
        ({"pyproject.toml": BUILT + EXTRA}, "pip install -e '.[test]'", "pytest"),
        ({"pyproject.toml": BUILT + GROUP}, "pip install --group test -e .", "pytest"),
        (
            {"pyproject.toml": "[project]\ndependencies = ['a>1']\n" + EXTRA},
            "'a>1' 'Pytest_Cov>=1'",
            "pytest",
        ),
        ({"pyproject.toml": GROUP, "uv.lock": ""}, "uv sync --locked --group test", "uv run --no-sync"),
        ({"pyproject.toml": "", "uv.lock": "", "conftest.py": ""}, "&& uv pip install pytest", "uv run"),
        ({"pyproject.toml": "[tool.poetry.group.qa.dependencies]\npytest = '*'"}, "--with qa", "poetry run"),
        (
            {"Pipfile": "[dev-packages]\nbehave = '*'", "Pipfile.lock": ""},
            "pipenv sync --dev",
            "behave --junit",
        ),
        ({"requirements.txt": "behave\ncloseout-bot @ x"}, "requirements.txt", "-f closeout.behave:Messages"),
        ({"package.json": VITEST}, "npm install --no-package-lock", "npx --no-install vitest --run"),
        ({"pyproject.toml": "[tool.uv]\ndev-dependencies = ['pytest']"}, "uv sync", "uv run"),
        ({"pyproject.toml": "[project]\n" + EXTRA, "src/a.py": ""}, "-e '.[test]'", "pytest"),
        ({"package.json": VITEST, "package-lock.json": ""}, "npm ci", "npx"),
        (
            {"package.json": VITEST, "pnpm-lock.yaml": ""},
            "pnpm install --frozen-lockfile",
            "pnpm exec vitest",
        ),
        ({"package.json": VITEST, "yarn.lock": ""}, "yarn install --frozen-lockfile", "yarn run vitest"),
        (
            {"package.json": VITEST, "yarn.lock": "", ".yarnrc.yml": ""},
            "yarn install --immutable",
            "yarn run",
        ),
        ({"package.json": VITEST, "bun.lock": ""}, "bun install --frozen-lockfile", "bun run vitest"),
        (
            {"package.json": package("mocha", scripts={"test": "tsc && mocha out"})},
            "lock",
            "npm run test -- ",
        ),
        ({"package.json": package("mocha", scripts={"test": "mocha && tsc"})}, "lock", "no-install mocha"),
        ({"package.json": package("mocha", scripts={"dev": "mocha --watch"})}, "lock", "no-install mocha"),
    ],
)
def test_it_uses_what_the_project_has(project, closeout, files, install, run):
    project(files=files)
    assert closeout("init", *PINNED).status == 0
    assert closeout("validate").json["valid"]
    [step], [command] = load()["setup"], commands().values()
    assert step["run"].endswith(install)
    assert run in command["run"]
    assert command["reports"]


def test_a_report_brings_kept_tests_and_a_manifest_is_protected_by_its_keys(project, closeout):
    project(files=PYTEST)
    closeout("init", *PINNED)
    tests = ["tests/", "**/test_*.py"]
    assert {"id": "kept-pytest", "kind": "keptTests", "command": "pytest", "tests": tests} in load()["items"]
    assert {"path": "setup.cfg", "keys": ["tool:pytest"]} in load()["protect"]


def test_jest_gets_no_reporter_that_it_lacks(project, closeout):
    project(files={"package.json": package("jest", scripts={"test": "jest"})})
    assert "add jest-junit" in closeout("init", *PINNED).json["notes"][0]
    assert commands() == {"jest": {"id": "jest", "kind": "command", "run": "npm run test"}}


@pytest.mark.parametrize(
    ("runner", "scripts", "used"),
    [
        ("jest", {"test": "jest --coverage && codecov", "clean": "jest --clearCache"}, None),
        ("jest", {"test": "standard --env jest"}, None),
        ("jest", {"lint": "standard --env jest", "test:unit": "jest"}, "test:unit"),
        ("jest", {"test": "cross-env TZ=UTC jest", "test:a": "jest a"}, "test"),
        ("jest", {"smoke": "jest smoke"}, None),
        ("vitest", {"test:unit": "vitest run unit", "test:api": "vitest run api"}, None),
        ("@playwright/test", {"test:ls": "playwright test --list"}, None),
    ],
)
def test_a_script_is_used_only_if_it_runs_all_the_tests(project, closeout, runner, scripts, used):
    project(files={"package.json": package(runner, "jest-junit", scripts=scripts)})
    notes = closeout("init", *PINNED).json["notes"]
    [command] = commands().values()
    assert (f"npm run {used} --" if used else "npx --no-install") in command["run"]
    assert any("No script" in note for note in notes) == (used is None)


def test_settings_are_protected_before_they_exist(project, closeout):
    project(files=PYTEST | {"package.json": VITEST})
    closeout("init", *PINNED, "--run", "make -f ci.make test")
    assert closeout("validate").json["valid"]
    assert {entry if isinstance(entry, str) else entry["path"] for entry in load()["protect"]} >= {
        *("pyproject.toml", "setup.cfg", "tox.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        *("pytest.py", ".npmrc", "**/Makefile", "**/GNUmakefile", "**/ci.make"),
    }


EVERYTHING = {
    "api/pyproject.toml": GROUP,
    "api/uv.lock": "",
    "jobs/requirements.txt": "behave\n",
    "package.json": package(packageManager="pnpm@10.1.0"),
    "pnpm-lock.yaml": "",
    ".nvmrc": "22\n",
    "apps/my web/package.json": package("jest", "@playwright/test"),
    "apps/my-web/package.json": package("jest"),
    "old/package.json": package("mocha", packageManager="yarn@4.1.0"),
    "old/yarn.lock": "",
    "new/package.json": VITEST,
    "new/bun.lock": "",
    "cli/go.mod": "",
    "cli/a/a_test.go": "",
    "Cargo.toml": "",
    "crates/a/Cargo.toml": "",
    "examples/a/package.json": VITEST,
}


@pytest.mark.parametrize("words", [[], ["--server", "https://closeout.example.invalid"]])
def test_a_monorepo_validates_and_its_workflows_pass_the_linters(project, closeout, monkeypatch, words):
    project(files=EVERYTHING)
    closeout("init", *PINNED, *words)
    assert closeout("validate").json["errors"] == []
    assert {id: item.get("cwd") for id, item in commands().items()} == {
        "pytest-api": "api",
        "behave-jobs": "jobs",
        "jest-apps-my-web": "apps/my web",
        "playwright-apps-my-web": "apps/my web",
        "jest-apps-my-web-2": "apps/my-web",
        "vitest-new": "new",
        "mocha-old": "old",
        "go-cli": "cli",
        "cargo": None,
    }
    assert commands()["pytest-api"]["reports"] == {"junit": ["api/closeout-pytest.xml"]}
    assert [step["run"] for step in load()["setup"]].count("pnpm install --frozen-lockfile") == 1
    actions = [
        step["uses"].split("@")[0] for step in load(RECORD)["jobs"]["record"]["steps"] if "uses" in step
    ]
    assert len(actions) == len(set(actions)) == 8

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for linter in (
        [tools.program("actionlint")],
        [tools.program("zizmor"), "--offline", "--strict-collection"],
    ):
        done = subprocess.run([*linter, *Path(".github/workflows").iterdir()], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


BEHAVE = {
    "features/cart.feature": CUCUMBER["features/cart.feature"],
    "features/steps/cart.py": "from behave import then\nthen('the total is 5')(lambda context: None)\n",
}
SCRIPT = "test('adds', () => { expect(2 + 3).toBe(5) })\n"
PLAYWRIGHT = "const { test, expect } = require('@playwright/test')\n" + SCRIPT
LIVE = {
    "pytest": PYTEST,
    "behave": BEHAVE,
    "behave with the formatter": BEHAVE | {"requirements.txt": "closeout-bot\n"},
    "vitest": {"package.json": package("vitest", scripts={"test": "vitest --globals"}), "a.test.js": SCRIPT},
    "jest": {"package.json": package("jest", "jest-junit"), "a.test.js": SCRIPT},
    "playwright": {"package.json": package("@playwright/test"), "a.test.js": PLAYWRIGHT},
    "cucumber-js": CUCUMBER,
}


@pytest.mark.slow
@pytest.mark.parametrize("files", LIVE.values(), ids=LIVE)
def test_the_command_passes_with_its_report_and_leaves_no_dirt(project, closeout, monkeypatch, files):
    """The tests' own packages stand in for what setup installs."""
    repo = project(files={f"app/{name}": text for name, text in ({"setup.cfg": ""} | files).items()})
    closeout("init", *PINNED)
    repo.commit({POLICY: repr(load() | {"setup": []}), ".gitignore": "node_modules\n.github\n"})
    if "package.json" not in files:
        repo.write({"app/.closeout-venv/bin/activate": f"PATH={Path(sys.executable).parent}:$PATH\n"})
    else:
        Path("app/node_modules").mkdir()
        for installed in tools.npm_package("vitest").parent.iterdir():
            if installed.name == ".bin" or not installed.name.startswith("."):
                Path("app/node_modules", installed.name).symlink_to(installed)
    monkeypatch.setenv("npm_config_update_notifier", "false")
    answer = closeout("run", "--base", "work")
    assert answer.status == 0, answer.err
    assert "1 passed" in answer.json["runs"][0]["summary"]
