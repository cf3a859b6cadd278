"""`dotnet test`."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, Keys, Suite, WorkflowStep

_SOLUTIONS = ("*.sln", "*.slnx")
_PROJECTS = ("*.csproj", "*.fsproj", "*.vbproj")
MANIFESTS: Sequence[str] = (*_SOLUTIONS, *_PROJECTS)
LOOKED_FOR: Sequence[str] = ("dotnet: a solution or project file, with a test project",)
_SETUP_DOTNET = "actions/setup-dotnet@9a946fdbd5fb07b82b2f5a4466058b876ab72bb2 # v5.3.0"
_IS_A_TEST = r"""(?i)(Include|Sdk)="(Microsoft\.NET\.Test\.Sdk|xunit|nunit|MSTest)|<IsTestProject>true"""
_HAS_LOGGER = r'(?i)PackageReference\s+Include="JunitXml\.TestLogger"'
_KEYS = (
    "**.IsTestProject",
    "**.VSTestTestCaseFilter",
    "**.RunSettingsFilePath",
    "**.Compile.Remove",
    "**.EnableDefaultCompileItems",
)
# Not the project file, whose old versions of packages may not fit the head's code.
_TEST_FILES = ("*.cs", "*.fs", "*.vb", "*.feature", "*.verified.*", "*.approved.*")


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    own = [name for patterns in (_SOLUTIONS, _PROJECTS) for name in folder.find(*patterns) if "/" not in name]
    if not own or not _test_projects(folder):
        return
    # CI builds in a step of its own, and may name one project of several.
    calls = [
        replace(call, after=[word for word in call.after if word not in ("--no-build", "--no-restore")])
        for call in ci
        if not any(word.endswith("proj") for word in call.arguments)
    ]
    guess = Call([], "dotnet", ["test", shlex.quote(own[0])])
    suite = next(filter(None, (recognise(folder, call) for call in [*calls, guess])))
    pinned = {"global-json-file": folder.at("global.json")}
    yield replace(suite, tools=[WorkflowStep(_SETUP_DOTNET, pinned)] if folder.has("global.json") else [])


def recognise(folder: Folder, call: Call) -> Suite | None:
    if call.program != "dotnet" or call.arguments[:1] != ["test"] or call.has("--list-tests", "-t"):
        return None
    projects = _test_projects(folder)
    places = [place for name in projects if (place := posixpath.dirname(name))]
    tests = [f"{place}/**/{files}" for place in places for files in _TEST_FILES]
    builds = [*projects, "**/Directory.Build.props", "**/Directory.Build.targets"]
    suite = folder.suite(
        "dotnet",
        call.text,
        tests=tests,
        protect=["**/*.runsettings", "**/xunit.runner.json", "**/testconfig.json"],
    )
    suite = replace(
        suite,
        protect=[*suite.protect, *(Keys(folder.at(name), _KEYS) for name in builds)],
        ignore=[folder.at(f"**/{name}/") for name in ("bin", "obj", "TestResults")],
    )
    in_each = projects and all(folder.mentions(_HAS_LOGGER, name) for name in projects)
    if not (in_each or folder.mentions(_HAS_LOGGER, "*Directory.Build.*")):
        advice = "For kept tests, add JunitXml.TestLogger, and list its files in `reports.junit`."
        return replace(suite, advice=advice)
    if re.search(r"(?i)(--logger|-l)[ :=]junit", " ".join(call.arguments)):
        own = re.search(r"(?i)junit;\S*?LogFile\w+=(?:[^;\s]*/)?([^;\s]+)", " ".join(call.arguments))
        return suite.reporting(call.text, junit=folder.output(f"**/{own[1] if own else 'TestResults.xml'}"))
    run = call.adding("--logger 'junit;LogFilePath=TestResults/closeout-{assembly}-{framework}.xml'")
    return suite.reporting(run, junit=folder.at("**/TestResults/closeout-*.xml"))


def _test_projects(folder: Folder) -> list[str]:
    """The name counts too, since shared build files often hold the references."""
    named = folder.find("*Tests.??proj", "*Test.??proj", "*Specs.??proj")
    return [name for name in folder.find(*_PROJECTS) if name in named or folder.mentions(_IS_A_TEST, name)]
