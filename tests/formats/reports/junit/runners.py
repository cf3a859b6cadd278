"""Real test runners on small projects. Each returns the JUnit report that it wrote."""

import os
import subprocess
import sys

from tests.support import tools

PYTEST = {
    "shop.py": "def total(): return 4\n",
    "tests/test_unloadable.py": "import absent_module\n",
    "tests/test_cart.py": """\
import unittest, pytest, shop
def test_passes(): pass
class TestCart:
    def test_asserts(self):
        assert shop.total() == 5
def test_imports(): import absent_module
def test_imports_a_name(): from shop import discount
def test_names(): discount()
def test_module_attribute(): shop.discount()
def test_syntax(): exec("1 +")
def test_times_out(): raise TimeoutError("slow")
def test_raises(): 1 / 0
def test_quotes_an_error(): assert "ok" == "NameError: x is not defined"
def test_does_not_raise():
    with pytest.raises(ImportError): pass
@pytest.fixture
def database(): assert False
def test_fixture(database): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_expected(): assert False
""",
}

# The same tests suit all three runners. `slow` is how each sets a test's time limit.
_SCRIPT = """\
%(head)s
test('passes', () => {})
describe('cart', () => {
  test('asserts', () => { expect(shop.total()).toBe(5) })
})
test('imports', async () => { %(load)s('./absent' + '.js') })
test('names', () => { discount() })
test('module attribute', () => { shop.discount() })
%(slow)s
test('raises', () => { throw new RangeError('too many') })
test.skip('skipped', () => {})
describe('hooked', () => {
  %(before)s(() => { throw new Error('no database') })
  test('fixture', () => {})
})
"""
_SLOW = "test('times out', () => new Promise(() => {}), 20)"
_REQUIRE = "const shop = require('./shop.js');"
_SHOP = {"package.json": "{}", "shop.js": "exports.total = () => 4\n"}

JEST = _SHOP | {
    "unloadable.test.js": "require('./absent.js')\n",
    "cart.test.js": _SCRIPT % {"head": _REQUIRE, "load": "require", "slow": _SLOW, "before": "beforeEach"},
}
VITEST = {
    "package.json": '{"type": "module"}',
    "shop.js": "export const total = () => 4\n",
    "unloadable.test.js": "import './absent.js'\n",
    "cart.test.js": _SCRIPT
    % {
        "head": "import * as shop from './shop.js'",
        "load": "await import",
        "slow": _SLOW,
        "before": "beforeEach",
    },
}
PLAYWRIGHT = _SHOP | {
    "cart.test.js": _SCRIPT
    % {
        "head": _REQUIRE + "const { test, expect } = require('@playwright/test'), { describe } = test",
        "load": "require",
        "slow": "test('times out', () => { test.setTimeout(20); return new Promise(() => {}) })",
        "before": "test.beforeEach",
    },
}


def pytest(folder, files=PYTEST, *options):
    command = [sys.executable, "-m", "pytest", "--junitxml=junit.xml", "--continue-on-collection-errors"]
    return _run(folder, files, [*command, *options], PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def jest(folder, files=JEST, **settings):
    reporter = f"--reporters={tools.npm_package('jest-junit')}"
    options = ["--runInBand", "--no-watchman", f"--cacheDirectory={folder}/cache", reporter]
    return _run(folder, files, _node("jest", "bin/jest.js", *options), **settings)


def vitest(folder, files=VITEST):
    options = ["run", "--globals", "--reporter=junit", "--outputFile=junit.xml"]
    return _run(folder, files, _node("vitest", "vitest.mjs", *options))


def playwright(folder, files=PLAYWRIGHT):
    command = _node("@playwright/test", "cli.js", "test", "--reporter=junit", "--workers=1")
    return _run(
        folder, files, command, PLAYWRIGHT_JUNIT_OUTPUT_FILE="junit.xml", NODE_PATH=tools.NODE_MODULES
    )


def node(folder, files):
    options = ["--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"]
    return _run(folder, files, [tools.program("node"), *options])


def _node(package, script, *options):
    return [tools.program("node"), tools.npm_package(package) / script, *options]


def _run(folder, files, command, **settings):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "DO_NOT_TRACK": "1", **settings}
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (folder / "junit.xml").exists(), process.stdout + process.stderr
    return (folder / "junit.xml").read_bytes()
