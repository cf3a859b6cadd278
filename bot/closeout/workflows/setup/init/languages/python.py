"""pytest, unittest and behave, alone or under tox or nox."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.formats.project.loose import table
from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.languages import tox
from closeout.workflows.setup.init.languages.python_install import declared, environment
from closeout.workflows.setup.init.project import Folder, InstallStep, Keys, Suite

MANIFESTS: Sequence[str] = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "Pipfile",
    "pytest.ini",
)
LOOKED_FOR: Sequence[str] = (
    "pytest: in pyproject.toml, a requirements file or Pipfile; or settings, conftest.py, tests/test_*.py",
    "behave: in the same lists of dependencies; or features/steps/*.py",
    "unittest, tox, nox: a workflow that runs it",
)
# Protected even if absent, since a pull request could add one that deselects a test.
_PYTEST_FILES = (
    *("**/conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pytest.py", "pytest/__init__.py"),  # `python -m pytest` would start these.
)
_PYTEST_KEYS = {
    "pyproject.toml": ("tool.pytest", "project.entry-points.pytest11"),
    "setup.cfg": ("tool:pytest",),
    "tox.ini": ("pytest",),
}
_NO_PINS = ("!**.minversion", "!**.required_plugins")
# They can fail a run on its coverage.
_COVERAGE_KEYS = {
    "pyproject.toml": ("tool.coverage",),
    **dict.fromkeys(("setup.cfg", "tox.ini"), ("coverage:run", "coverage:report")),
}
_TEST_FILES = ("**/test_*.py", "**/*_test.py", "**/tests.py", "**/conftest.py")
_XML_RUNNER = "unittest-xml-reporting"
_PLUGINS = {"--cov": "pytest-cov", "-n": "pytest-xdist", "--timeout": "pytest-timeout"}


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    packages = declared(folder)
    guesses = {
        "pytest": "pytest" in packages or _has_pytest_files(folder),
        "behave": "behave" in packages or bool(folder.find("features/steps/*.py")),
    }
    found = [call for call in ci if recognise(folder, call)]
    unit = [call for call in found if call.program != "behave"] or [Call([], "pytest", [])] * guesses[
        "pytest"
    ]
    behave = [call for call in found if call.program == "behave"] or [Call([], "behave", [])] * guesses[
        "behave"
    ]
    # A runner itself is preferred to tox, which would make its environments for each run.
    calls = [*sorted(unit, key=lambda call: call.program in ("tox", "nox"))[:1], *behave[:1]]
    if not calls:
        return
    wanted = [package for call in calls for package in _packages(call)]
    python = environment(folder, [*wanted, *packages.intersection(["closeout-bot"])])
    for call in calls:
        variables = [word for word in call.before if re.match(r"\w+=", word)]
        started = _on_one_python(call).starting(*variables, *python.launcher, "python", "-m", call.program)
        if suite := _suite(folder, started, packages.union(wanted)):
            files = f"{python.activate}{replace(started, after=['{files}']).text}"
            yield replace(
                suite,
                run=python.activate + suite.run,
                file_command=files if call.program == "pytest" else "",
                tools=python.tools,
                setup=[InstallStep("install-python", folder.path, python.install)],
                ignore=[folder.at(f"{python.venv}/"), *suite.ignore],
            )


def recognise(folder: Folder, call: Call) -> Suite | None:
    known = call.program in ("pytest", "unittest", "behave", "tox", "nox")
    return _suite(folder, call, declared(folder)) if known else None


def _suite(folder: Folder, call: Call, packages: frozenset[str]) -> Suite | None:
    if call.has("--collect-only", "--co", "--fixtures", "--dry-run"):
        return None
    match call.program:
        case "behave":
            return _behave(folder, call, has_formatter="closeout-bot" in packages)
        case "unittest":
            return _unittest(folder, call, has_reporter=_XML_RUNNER in packages)
        case "tox" | "nox":
            return tox.wrapping(folder, call, _pytest(folder, call))
    return _pytest(folder, call)


def _packages(call: Call) -> list[str]:
    """What the command needs installed. CI often installs a plugin without declaring it."""
    if call.program == "unittest":
        return [_XML_RUNNER]
    plugins = [plugin for option, plugin in _PLUGINS.items() if call.has(option)]
    return [call.program, *(plugins if call.program == "pytest" else [])]


def _on_one_python(call: Call) -> Call:
    """The recording workflow has one Python, and tox's list of environments names several."""
    is_open = call.program == "tox" and not call.has("-e", "-m", "-f") and "TOXENV=" not in call.text
    at = int(call.arguments[:1] in (["run"], ["r"], ["p"], ["run-parallel"]))
    return replace(call, after=[*call.after[:at], "-e", "py", *call.after[at:]]) if is_open else call


def _test_patterns(folder: Folder) -> list[str]:
    """A folder called `test` or `testing` that holds no test is often a part of the library."""
    names = ("tests", "test", "testing")
    return [*(f"{name}/" for name in names if folder.find(f"{name}/*test*.py")), "*/**/tests/", *_TEST_FILES]


def _pytest(folder: Folder, call: Call) -> Suite:
    suite = folder.suite("pytest", call.text, tests=_test_patterns(folder), protect=_PYTEST_FILES)
    settings = [*_PYTEST_KEYS, "pytest.ini", "pytest.toml"]
    has_doctests = "--doctest-modules" in call.text or folder.mentions("--doctest-modules", *settings)
    suite = replace(
        suite,
        protect=[*suite.protect, *(Keys(folder.at(name), keys) for name, keys in _PYTEST_KEYS.items())],
        ignore=[*map(folder.at, (".hypothesis/", "htmlcov/", "coverage.xml", ".coverage.*"))],
        advice="Doctests live inside source files, and cannot be kept." if has_doctests else "",
    )
    if folder.mentions(r"(?m)^\[(tool\.)?coverage[.:]", *settings) or folder.has(".coveragerc"):
        keys = (Keys(folder.at(name), keys) for name, keys in _COVERAGE_KEYS.items() if folder.has(name))
        suite = replace(suite, protect=[*suite.protect, folder.at(".coveragerc"), *keys])
    pinning = [name for name in _PYTEST_KEYS if folder.mentions("minversion|required_plugins", name)]
    suite = replace(suite, protect=[*suite.protect, *(Keys(folder.at(name), _NO_PINS) for name in pinning)])
    configured = folder.mentions(r"""addopts\s*=(?:.*\n[ \t])*?.*--junit-?xml[= ]([^\s"',]+)""", *settings)
    if own := call.value("--junit-?xml") or (configured and configured[1]):
        return suite.reporting(call.text, junit=folder.output(own))
    return suite.reporting(
        call.adding("--junitxml=closeout-pytest.xml"), junit=folder.at("closeout-pytest.xml")
    )


def _unittest(folder: Folder, call: Call, has_reporter: bool) -> Suite:
    shadows = ["unittest.py", "unittest/__init__.py"]  # `python -m unittest` would start these.
    suite = folder.suite("unittest", call.text, tests=_test_patterns(folder), protect=shadows)
    if not has_reporter:
        return replace(
            suite, advice=f"For failing names and kept tests, depend on {_XML_RUNNER}, and use it."
        )
    run = replace(call, word="xmlrunner").adding("--output-file closeout-unittest.xml")
    suite = replace(suite, protect=[*suite.protect, *map(folder.at, ("xmlrunner.py", "xmlrunner/"))])
    return suite.reporting(run, junit=folder.at("closeout-unittest.xml"))


def _behave(folder: Folder, call: Call, has_formatter: bool) -> Suite:
    settings = ["behave.ini", ".behaverc", "features/environment.py"]
    suite = folder.suite("behave", call.text, tests=["features/", "**/*.feature"], protect=settings)
    keys = {"pyproject.toml": "tool.behave", "setup.cfg": "behave", "tox.ini": "behave"}
    protect = [*suite.protect, *(Keys(folder.at(name), (key,)) for name, key in keys.items())]
    suite = replace(suite, profile="integration", protect=protect)
    if has_formatter:  # behave pairs each `-o` with a `-f` by position, so ours go first.
        shown = "" if call.has("-f", "--format") else " -f progress"
        run = call.adding(f"-f closeout.behave:Messages -o closeout-behave.ndjson{shown}", at=0)
        return suite.reporting(run, cucumber=folder.at("closeout-behave.ndjson"))
    advice = (
        "To prove an issue's scenarios, depend on closeout-bot, run with "
        "`-f closeout.behave:Messages -o FILE`, and list FILE under `reports.cucumber`."
    )
    suite = replace(suite, advice=advice)
    if call.has("--junit"):
        return suite.reporting(
            call.text, junit=folder.output(f"{call.value('--junit-directory') or 'reports'}/*.xml")
        )
    run = call.adding("--junit --junit-directory closeout-behave")
    return suite.reporting(run, junit=folder.at("closeout-behave/*.xml"))


def _has_pytest_files(folder: Folder) -> bool:
    configured = folder.has("pytest.ini") or "pytest" in table(folder.toml("pyproject.toml"), "tool")
    tests = folder.find("test_*.py", "tests/*test_*.py", "test/*test_*.py", "tests/*_test.py", "conftest.py")
    return configured or "[tool:pytest]" in folder.text("setup.cfg") or bool(tests)
