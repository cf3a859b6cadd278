"""Reports from live runs."""

import subprocess

import pytest

from tests.behave.project import behave
from tests.formats.reports.junit import runners
from tests.formats.reports.junit.reading import results, states, summary
from tests.support import tools

pytestmark = pytest.mark.slow

SCRIPT_STATES = {
    "passes": "passed",
    "skipped": "skipped",
    "imports": "error",
    "names": "error",
    "module attribute": "error",
    "times out": "error",
}


def test_pytest(tmp_path):
    data = runners.pytest(tmp_path)
    errors = ["imports", "imports_a_name", "names", "module_attribute", "syntax", "times_out", "fixture"]
    assert states(data) == {
        "tests.test_unloadable": "error",
        "test_passes": "passed",
        **{f"test_{name}": "skipped" for name in ["skipped", "expected"]},
        **{
            f"test_{name}": "assertion" for name in ["asserts", "raises", "quotes_an_error", "does_not_raise"]
        },
        **{f"test_{name}": "error" for name in errors},
    }
    report = summary(data)
    assert (report.passed, report.failed) == (1, 12)
    assert [(f.name, f.message, f.path, f.line) for f in report.failures[:2]] == [
        (
            "tests.test_unloadable",
            "ModuleNotFoundError: No module named 'absent_module'",
            "tests/test_unloadable.py",
            1,
        ),
        ("tests.test_cart.TestCart > test_asserts", "assert 4 == 5", "tests/test_cart.py", 5),
    ]
    assert results(data)["test_passes"].path == "tests/test_cart.py"


def test_unittest_under_pytest(tmp_path):
    source = """\
import unittest, unittest.mock
class Cart(unittest.TestCase):
    def test_asserts(self): self.assertEqual(4, 5)
    def test_patches(self): unittest.mock.patch("os.discount").start()
class Hooked(unittest.TestCase):
    def setUp(self): self.fail("no database")
    def test_hooked(self): pass
"""
    data = runners.pytest(tmp_path, {"test_cart.py": source}, "-o", "junit_family=xunit1")
    assert states(data) == {"test_asserts": "assertion", "test_patches": "error", "test_hooked": "error"}
    assert (results(data)["test_asserts"].path, results(data)["test_asserts"].line) == ("test_cart.py", 3)


def test_jest(tmp_path):
    data = runners.jest(
        tmp_path, JEST_JUNIT_REPORT_TEST_SUITE_ERRORS="true", JEST_JUNIT_ADD_FILE_ATTRIBUTE="true"
    )
    assert states(data) == SCRIPT_STATES | {
        "cart asserts": "assertion",
        "raises": "assertion",
        "hooked fixture": "error",
        "unloadable.test.js": "error",
        "unloadable.test.js #2": "error",
    }
    found = results(data)
    assert (found["cart asserts"].path, found["cart asserts"].line) == ("cart.test.js", 4)
    assert found["unloadable.test.js"].message.startswith("Cannot find module './absent.js'")


def test_jest_as_it_comes(tmp_path):
    failed = results(runners.jest(tmp_path))["cart asserts"]
    assert (failed.path, failed.line) == (str(tmp_path / "cart.test.js"), 4)
    assert failed.message.startswith("Error: expect(received).toBe(expected)")


def test_vitest(tmp_path):
    data = runners.vitest(tmp_path)
    expected = SCRIPT_STATES | {"asserts": "assertion", "raises": "assertion", "unloadable.test.js": "error"}
    assert expected.items() <= states(data).items()
    assert (summary(data).passed, summary(data).failed) == (1, 8)
    failed = results(data)["asserts"]
    assert (failed.name, failed.path, failed.line) == ("cart.test.js > cart > asserts", "cart.test.js", 4)
    assert failed.message.startswith("AssertionError: expected 4 to be 5")


def test_playwright(tmp_path):
    data = runners.playwright(tmp_path)
    asserts, hooked = "cart \u203a asserts", "hooked \u203a fixture"
    assert states(data) == SCRIPT_STATES | {asserts: "assertion", "raises": "error", hooked: "error"}
    found = results(data)
    assert [(found[name].path, found[name].line) for name in (asserts, hooked)] == [
        ("cart.test.js", 4),
        ("cart.test.js", 13),
    ]
    assert found[asserts].message.startswith("expect(received).toBe(expected)")


def test_node(tmp_path):
    head = "const { test, describe } = require('node:test'), fail = () => { throw new Error('no') }\n"
    files = {
        "a.test.js": head + "test('same', fail); test('later', { todo: true }, fail)\n"
        "describe('cart', () => { test('twin', fail); test('twin', () => {}) })\n"
        "describe('a', () => { describe('b', () => { test('adds', () => {}); test.todo('owed', fail) }) })",
        "b.test.js": head + "test('same', () => {})",
    }
    report = summary(runners.node(tmp_path, files), exited_0=True)
    assert [failure.name for failure in report.failures] == ["test > same", "test > twin"]
    assert (report.passed, report.skipped, report.flaky) == (3, 2, 0)


def test_behave(tmp_path):
    expected = {
        "passes": "passed",
        "fails": "assertion",
        "raises": "assertion",
        "imports": "error",
        "imports inside": "error",
        "is pending": "error",
        "leaves a mess": "error",
        "skips": "skipped",
    }
    feature = "Feature: F\n" + "".join(f"Scenario: {step}\n  Given it {step}\n" for step in expected)
    hooks = "def before_step(context, step): assert context.scenario.name != 'hooked'"
    data = behave(tmp_path, feature + "Scenario: hooked\n  Given it fails\n", hooks=hooks).report.read_bytes()
    assert states(data, "cucumber") == expected | {"hooked": "error"}
    failed = results(data, "cucumber")["fails"]
    assert (failed.path, failed.line, failed.message) == (
        "features/a.feature",
        4,
        "AssertionError: 1 is not 2",
    )


def test_a_cucumber_run_that_fails_outside_its_scenarios(tmp_path):
    run = behave(tmp_path, "Feature: F\nScenario: one\n  Given it passes\n", hooks="def after_all(c): 1 / 0")
    assert states(run.report.read_bytes(), "cucumber") == {"one": "passed", "the Cucumber run": "error"}


def test_cucumber_js(tmp_path):
    package = tools.npm_package("@cucumber/cucumber")
    (tmp_path / "features").mkdir()
    (tmp_path / "features/steps.js").write_text("""
const { Given, Before } = require('@cucumber/cucumber'), assert = require('assert')
Before({ name: 'database', tags: '@hooked' }, () => assert.fail('no database'))
Given('asserts', () => assert.equal(4, 5))
Given('imports', () => require('./absent'))
Given('names', () => discount())
Given('waits', { timeout: 10 }, () => new Promise(() => {}))
""")
    errors = ["imports", "names", "waits", "undefined"]
    scenarios = "".join(f"Scenario: {step}\n  Given {step}\n" for step in ["asserts", *errors])
    (tmp_path / "features/a.feature").write_text(
        f"Feature: F\n{scenarios}@hooked\nScenario: hooked\n  Given asserts\n"
    )
    command = [tools.program("node"), package / "bin/cucumber.js", "--format=message:m.ndjson"]
    subprocess.run(command, cwd=tmp_path, env={"NODE_PATH": tools.NODE_MODULES}, capture_output=True)
    found = states((tmp_path / "m.ndjson").read_bytes(), "cucumber")
    assert found == {"asserts": "assertion", **dict.fromkeys([*errors, "hooked"], "error")}
