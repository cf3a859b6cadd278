"""Whether each `keptTests` item puts back all the tests, and whether they all get to run."""

import re
from collections.abc import Iterator, Sequence

from closeout.core.kinds.kept_tests.item import KeptTestsItem
from closeout.core.model import globs
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code, count, listing
from closeout.workflows.setup.doctor.findings import Diagnosis

_CHECK = "kept-tests"
_USUAL_TESTS = (
    *("**/conftest.py", "**/test_*.py", "**/*_test.py", "**/*_test.go", "**/*_spec.rb", "**/*.feature"),
    *("**/*.test.*", "**/*.spec.*", "**/__tests__/", "**/__mocks__/", "**/*.snap"),
)
_STOPS_EARLY = re.compile(
    r"(?<=pytest)[^;&|]* (-x\w*|--exitfirst)\b| (--maxfail|--bail|--?fail-?fast|--stop)\b"
)


def findings(policy: Policy, files: Sequence[str]) -> Iterator[Diagnosis]:
    """`files` are the base's."""
    items = [item for item in policy.items if isinstance(item, KeptTestsItem)]
    held = set(globs.matching(files, [pattern for item in items for pattern in item.tests]))
    for item in items:
        command, name = item.command_in(policy), code(item.id)
        if not (own := globs.matching(files, item.tests)):
            message = f"no file of the base matches {listing(item.tests)}, so {name} has no tests to keep"
            yield Diagnosis(_CHECK, "problem", message, "give its `tests` the patterns of the test files")
            continue
        yield Diagnosis(_CHECK, "ok", f"{name} puts back {count(len(own), 'file')}")
        nearby = (path for path in files if command.cwd == "." or path.startswith(f"{command.cwd}/"))
        if others := [path for path in globs.matching(nearby, _USUAL_TESTS) if path not in held]:
            message = f"{name} does not put back {listing(others)}, which a pull request could weaken"
            yield Diagnosis(
                _CHECK, "warning", message, f"if {code(command.id)} uses them, add them to `tests`"
            )
        if option := _STOPS_EARLY.search(" ".join(command.argv)):
            message = f"{code(command.id)} stops at a failure, so {name} cannot check the tests after it"
            yield Diagnosis(
                _CHECK, "warning", message, f"take {code(option[1] or option[2])} out of the command"
            )
