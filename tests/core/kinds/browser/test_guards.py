"""Which addresses and controls the guards recognise."""

import pytest

from closeout.core.kinds.browser.guards import is_destructive, is_destructive_request, origin_of


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("http://Shop.test/cart?a=1", ("http", "shop.test", 80)),
        ("https://shop.test", ("https", "shop.test", 443)),
        ("https://shop.test:1", ("https", "shop.test", 1)),
        ("http://[::1]:3000", ("http", "::1", 3000)),
        ("https://bücher.test", ("https", "xn--bcher-kva.test", 443)),
    ],
)
def test_an_origin_has_one_spelling(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    "url",
    [
        "ftp://shop.test",
        "http://",
        "http://shop.test@other.test",
        "http://shop.test\\.other.test",
        "http://*.shop.test",
        "http://shop.test:0",
        "http://shop.test:65536",
        "http://[::1",
    ],
)
def test_an_address_that_parsers_could_read_differently_has_no_origin(url):
    assert origin_of(url) is None


@pytest.mark.parametrize(
    "label", ["DELETE", "deleteAll", "De\u00adlete row", "\uff24elete", "Pay $5", "Place  your order"]
)
def test_a_destructive_word_is_found_however_it_is_written(label):
    assert is_destructive(["Row 1", label])


def test_a_longer_word_is_not_destructive():
    assert not is_destructive(["Deleted items", "Payment methods", "Sender", "Display", "PREPAY"])


@pytest.mark.parametrize(
    ("link", "destructive"),
    [(" MAILTO:a@shop.test", True), ("tel:1", True), ("sms:1", True), ("/tel", False)],
)
def test_a_link_that_starts_another_program_is_destructive(link, destructive):
    assert is_destructive(["Contact"], link) == destructive


@pytest.mark.parametrize(
    ("method", "path", "destructive"),
    [
        ("DELETE", "/books/1", True),
        ("POST", "/books/1/%64elete", True),
        ("POST", "/books", False),
        ("GET", "/books?title=delete", False),
    ],
)
def test_a_request_is_destructive_by_its_method_or_path(method, path, destructive):
    assert is_destructive_request(method, f"https://pay.test{path}") == destructive
