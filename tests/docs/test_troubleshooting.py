"""A reader who searches the troubleshooting page for a message finds it."""

from tests.docs.support import DOCS, first_cells, source_strings


def test_every_quoted_message_is_in_the_source():
    quotes = [cell.strip('"') for cell in first_cells(DOCS / "troubleshooting.md") if cell.startswith('"')]
    source = "\n".join(source_strings())
    assert quotes
    assert [quote for quote in quotes if not all(part in source for part in quote.split("…"))] == []
