import tracemalloc
from io import BytesIO
from pathlib import Path

import pytest

from closeout.formats.reports.junit import elements, read_junit
from tests.formats.reports.junit.reading import results, states, summary

FIXTURES = Path(__file__).with_name("fixtures")
SUREFIRE = (FIXTURES / "surefire.xml").read_bytes()


def test_surefire():
    assert states(SUREFIRE) == {
        "passes": "passed",
        "asserts": "assertion",
        "flaky": "passed",
        "imports": "error",
        "raises": "error",
        "skipped": "skipped",
        "shop.CartTest": "error",
    }
    report = summary(SUREFIRE)
    first = report.failures[0]
    assert (report.passed, report.failed, first.path, first.line) == (2, 4, "shop/CartTest.java", 17)
    assert first.message == "org.opentest4j.AssertionFailedError: expected: <5> but was: <4>"


def test_go():
    found = results((FIXTURES / "go.xml").read_bytes())
    assert [(name, r.state, r.path, r.line, r.message) for name, r in found.items()] == [
        ("TestPasses", "passed", None, None, ""),
        ("TestTotal", "assertion", "cart_test.go", 12, "cart_test.go:12: got 4, want 5"),
        ("TestSkipped", "skipped", None, None, ""),
        ("TestSlow", "error", None, None, "No test result found"),
        ("Failure", "error", None, None, "panic: test timed out after 1s"),
        ("[build failed]", "error", "tax/tax_test.go", 8, "tax/tax_test.go:8:2: undefined: Discount"),
    ]


@pytest.mark.parametrize(
    ("xml", "passed", "failed"),
    [
        ('<testsuite tests="9"/>', 0, 0),
        ('<testsuite><testcase><skipped/></testcase><testcase status="notrun"/></testsuite>', 0, 0),
        ('<testsuite failures="0"><testcase><skipped/><failure/></testcase></testsuite>', 0, 1),
        ('<testsuite><testcase status="failed"/></testsuite>', 0, 1),
        ('<testsuites errors="10"><testsuite><testcase/></testsuite></testsuites>', 1, 1),
        (
            '<testsuites errors="1"><testsuite errors="1"/><testsuite><testcase/></testsuite></testsuites>',
            1,
            1,
        ),
        ("<testsuite><testcase/><error>did not load</error></testsuite>", 1, 1),
        ('<testsuite failures="1"><testcase><flakyFailure/></testcase></testsuite>', 1, 0),
        (
            "<testsuite><testcase><system-out>&lt;error/> \x1b[31mFAIL</system-out></testcase></testsuite>",
            1,
            0,
        ),
    ],
)
def test_counts(xml, passed, failed):
    report = summary(xml.encode())
    assert (report.problem, report.passed, report.failed) == (None, passed, failed)


def test_all_failures_count_and_the_first_are_listed():
    data = b"<testsuite>" + b'<testcase name="t"><failure/></testcase>' * 70 + b"</testsuite>"
    assert (summary(data).failed, len(summary(data).failures)) == (70, 50)
    assert list(results(data))[:2] == ["t", "t #2"]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso-8859-1"]
)
def test_encodings_and_line_ends(encoding):
    text = SUREFIRE.decode().replace("\n", "\r\n")
    if encoding == "iso-8859-1":
        text = text.replace("UTF-8", encoding)
    assert results(text.encode(encoding)) == results(SUREFIRE)


BAD = {
    "is empty": b"",
    "is not valid XML": b"214 passed",
    "is cut short": SUREFIRE[:-30],
    "is not JUnit XML": b"<coverage/>",
    "has a DOCTYPE": b'<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite name="&a;"/>',
    "undefined entity": b"<testsuite>&a;</testsuite>",
    "junk after": b"<testsuite><testcase/></testsuite><testsuite errors='1'/>",
    "limit of 64": b"<testsuite>" * 65,
    "limit of 8 MB": b"<testsuite><!--" + b"x" * 9 * 2**20,
    "limit of 10000": b"<testsuite>" + b"".join(b"<a%d/>" % n for n in range(10_001)),
    "limit of 100 attributes": b"<testsuite " + b"".join(b'a%d="" ' % n for n in range(101)) + b"/>",
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_reports_name_the_cause_and_count_nothing(cause):
    report = summary(BAD[cause])
    assert report.problem.startswith("`junit.xml` ")
    assert cause in report.problem
    assert report.passed == 0


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(elements, "MAX_BYTES", 2**20)
    assert "limit of 1 MB" in summary(b"<testsuite>" + b" " * 2**20 + b"</testsuite>").problem


@pytest.mark.slow
def test_memory_does_not_grow_with_the_report():
    long_failure = b"<testcase><failure><![CDATA[" + b"trace\n" * 3 * 2**20 + b"]]></failure></testcase>"
    stream = BytesIO(b"<testsuite>" + long_failure + b'<testcase name="a test"/>' * 30_000 + b"</testsuite>")
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_junit(stream, "junit.xml")) == 30_001
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()
