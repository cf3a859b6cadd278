"""JUnit XML to test results."""

from closeout.formats.reports.junit.reader import read_junit

__all__ = ["read_junit"]
