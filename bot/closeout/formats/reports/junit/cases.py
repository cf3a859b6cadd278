"""A test's name, place and first line of error. Each runner has its own way to give them."""

import re

from closeout.core.model.test_results import ResultState, TestResult
from closeout.core.model.wording import one_line
from closeout.formats.reports.junit.elements import Element
from closeout.formats.reports.results import failure_state

_NAME_LIMIT = 500
_SOURCE_FILE = re.compile(r"[^:]*\.([cm]?[jt]sx?|py)|\w:.*\.([cm]?[jt]sx?|py)")
_PLAYWRIGHT_HEADING = r"(\[[^\]\n]*\] \u203a )?\S+:\d+:\d+ "
# Messages that say nothing: go-junit-report's, pytest's for a file or a syntax error, older Playwright's.
_LABEL = re.compile(rf'(Failed|Build error|Runtime error|collection failure)$|File "|{_PLAYWRIGHT_HEADING}')
_HEADING = re.compile(rf"\u25cf Test suite failed to run|# \S+|=== RUN |{_PLAYWRIGHT_HEADING}")
_PYTEST_ERROR = re.compile(r"^E {3}(\S.*)", re.MULTILINE)
_HOOK = re.compile(
    r"\b_callCircusHook\b|\bdef (async)?(setUp|SetUp|tearDown|TearDown)(Class|Module)?\("
    r"|\.(invoke|intercept)(Before|After)(Each|All)Method\(|\.Run(Befores|Afters)\.invokeMethod\("
)
_FRAME = re.compile(
    r"(?:^|[\s(])(?:file://)?((?:\w:)?[^\s():]{1,300}\.\w{1,5}):(?:line )?([1-9]\d{0,8})\b(?!:\d+ \u203a)"
)
# CTest, GoogleTest, Bazel, Ginkgo, QtTest and behave give a test's outcome in an attribute.
_STATUSES = {"status", "result", "outcome"}
_PASSED = {"", "run", "completed", "pass", "passed", "success", "succeeded", "successful", "ok"}
_SKIPPED = {"skip", "skipped", "notrun", "disabled", "ignored", "pending", "suppressed", "untested", "xfail"}
_FAILED = {"fail", "failed", "failure", "error"}
_JEST_HOOK = "Test execution failure: could be caused by test hooks"
_LIBRARY = re.compile(r"node_modules|site-packages|[/\\]lib[/\\]python|/src/(testing|runtime)/")


def case_result(case: Element, failure: Element | None, *, skipped: bool) -> TestResult:
    group, title = case.get("classname"), case.get("name")
    name = one_line(" > ".join(dict.fromkeys(filter(None, [group, title]))), _NAME_LIMIT) or "unnamed test"
    path = _file(case)
    if failure is None:
        statuses = {case.get(key).lower() for key in case.attributes.keys() & _STATUSES} - _PASSED
        skipped = skipped or case.get("ignored") == "true"
        skipped = skipped or bool(statuses & _SKIPPED)
        if wrong := statuses & _FAILED if skipped else statuses:
            return TestResult(name, "error", path, message=one_line(f"its status is {min(wrong)}"))
        return TestResult(name, "skipped" if skipped else "passed", path)
    message = _first_line(failure)
    state: ResultState = "error"
    if failure.tag == "failure" and not _stands_for_a_suite(case) and not _HOOK.search(failure.text):
        state = failure_state(message)
    return TestResult(name, state, *_place(failure.text, path, group), message)


def suite_result(suite: Element, failure: Element | None, report: str, cause: str = "") -> TestResult:
    message = (failure and _first_line(failure)) or cause or "the suite reports a failure outside its tests"
    return TestResult(
        one_line(suite.get("name") or report, _NAME_LIMIT), "error", _file(suite), None, message
    )


def is_outside_tests(case: Element, failure: Element, *, follows_tests: bool) -> bool:
    """Whether the runner made this failed case up for a hook or a late error, in a file whose tests ran."""
    title = case.get("name")
    is_nodes = case.get("failure") == "test failed" or failure.get("type") == "hookFailed"
    is_nodes_file = is_nodes and _SOURCE_FILE.fullmatch(title) is not None
    return is_nodes_file or (follows_tests and (title.startswith(_JEST_HOOK) or _stands_for_a_suite(case)))


def _stands_for_a_suite(case: Element) -> bool:
    """Whether the runner made this case up for a file, class or package that it could not run."""
    group, title = case.get("classname"), case.get("name")
    return (
        title in ("", "initializationError", "[build failed]", "[setup failed]")
        or group == "Test suite failed to run"
        or (title == group and case.parent is not None and title == case.parent.get("name"))
    )


def _file(element: Element) -> str | None:
    suite = element.parent if element.parent and element.tag == "testcase" else element
    path = element.get("file") or suite.get("file") or (suite.parent or suite).get("file")
    return one_line(path or _file_by_name(element, suite), _NAME_LIMIT).replace("\\", "/") or None


def _file_by_name(element: Element, suite: Element) -> str:
    group, title = element.get("classname"), element.get("name")
    # Jest names a suite after a `describe`, which may be "cart.js" too, but then no test repeats that name.
    if suite.get("name") in (group, title) and _SOURCE_FILE.fullmatch(suite.get("name")):
        return suite.get("name")
    if element.tag == "testcase" and suite.get("name") == "pytest":
        # pytest turns tests/test_cart.py::TestCart into tests.test_cart.TestCart.
        return re.sub(r"(\.[A-Z]\w*)+$", "", (group or title)[:300]).replace(".", "/") + ".py"
    return ""


def _first_line(failure: Element) -> str:
    line, kind = failure.get("message").partition("\n")[0], failure.get("type")
    if not line or _LABEL.match(line):
        lines = (text.strip() for text in failure.text.splitlines())
        errors = _PYTEST_ERROR.findall(failure.text)
        line = errors[-1] if errors else next((t for t in lines if t and not _HEADING.match(t)), line)
    if kind.endswith(("Error", "Exception", "ComparisonFailure")) and not line.startswith(kind):
        line = f"{kind}: {line}" if line else kind
    return one_line(line)


def _place(trace: str, path: str | None, group: str) -> tuple[str | None, int | None]:
    """The test's own file, and the line in it where the test failed."""
    frames = [(file.replace("\\", "/"), int(line)) for file, line in _FRAME.findall(trace)]
    frames = [frame for frame in frames if not _LIBRARY.search(frame[0])]
    if path:
        own = (line for file, line in frames if f"/{file}".endswith(f"/{path}") or path.endswith(f"/{file}"))
        return path, next(own, None)
    java_class = group.partition("$")[0].replace(".", "/")
    for file, line in frames:
        stem, _, extension = file.rpartition(".")
        is_dotnet_class = extension == "cs" and f"/{stem}".endswith(f"/{group.rpartition('.')[2]}")
        if extension == "go" or is_dotnet_class:
            return one_line(file, _NAME_LIMIT), line
        if extension in ("java", "kt") and f"/{java_class}".endswith(f"/{stem}"):
            return one_line(f"{java_class}.{extension}", _NAME_LIMIT), line
    # Jest names no file unless it is asked to, but its outermost frame is the test.
    scripts = [frame for frame in frames if re.search(r"\.[cm]?[jt]sx?$", frame[0])]
    return (one_line(scripts[-1][0], _NAME_LIMIT), scripts[-1][1]) if scripts else (None, None)
