"""The files of the demo's repository."""

import json

_ISSUE = """\
# Bulk discount

Ten or more of an item cost 10% less.

- [ ] @bdd-full-price
- [ ] @bdd-bulk-discount
"""

_FEATURE = """\
Feature: Bulk discount

  @bdd-full-price
  Scenario: A few items cost the full price
    When I buy 2 items at 50
    Then I pay 100

  @bdd-bulk-discount{wip}
  Scenario: Ten items cost less
    When I buy 10 items at 50
    Then I pay 450
"""

_UNIT_TESTS = """\
from cart import total


def test_one_item():
    assert total(1, 50) == 50, f"the total is {total(1, 50)}"


def test_an_empty_cart_is_free():
    assert total(0, 50) == 0, f"the total is {total(0, 50)}"
"""

# Stands in for pytest, so that the demo needs no other package.
_UNIT_RUNNER = """\
import sys
from xml.etree.ElementTree import Element, ElementTree, SubElement

import test_cart

suite = Element("testsuite")
for name, test in vars(test_cart).items():
    if name.startswith("test_"):
        case = SubElement(suite, "testcase", name=name, file="test_cart.py")
        try:
            test()
        except AssertionError as error:
            SubElement(case, "failure", type="AssertionError", message=str(error))
ElementTree(suite).write("report.xml")
sys.exit(0 if suite.find("*/failure") is None else 1)
"""

# Stands in for cucumber-js, so that the demo needs only Python. It does run each step against the cart.
_RUNNER = """\
import json
import re
import sys

from gherkin.stream.gherkin_events import GherkinEvents

from cart import total


def perform(step, world):
    numbers = [int(number) for number in re.findall(r"\\d+", step)]
    if step.startswith("I buy"):
        world["total"] = total(*numbers)
        return {"status": "PASSED"}
    if world["total"] == numbers[0]:
        return {"status": "PASSED"}
    return {"status": "FAILED", "message": f"the total is {world['total']}"}


def run(pickle):
    id, world = "case-" + pickle["id"], {}
    steps = [{"id": "step-" + step["id"], "pickleStepId": step["id"]} for step in pickle["steps"]]
    yield {"testCase": {"id": id, "pickleId": pickle["id"], "testSteps": steps}}
    yield {"testCaseStarted": {"id": id + "-1", "testCaseId": id, "attempt": 0}}
    for step in pickle["steps"]:
        ids = {"testCaseStartedId": id + "-1", "testStepId": "step-" + step["id"]}
        yield {"testStepFinished": {**ids, "testStepResult": perform(step["text"], world)}}
    yield {"testCaseFinished": {"testCaseStartedId": id + "-1", "willBeRetried": False}}


parser = GherkinEvents(GherkinEvents.Options(print_source=True, print_ast=True, print_pickles=True))
with open("cart.feature") as feature:
    source = {"uri": feature.name, "data": feature.read(), "mediaType": "text/x.cucumber.gherkin+plain"}
messages = list(parser.enum({"source": source}))
pickles = [message["pickle"] for message in messages if "pickle" in message]
messages.append({"testRunStarted": {}})
for pickle in pickles:
    if all(tag["name"] != "@wip" for tag in pickle["tags"]):
        messages += run(pickle)
results = [m["testStepFinished"]["testStepResult"] for m in messages if "testStepFinished" in m]
success = all(result["status"] == "PASSED" for result in results)
messages.append({"testRunFinished": {"success": success}})
with open("report.ndjson", "w") as report:
    report.writelines(json.dumps(message) + "\\n" for message in messages)
sys.exit(0 if success else 1)
"""


def _cart(formula: str) -> str:
    return f"def total(count, price):\n    return {formula}\n"


START = {
    "issue.md": _ISSUE,
    "cart.py": _cart("count * price"),
    "test_cart.py": _UNIT_TESTS,
    "run_tests.py": _UNIT_RUNNER,
    "run_features.py": _RUNNER,
}
FIRST_TRY = {
    "cart.py": _cart("count * price * (90 if count > 10 else 100) // 100"),
    "cart.feature": _FEATURE.format(wip=" @wip"),
}
FIX = {
    "cart.py": _cart("count * price * (90 if count >= 10 else 100) // 100"),
    "cart.feature": _FEATURE.format(wip=""),
}
TIDYING = {"cart.py": _cart("max(count, 1) * price * (90 if count >= 10 else 100) // 100")}
WEAKENING = {"test_cart.py": _UNIT_TESTS.replace("total(0, 50) == 0", "total(0, 50) >= 0")}


def policy(python: str, unit: bool = True) -> str:
    program = json.dumps(python, ensure_ascii=False)
    unit_tests = f"""\
  - {{id: unit, kind: command, exec: [{program}, -B, run_tests.py], reports: {{junit: [report.xml]}}}}
  - {{id: kept, kind: keptTests, command: unit, tests: [test_cart.py]}}
"""
    return f"""\
version: 1
retry: {{maxFailedAttemptsPerItem: 3}}
items:
{unit_tests if unit else ""}\
  - id: features
    kind: command
    exec: [{program}, -B, run_features.py]
    reports: {{cucumber: [report.ndjson]}}
"""
