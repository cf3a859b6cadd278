"""`go test` and gotestsum. go.mod holds no setting of the tests, so nothing is protected."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, Suite, WorkflowStep

MANIFESTS: Sequence[str] = ("go.mod",)
LOOKED_FOR: Sequence[str] = ("go: go.mod, with *_test.go files",)
_SETUP_GO = "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0"
_REPORT = "closeout-go.xml"
# Go writes no JUnit. This converter builds with any Go from 1.17 on, and has no dependencies.
_OLDEST_MINOR = 17
_CONVERT = (
    """bash -o pipefail -c 'env "$@" 2>&1 | GOFLAGS= GOOS= GOARCH= go run"""
    f" github.com/jstemmer/go-junit-report/v2@v2.1.0 -iocopy -out {_REPORT}' -"
)
_NO_TESTS = ("-c", "-list", "-fuzz", "-n")


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    if folder.has("go.mod") and folder.find("*_test.go"):
        whole = (call for call in ci if call.program == "go" and "./..." in call.arguments)
        calls = [*whole, Call([], "go", ["test", "./..."])]
        suite = next(filter(None, (recognise(folder, call) for call in calls)))
        is_old = is_too_old(version_in(folder.text("go.mod")))
        version = {"go-version": "stable"} if is_old else {"go-version-file": folder.at("go.mod")}
        yield replace(suite, tools=[WorkflowStep(_SETUP_GO, version)])


def version_in(file: str) -> str:
    """The version in the text of a go.mod, go.work or .go-version."""
    found = re.search(r"^(?:go\s+)?(\d+\.\d+\S*)", file, re.MULTILINE)
    return found[1] if found else ""


def is_too_old(version: str) -> bool:
    """Whether that Go cannot start the converter. A range such as `^1.13` gives the newest Go."""
    found = re.fullmatch(r"[~=v]?1\.(\d{1,3})(?!\d)[\w.-]*", version)
    return found is not None and int(found[1]) < _OLDEST_MINOR


def needs_converter(suite: Suite) -> bool:
    return _CONVERT in suite.run


def recognise(folder: Folder, call: Call) -> Suite | None:
    if call.program == "go" and call.operands[:1] in (["tool"], ["run"]):
        call = call.inner("tool", "run") or call
    is_plain = call.program == "go" and call.arguments[:1] == ["test"]
    if not (is_plain or call.program == "gotestsum") or call.has(*_NO_TESTS):
        return None
    if call.value("-run") in ("^$", "NONE", "XXX", "xxx") or call.arguments[:1] == ["tool"]:
        return None
    suite = folder.suite("go", call.text, tests=["**/*_test.go", "**/testdata/"])
    if profile := folder.output(call.value("-coverprofile")):
        suite = replace(suite, ignore=[profile])
    if not is_plain:
        if own := call.value("--junitfile"):
            return suite.reporting(call.text, junit=folder.output(own))
        return suite.reporting(call.adding(f"--junitfile {_REPORT}", at=0), junit=folder.at(_REPORT))
    if call.has("-json"):
        return replace(suite, advice="For a report, run it with `gotestsum --junitfile`.")
    verbose = call.text if call.has("-v") else call.adding("-v", at=1)
    return suite.reporting(f"{_CONVERT} {verbose}", junit=folder.at(_REPORT))
