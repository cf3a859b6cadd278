"""What `init --adopt` writes does not stop a team's ordinary pull requests, or pass for more than it is."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.git import POLICY
from tests.support.story import Story
from tests.workflows.setup.adopting import files, item, steps
from tests.workflows.setup.support import CI, PINNED, RECORD, load, package


def test_a_pull_request_that_starts_no_workflow_is_not_blocked(project, closeout):
    project(files=files(on="{pull_request: {paths-ignore: [docs/**]}}"))
    closeout("init", "--adopt", *PINNED)
    story = Story(Path(POLICY).read_text())
    story.push({"docs/a.md": "1"})
    assert story.state("ci") == "pending"
    story.wait(120)
    assert story.state("ci") == "passed"
    story.check("another App's", "failure")
    assert story.state("ci") == "failed"


def test_a_check_is_awaited_where_one_always_runs(project, closeout):
    project(files=files(job="if: github.event_name != 'schedule'"))
    closeout("init", "--adopt", *PINNED)
    assert "allowNone" not in load()["items"][-1]


def test_a_task_runner_that_ruby_starts_has_its_tasks_protected(project, closeout):
    project(files=files("- {name: Run test, run: ruby -Ilib exe/rake}", more={"Rakefile": ""}))
    closeout("init", "--adopt", *PINNED)
    assert "Rakefile" in load()["protect"]


@pytest.mark.parametrize(
    ("command", "advice"),
    [("make test", "a deleted or weakened test goes unnoticed"), ("cargo test", "cannot be kept")],
)
def test_it_says_why_no_tests_are_kept(project, closeout, command, advice):
    project(files=files(f"- run: {command}"))
    assert advice in str(closeout("init", "--adopt", *PINNED).json["notes"])


@pytest.mark.parametrize(
    ("command", "more", "runner"),
    [
        ("mvn -B", {"pom.xml": "<project><defaultGoal>clean verify</defaultGoal></project>"}, "maven"),
        ("mvn -B site", {"pom.xml": "<project><defaultGoal>verify</defaultGoal></project>"}, None),
        (
            "uv run --python 3.12 poe all",
            {"pyproject.toml": '[tool.poe.tasks]\nall = ["all", {ref = "unit"}]\nunit = "pytest -q"\n'},
            "pytest",
        ),
        ("cargo run -p xtask -- ci", {"xtask/src/main.rs": 'cmd!(sh, "cargo test")'}, "tests"),
        ("cargo xtask ci", {"xtask/src/main.rs": 'cmd!(sh, "cargo fmt")'}, None),
        ("pdm run ci", {"pyproject.toml": '[tool.pdm.scripts]\nci = {cmd = "pytest"}\n'}, "pytest"),
        ("poe ci", {"pyproject.toml": '[tool.poe.tasks]\nci = "ruff check"\nunit = "pytest"\n'}, None),
    ],
)
def test_tests_are_found_behind_a_task_in_the_project_file(project, closeout, command, more, runner):
    project(files=files(f"- run: {command}", more=more))
    status = closeout("init", "--adopt", *PINNED).status
    assert (item()["id"] if status == 0 else None) == runner


@pytest.mark.parametrize(("key", "status"), [("name", 0), ("if", 3)])
def test_an_outcome_is_in_the_way_only_if_it_decides_something(project, closeout, key, status):
    reader = f"- run: echo\n  {key}: ${{{{ steps.tests.outcome == 'success' }}}}"
    job = "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [ubuntu-latest, windows-latest]}}"
    project(files=files(f"- {{id: tests, run: pytest}}\n{reader}", job=job))
    assert closeout("init", "--adopt", *PINNED).status == status


@pytest.mark.parametrize(
    ("install", "env"), [("npm install", {"npm_config_save": "false"}), ("npm ci", None)]
)
def test_an_install_leaves_the_lock_file_as_it_was_committed(project, closeout, install, env):
    more = {"package.json": package("mocha", scripts={"test": "mocha"}), "package-lock.json": "{}"}
    project(files=files(f"- run: {install}\n- run: npm test", more=more))
    closeout("init", "--adopt", *PINNED)
    assert steps()[1].get("env") == env


@pytest.mark.parametrize(("value", "printed"), [("test:unit", "test:unit\n"), ("a && echo b", "")])
def test_a_local_run_does_not_pass_without_the_matrix_value(project, closeout, value, printed):
    step = "- {name: Run tests, run: 'echo ${{ matrix.task }}'}"
    project(files=files(step, job=f"strategy: {{matrix: {{task: ['{value}']}}}}"))
    closeout("init", "--adopt", *PINNED)
    argv = item().get("exec") or ["sh", "-c", item()["run"]]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    assert (done.stdout, done.returncode == 0) == (printed, bool(printed))


GO = {"go.mod": "module shop\n\ngo 1.12\n", "shop_test.go": ""}


def go_files(inputs, job=""):
    return files(f"- uses: actions/setup-go@v6\n  with: {inputs}\n- run: go test ./...", job=job, more=GO)


def test_a_leg_whose_go_cannot_start_the_converter_keeps_the_old_step(project, closeout):
    matrix = "strategy: {matrix: {go: [1.12, 1.16.x, '1.17', ^1.13, stable]}}"
    project(files=go_files("{go-version: '${{ matrix.go }}'}", matrix))
    closeout("init", "--adopt", *PINNED)
    assert (item()["parts"], list(item()["reports"])) == (["1.17", "^1.13", "stable"], ["junit"])
    assert steps()[-1] == {"run": "go test ./...", "if": "matrix.go == '1.12' || matrix.go == '1.16.x'"}


@pytest.mark.parametrize("inputs", ["{go-version: '1.16'}", "{go-version-file: go.mod}"])
def test_with_only_such_a_go_the_command_stays_as_it_is(project, closeout, inputs):
    project(files=go_files(inputs))
    assert "Go 1.17 or newer" in str(closeout("init", "--adopt", *PINNED).json["notes"])
    assert (item()["run"], item().get("reports")) == ("go test ./...", None)


def test_our_own_workflow_installs_a_go_that_can_start_the_converter(project, closeout):
    project(files=GO)
    closeout("init", *PINNED)
    assert {"go-version": "stable"} in [step.get("with") for step in steps(RECORD, "record")]


def test_a_command_that_writes_the_jobs_summary_also_runs_outside_a_job(project, closeout):
    script = 'echo a > $GITHUB_STEP_SUMMARY && echo b >> "${GITHUB_OUTPUT}"'
    project(files=files(f"- name: Test\n  run: {script}"))
    closeout("init", "--adopt", *PINNED)
    assert subprocess.run(item()["exec"], env={"PATH": os.defpath}).returncode == 0
    subprocess.run(item()["exec"], env={"PATH": os.defpath, "GITHUB_STEP_SUMMARY": "s", "GITHUB_OUTPUT": "o"})
    assert (Path("s").read_text(), Path("o").read_text()) == ("a\n", "b\n")


@pytest.mark.parametrize(
    ("step", "writes"),
    [
        ("{uses: actions/upload-artifact@v4, with: {name: coverage-report, path: junit-report.xml}}", []),
        ("run: go install github.com/jstemmer/go-junit-report/v2@latest", []),
        ("uses: davelosert/vitest-coverage-report-action@v2", ["pull-requests"]),
        ("run: gh pr comment 1 --body-file coverage.md", ["pull-requests"]),
        (
            "{uses: actions/github-script@v7, with: {script: github.rest.issues.createComment(a)}}",
            ["pull-requests"],
        ),
    ],
)
def test_a_job_may_write_only_what_its_steps_write(project, closeout, step, writes):
    project(files=files(f"- run: pytest\n- {step}"))
    closeout("init", "--adopt", *PINNED)
    granted = load(CI)["jobs"]["test"]["permissions"]
    assert [name for name, level in granted.items() if level == "write"] == writes


def test_a_step_that_is_only_named_for_tests_has_its_task_protected(project, closeout):
    project(files=files("- {name: Run unit tests, run: composer phpunit}", more={"composer.json": "{}"}))
    closeout("init", "--adopt", *PINNED)
    assert load()["protect"] == [{"path": "composer.json", "keys": ["scripts"]}]


def test_a_refusal_names_the_workflow_that_cannot_be_read(project, closeout):
    project(files=files(more={CI: "on: pull_request\njobs:\n\ttest: {}\n"}))
    assert f"{CI}:3:" in str(closeout("init", "--adopt", *PINNED).json)


def test_the_advice_for_cached_gems_is_a_command(project, closeout):
    ruby = {"Gemfile": "gem 'rspec'\ngem 'rspec_junit_formatter'\n", "spec/a_spec.rb": ""}
    cached = "- {uses: ruby/setup-ruby@v1, with: {bundler-cache: true}}"
    project(files=files(f"{cached}\n- run: bundle exec rspec", more=ruby))
    assert "without the job's `bundle install`" in str(closeout("init", "--adopt", *PINNED).json["notes"])
