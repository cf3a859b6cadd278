"""Test reports, read into summaries and results."""
