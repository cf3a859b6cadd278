"""Cucumber Messages (NDJSON) to the summary that the ledger keeps."""

from closeout.formats.reports.cucumber.reader import read_cucumber

__all__ = ["read_cucumber"]
