"""What runners write beyond the plain format, and the look-alikes that must stay failures."""

import pytest

from closeout.formats.reports.junit import elements, reader
from tests.formats.reports.junit.reading import results, states, summary

PASS = '<testcase classname="cart" name="adds"/>'
FAIL = '<testcase classname="cart" name="adds"><failure message="late"/></testcase>'
SKIP = '<testcase classname="cart" name="adds"><skipped/></testcase>'
OTHER = '<testcase classname="cart" name="totals"/>'
TODO = '<testcase name="later"><skipped type="todo"/><failure/></testcase>'


def suite(*cases, tag="testsuite", **totals):
    attributes = "".join(f' {name}="{value}"' for name, value in totals.items())
    return f"<{tag}{attributes}>{''.join(cases)}</{tag}>"


def suites(*children, **totals):
    return suite(*children, tag="testsuites", **totals)


def counts(xml, exited_0=True):
    report = summary(xml.encode(), exited_0=exited_0)
    assert report.problem is None
    return report.counts


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (suite(FAIL, OTHER, PASS, failures=1), "2 passed, 0 failed, 1 flaky"),
        (suites(suite(FAIL, FAIL, PASS, failures=2), failures=2), "1 passed, 0 failed, 1 flaky"),
        (suite('<testcase name="a"><flakyError/></testcase>', errors=1), "1 passed, 0 failed, 1 flaky"),
        (suite(PASS, PASS, PASS, name="pytest", tests=1), "1 passed, 0 failed, 1 flaky"),
        (suite(PASS, FAIL, name="pytest"), "0 passed, 1 failed"),
        (suite(PASS, SKIP, name="pytest"), "0 passed, 0 failed, 1 skipped"),
        (suite(PASS, FAIL), "1 passed, 1 failed"),
        (suite(FAIL, PASS, FAIL), "1 passed, 1 failed, 1 flaky"),
        (suite(FAIL, SKIP), "0 passed, 1 failed, 1 skipped"),
        (suite(FAIL, PASS, failures=1, errors=1), "1 passed, 1 failed, 1 flaky"),
        (suites(FAIL, PASS), "1 passed, 1 failed"),
        (suites(suite(FAIL), suite(PASS)), "1 passed, 1 failed"),
        (suite(FAIL, suite(PASS)), "1 passed, 1 failed"),
        (suite(FAIL, PASS.replace("cart", "tax")), "1 passed, 1 failed"),
        (suite(FAIL, PASS.replace("/>", ' file="b.js"/>')), "1 passed, 1 failed"),
        (suite("<testcase><failure/></testcase><testcase/>"), "1 passed, 1 failed"),
        (suite('<testcase name="a"><rerunFailure/></testcase>'), "0 passed, 1 failed"),
    ],
)
def test_only_a_later_pass_of_the_same_test_in_the_same_suite_is_a_retry(xml, expected):
    assert counts(xml) == expected


def test_a_run_that_failed_has_no_retries():
    assert counts(suite(FAIL, PASS), exited_0=False) == "1 passed, 1 failed"


def test_a_flaky_test_is_named():
    assert summary(suite(FAIL, PASS).encode(), exited_0=True).flaky_tests == ("cart > adds",)


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (suite(PASS, tests=1, skipped=1), "0 passed, 0 failed, 1 skipped"),
        (suite(PASS, OTHER, disabled=1), "1 passed, 0 failed, 1 skipped"),
        (suites(suite(PASS), tests=1, skipped=1), "0 passed, 0 failed, 1 skipped"),
        (suites(suite(OTHER), suite(PASS, skips=1), skips=1), "1 passed, 0 failed, 1 skipped"),
        (suites(suite(OTHER), suite(PASS, skipped=5)), "1 passed, 0 failed, 1 skipped"),
        (suite(SKIP, OTHER, tests=2, skipped=1), "1 passed, 0 failed, 1 skipped"),
        (suite(PASS, tests=3, skipped=2), "1 passed, 0 failed"),
        (suite(FAIL, tests=1, skipped=1), "0 passed, 1 failed"),
        (suite(PASS, TODO, failures=1, skipped=1), "1 passed, 0 failed, 1 skipped"),
        (suite(PASS, TODO, failures=2, skipped=1), "1 passed, 1 failed, 1 skipped"),
    ],
)
def test_skips(xml, expected):
    assert counts(xml) == expected


def test_an_unmarked_skip_is_taken_to_be_the_test_that_took_no_time():
    xml = suite('<testcase name="a" time="0.000"/><testcase name="b" time="0.010"/>', skipped=1)
    assert states(xml.encode()) == {"a": "skipped", "b": "passed"}


def test_what_lies_beyond_the_held_results_fails(monkeypatch):
    monkeypatch.setattr(reader, "HELD_RESULTS", 2)
    assert "1 failed" in counts(suite(FAIL, OTHER, OTHER, PASS))
    assert "1 failed" in counts(suite(OTHER, OTHER, OTHER, skipped=3))


@pytest.mark.parametrize(
    ("attributes", "state"),
    [
        ('status="run" result="completed"', "passed"),
        ('status="PASSED"', "passed"),
        ('status="notrun" result="suppressed"', "skipped"),
        ('status="run" result="skipped"', "skipped"),
        ('status="run" result="interrupted"', "error"),
        ('status="timedout"', "error"),
        ('outcome="Failed"', "error"),
        ('ignored="true"', "skipped"),
        ('status="skipped" result="fail"', "error"),
    ],
)
def test_an_unknown_status_is_no_pass(attributes, state):
    assert states(suite(f'<testcase name="a" {attributes}/>').encode()) == {"a": state}


@pytest.mark.parametrize(
    ("child", "counted"),
    [
        *[(child, "1 failed") for child in ("<failed/>", "<aborted/>", "<failures><failure/></failures>")],
        *[(child, "1 skipped") for child in ("<skip/>", "<ignored/>", "<pending/>")],
    ],
)
def test_a_rarer_element_for_a_failure_or_skip_is_no_pass(child, counted):
    assert counted in counts(suite(f'<testcase name="a">{child}</testcase>'))


@pytest.mark.parametrize(("total", "counted"), [("failed", "1 failed"), ("pending", "1 skipped")])
def test_a_rarer_total_counts_too(total, counted):
    assert counted in counts(suite(PASS, **{total: 1}))


def test_a_test_that_was_retried_is_not_the_one_that_was_skipped():
    assert "flaky" in counts(suite(OTHER, FAIL, PASS, skipped=1))


@pytest.mark.parametrize("chunk", [7, 2**18])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("&#27;[31mred&#27;[0m", "red"),
        ("&#x1B;[1;31mred&#x001b;[m", "red"),
        ("r&#0;e&#8;d", "red"),
        ("&#55357;&#xDE00;&#xFFFF;", "\ufffd" * 3),
        ("&#60;&#233;&#x1F600;&#91;0m &amp;#27;", "<é\U0001f600[0m &#27;"),
    ],
)
def test_character_references(monkeypatch, chunk, written, read):
    monkeypatch.setattr(elements, "_CHUNK", chunk)
    xml = suite(f'<testcase name="a"><failure message="{written}"/></testcase>')
    assert results(xml.encode())["a"].message == read


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [
        ("latin1", "latin-1", "größe"),
        ("ISO_8859-1", "latin-1", "größe"),
        ("Cp1252", "cp1252", "5 €"),
        ("Shift_JIS", "shift_jis", "合計"),
        ("GBK", "gbk", "总计"),
        *(
            (other, "utf-8", "größe")
            for other in ["utf8", "utf-16", "US-ASCII", "unheard-of", "idna", "zlib"]
        ),
        ("unicode_escape", "utf-8", "\\ud800"),
    ],
)
def test_declared_encodings(declared, written, name):
    xml = f'<?xml version="1.0" encoding="{declared}"?><testsuite><testcase name="{name}"/></testsuite>'
    assert list(results(xml.encode(written))) == [name]


@pytest.mark.parametrize(
    ("message", "state"),
    [
        ("undefined method `discount' for an instance of Cart", "error"),
        ("undefined method `total' for nil:NilClass", "assertion"),
        ("wrong number of arguments (given 2, expected 1)", "error"),
        ("System.MissingMethodException : Method not found", "error"),
        ("System.IO.FileNotFoundException : prices.json", "error"),
        ("Assert.Throws() Failure: expected FileNotFoundException", "assertion"),
    ],
)
def test_ruby_and_dotnet_failures(message, state):
    xml = suite(f'<testcase name="a"><failure message="{message}"/></testcase>')
    assert states(xml.encode()) == {"a": state}


def test_dotnet_and_cypress_failures_have_their_test_file():
    trace = (
        "at Shop.Cart.Total() in /src/Cart.cs:line 4\nat Shop.CartTests.Adds() in /src/CartTests.cs:line 21"
    )
    dotnet = suite(f'<testcase classname="Shop.CartTests" name="adds"><failure>{trace}</failure></testcase>')
    failed = results(dotnet.encode())["adds"]
    assert (failed.path, failed.line) == ("/src/CartTests.cs", 21)
    cypress = suites(suite(name="Root Suite", file="cypress/e2e/cart.cy.js"), suite(FAIL, name="cart"))
    assert results(cypress.encode())["adds"].path == "cypress/e2e/cart.cy.js"
