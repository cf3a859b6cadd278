"""RSpec, Minitest and Cucumber. A Gemfile holds only dependencies, so it is not protected."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, InstallStep, Suite, WorkflowStep

MANIFESTS: Sequence[str] = ("Gemfile",)
LOOKED_FOR: Sequence[str] = (
    "rspec: Gemfile, with spec/*_spec.rb",
    "minitest: Gemfile, with a Rakefile and test/*_test.rb, test_*.rb or spec_*.rb",
    "cucumber: Gemfile, with features/*.rb",
)
_SETUP_RUBY = "ruby/setup-ruby@95ef2b042f9d7a56d8268cba8559e2842e2ad01b # v1.321.0"
_TASKS = ("rakefile", "Rakefile.rb", "rakelib/*.rake", "tasks/*.rake", "lib/tasks/*test*.rake")
_MINITEST_FILES = ("test/*_test.rb", "test/*test_*.rb", "test/*spec_*.rb")


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    if not folder.has("Gemfile"):
        return
    bundle = ["bundle", "exec"]
    guesses = {
        "rspec": folder.find("spec/*_spec.rb") and Call(bundle, "rspec", []),
        "minitest": folder.find(*_MINITEST_FILES)
        and folder.has("Rakefile")
        and Call(bundle, "rails" if folder.has("bin/rails") else "rake", ["test"]),
        "cucumber": folder.find("features/*.rb") and Call(bundle, "cucumber", []),
    }
    version = {} if folder.first(".ruby-version", ".tool-versions") else {"ruby-version": "ruby"}
    tool = WorkflowStep(
        _SETUP_RUBY, version | ({} if folder.path == "." else {"working-directory": folder.path})
    )
    for runner, guess in guesses.items():
        found = (recognise(folder, call) for call in [*ci, guess]) if isinstance(guess, Call) else ()
        if suite := next((one for one in found if one and one.runner == runner), None):
            yield replace(
                suite, tools=[tool], setup=[InstallStep("install-ruby", folder.path, "bundle install")]
            )


def recognise(folder: Folder, call: Call) -> Suite | None:
    runner = _runner(folder, call)
    if runner is None or call.has("--dry-run", "-T", "--init"):
        return None
    suite = {"rspec": _rspec, "minitest": _minitest, "cucumber": _cucumber}[runner](folder, call)
    beside = folder.find(".simplecov")
    if call.program in ("rake", "rails"):
        beside += ["Rakefile", *(name for name in _TASKS if folder.find(name))]
    unlocked = [] if folder.has("Gemfile.lock") else ["Gemfile.lock"]
    return replace(
        suite,
        protect=[*suite.protect, *map(folder.at, beside)],
        ignore=[*map(folder.at, ("coverage/", "vendor/bundle/", ".bundle/", *unlocked))],
    )


def _runner(folder: Folder, call: Call) -> str | None:
    if call.program in ("rspec", "cucumber"):
        return call.program
    if call.program == "ruby":
        return "minitest" if re.search(r"-I ?\S*test\b", " ".join(call.arguments)) else None
    if call.program not in ("rake", "rails"):
        return None
    tasks = [word for word in call.operands if "=" not in word]
    if call.program == "rake" and tasks in ([], ["default"]):
        default = folder.mentions(r"task[ (]+[:'\"]?default\b(.*)", "Rakefile")
        tasks = re.findall(r"\w+", default[1]) if default else []
    if {"spec", "test", "test:all"}.isdisjoint(tasks):
        return "cucumber" if {"cucumber", "features"}.intersection(tasks) else None
    has_specs = folder.find("spec/*_spec.rb") and _has_gem(folder, "rspec")
    return "rspec" if has_specs and ("spec" in tasks or not folder.find(*_MINITEST_FILES)) else "minitest"


def _has_gem(folder: Folder, name: str) -> bool:
    return bool(folder.mentions(rf"(?m)^[^#\n]*\b{name}\b", "Gemfile", "Gemfile.lock", "*.gemspec"))


def _rspec(folder: Folder, call: Call) -> Suite:
    suite = folder.suite("rspec", call.text, tests=["spec/"], protect=[".rspec", "spec/*helper.rb"])
    written = r"RspecJunitFormatter\s+(?:--out|-o)[\s=]+(\S+)"
    if own := re.search(written, " ".join(call.arguments)) or folder.mentions(written, ".rspec"):
        return suite.reporting(call.text, junit=folder.output(own[1]))
    if not _has_gem(folder, "rspec_junit_formatter") or "SPEC_OPTS" in call.text:
        return replace(suite, advice=_needs("rspec_junit_formatter"))
    shown = "" if call.has("--format", "-f") else "--format progress "
    options = f"{shown}--format RspecJunitFormatter --out closeout-rspec.xml"
    run = call.adding(options) if call.program == "rspec" else call.adding(variables=f"SPEC_OPTS='{options}'")
    return suite.reporting(run, junit=folder.at("closeout-rspec.xml"))


def _minitest(folder: Folder, call: Call) -> Suite:
    suite = folder.suite("minitest", call.text, tests=["test/", "spec/"], protect=["test/*helper.rb"])
    if not folder.mentions(
        r"(?m)^Minitest::Reporters\.use!(?!.* (if|unless) )", "test/*helper.rb", "spec/*helper.rb"
    ):
        return replace(suite, advice=_needs("minitest-reporters"))
    if folder.mentions(r"(?m)^ +minitest-reporters \((0|1\.[0-2])\.\d", "Gemfile.lock"):
        return replace(suite, advice=_needs("minitest-reporters 1.3 or newer"))  # It reads the variable.
    run = call.adding(variables="MINITEST_REPORTER=JUnitReporter")
    return suite.reporting(run, junit=folder.at("test/reports/TEST-*.xml"))


def _cucumber(folder: Folder, call: Call) -> Suite:
    settings = ["**/cucumber.yml", "**/cucumber.yaml", "features/support/env.rb"]
    suite = folder.suite("cucumber", call.text, tests=["features/"], protect=settings)
    suite = replace(suite, profile="integration")
    if call.program != "cucumber":
        return replace(
            suite, advice="For a report, start cucumber itself, with `--format message --out FILE`."
        )
    shown = (
        ""
        if call.has("--format", "-f") or folder.mentions(r"--format|-f ", "*cucumber.y*ml")
        else "--format pretty "
    )
    if folder.mentions(r"(?m)^ +cucumber \([0-3]\.", "Gemfile.lock"):  # Messages came with version 4.
        run = call.adding(f"{shown}--format junit --out closeout-cucumber")
        return suite.reporting(run, junit=folder.at("closeout-cucumber/*.xml"))
    run = call.adding(f"{shown}--format message --out closeout-cucumber.ndjson")
    return suite.reporting(run, cucumber=folder.at("closeout-cucumber.ndjson"))


def _needs(gem: str) -> str:
    return f"For failing names and kept tests, use the gem {gem}, and list its file in `reports.junit`."
