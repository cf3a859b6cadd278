"""Which commands run tests, what makes each write a report, and what plain `init` takes from CI."""

import pytest

from closeout.core.model import globs
from closeout.formats.project.settings_file import values_of
from closeout.workflows.setup.init.commands import suite_of
from closeout.workflows.setup.init.project import Folder
from closeout.workflows.setup.init.runners import find_suites
from tests.workflows.setup.support import CI, package

SCRIPTS = {
    "test": "npm run lint && npm run unit",
    "unit": "c8 mocha -r x",
    "lint": "eslint",
    "own": "node --test a",
}
FILES = {
    "package.json": package("mocha", "vitest", version="1.0", scripts=SCRIPTS),
    "pyproject.toml": "[project]\nversion = '1.0'\n[tool.pytest.ini_options]\naddopts = '-q'\n",
    "tox.ini": "[testenv]\ndeps = pytest==1.0\ncommands = pytest {posargs}\n",
    "noxfile.py": "def tests(session):\n    session.run('pytest')\n",
    "Cargo.toml": "[package]\nversion = '1.0'\n[lib]\ndoctest = true\n",
    ".config/nextest.toml": "[profile.ci.junit]\npath = 'junit.xml'\n",
    "pom.xml": "<project><version>1.0</version><skipTests>false</skipTests></project>",
    "Gemfile": "gem 'rspec'\ngem 'rspec_junit_formatter', '1.0'\n",
    "Rakefile": "task default: %i[rubocop spec]\n",
    "spec/a_spec.rb": "",
    "test/a_test.rb": "",
    "test/test_helper.rb": "Minitest::Reporters.use!\n",
    "A.Tests/A.Tests.csproj": '<P><PackageReference Include="JunitXml.TestLogger" Version="1.0"/></P>',
}


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return Folder(tmp_path, frozenset(files))

    return make


@pytest.mark.parametrize(
    ("command", "runner", "run", "report"),
    [
        ("uv run --with pytest -p 3.9 pytest 'a b'", "pytest", "'a b' --junitxml=", "closeout-pytest.xml"),
        ("coverage run -p -m pytest --junitxml=out/$OS.xml", "pytest", "$OS.xml", "out/*.xml"),
        ("python3.12 -X dev -m pytest --junitxml ../up.xml", "pytest", "up.xml", None),
        ("python -m unittest discover", "unittest", "-m unittest discover", None),
        (
            "uv run --locked tox run -e $ENV",
            "tox",
            "testenv.pass_env+=PYTEST_ADDOPTS uv",
            "closeout-tox/*.xml",
        ),
        ("pipx run nox -s tests", "nox", "NOX_CURRENT_SESSION", "closeout-nox/*.xml"),
        ("npm test", "mocha", "npm test -- -- --reporter xunit", "closeout-mocha.xml"),
        ("npm run unit -- --bail", "mocha", "unit -- --bail --reporter xunit", "closeout-mocha.xml"),
        ("pnpm exec vitest run", "vitest", "vitest run --run", "closeout-vitest.xml"),
        ("yarn own", "node", 'destination=closeout-node.xml" yarn own', "closeout-node.xml"),
        ("node --test --test-reporter=tap", "node", "=tap", None),
        ("bun test", "bun", "--reporter-outfile=", "closeout-bun.xml"),
        ("pnpm -r test", "tests", "pnpm -r test", None),
        ("CGO_ENABLED=1 go test -race ./...", "go", "- CGO_ENABLED=1 go test -v -race", "closeout-go.xml"),
        ("go tool gotestsum -- ./...", "go", "gotestsum --junitfile closeout-go.xml --", "closeout-go.xml"),
        ("cargo +nightly test --all-features", "cargo", "--all-features", None),
        ("cargo nextest run -P ci", "cargo", "-P ci", "target/nextest/ci/junit.xml"),
        ("./mvnw -B verify -DskipTests=false", "maven", "verify", "**/target/*-reports/TEST-*.xml"),
        (
            "./gradlew build -x lint",
            "gradle",
            "gradlew cleanTest build",
            "**/build/test-results/**/TEST-*.xml",
        ),
        ("bundle exec rspec", "rspec", "--format RspecJunitFormatter", "closeout-rspec.xml"),
        ("bundle exec rake", "rspec", "SPEC_OPTS=", "closeout-rspec.xml"),
        ("bundle exec rake test", "minitest", "MINITEST_REPORTER=", "test/reports/TEST-*.xml"),
        ("bundle exec cucumber", "cucumber", "--format message", "closeout-cucumber.ndjson"),
        ("dotnet test -- A.B=1", "dotnet", ".xml' -- A.B=1", "**/TestResults/closeout-*.xml"),
    ],
)
def test_a_runner_is_recognised(folder, command, runner, run, report):
    suite = suite_of(folder(FILES), command)
    assert (suite.runner, next(iter(suite.reports.values()), None)) == (runner, report)
    assert run in suite.run
    assert report or suite.run == command


def test_other_commands_run_no_tests(folder):
    project = folder(FILES)
    commands = [
        *("pip install pytest", "uv pip install tox", "uv tool install tox", "python -m pip install nox"),
        *("pytest --version", "pytest --collect-only", "tox -e lint,docs", "tox --notest", "nox -s typing"),
        *(
            "npm ci",
            "npm run lint",
            "yarn add mocha",
            "npx playwright install",
            "npx vitest --watch",
            "echo jest",
        ),
        *("go vet ./...", "go test -c", "cargo test --no-run", "cargo clippy --tests", "dotnet build"),
        *(
            "mvn install -DskipTests",
            "./gradlew build -x test",
            "./gradlew assemble",
            "bundle exec rake rubocop",
        ),
    ]
    assert [command for command in commands if suite_of(project, command)] == []


def test_tox_has_no_report_if_a_leg_of_the_matrix_only_lints(folder):
    ci = "on: push\njobs: {a: {strategy: {matrix: {env: [py, lint]}}, steps: [{run: tox}]}}"
    assert suite_of(folder(FILES | {CI: ci}), "tox").reports == {}


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        ("npm test", "package.json", "-r x", "-g x"),
        ("pytest", "pyproject.toml", "-q", "-k none"),
        ("tox", "tox.ini", "{posargs}", "-k none"),
        ("cargo test", "Cargo.toml", "true", "false"),
        ("mvn test", "pom.xml", "false", "true"),
        ("dotnet test", "A.Tests/A.Tests.csproj", "</P>", '<Compile Remove="*"/></P>'),
    ],
)
def test_a_setting_is_protected_and_a_version_is_not(folder, command, path, old, new):
    protect = suite_of(folder(FILES), command).protect
    assert not globs.matches(path, [one for one in protect if isinstance(one, str)])
    keyed = [one for one in protect if not isinstance(one, str) and globs.matches(path, [one.path])]
    texts = FILES[path], FILES[path].replace("1.0", "2.0"), FILES[path].replace(old, new)
    before, bumped, filtered = ([values_of(one.keys, path, text.encode()) for one in keyed] for text in texts)
    assert before == bumped != filtered


@pytest.mark.parametrize(
    ("files", "script", "run", "tests"),
    [
        ({"tests/test_a.py": ""}, "pytest -m fast", "-m pytest -m fast --junitxml", "tests/"),
        ({"tests/test_a.py": ""}, "python -m unittest", "python -m xmlrunner", "tests/"),
        (
            {"tests/test_a.py": "", "tox.ini": FILES["tox.ini"]},
            "tox -e ${{ a || 'b' }}",
            "tox -e py",
            "tests/",
        ),
        ({"go.mod": "", "a_test.go": ""}, "go test -race ./... | tee a", "-race ./...", "**/*_test.go"),
        ({"pom.xml": "", "src/test/A.java": ""}, "mvn compile\nmvn -B test", "mvn -B test", "**/src/test/"),
        (
            {"package.json": package(scripts={"ci": "node --test"}), "a.test.js": ""},
            "npm run ci",
            "npm run ci",
            "**/*.test.*",
        ),
    ],
)
def test_the_command_that_ci_runs_is_preferred_to_a_guess(folder, files, script, run, tests):
    ci = repr({"on": "pull_request", "jobs": {"a": {"steps": [{"run": script}]}}}).replace("\\n", "; ")
    [suite] = find_suites(folder(files | {CI: ci}))
    assert (run in suite.run, tests in suite.tests, bool(suite.reports)) == (True, True, True)


@pytest.mark.parametrize(("version", "reports"), [("1.0.19", False), ("1.2.0", False), ("1.10.0", True)])
def test_minitest_reporters_must_be_new_enough_to_obey_its_variable(folder, version, reports):
    lock = {"Gemfile.lock": f"GEM\n  specs:\n    minitest-reporters ({version})\n"}
    assert bool(suite_of(folder(FILES | lock), "bundle exec rake test").reports) == reports
