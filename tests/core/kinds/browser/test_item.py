"""Which keys of a browser item a policy may combine."""

import pytest

from tests.support.story import POLICY, load

CONTAINER = "start: serve, container: {image: node}"
ONE_HOST = "must name one host, with a valid port, and no wildcard, user or password"
NO_START = "`container` is where `start` runs; add `start`, or remove it"
NO_PATH = "`items[0].allowOrigins[0]` must be an origin such as `https://cdn.example.com`, with no path"
LOOPBACK = "with `container`, the site is at `http://127.0.0.1` or `http://localhost`, on any port"


def text(url, keys):
    """The keys start on line 6."""
    return f"version: 1\nitems:\n- {{id: walk,\n   kind: browser,\n   url: '{url}',\n   {keys}}}\n"


def located(problems):
    return [(problem.line, problem.message) for problem in problems]


@pytest.mark.parametrize(
    ("url", "keys"),
    [
        ("http://127.0.0.1:3000/shop", CONTAINER),
        ("http://localhost", CONTAINER),
        ("https://shop.test", "start: serve"),
        ("https://shop.test", "allowOrigins: ['https://cdn.test/', 'http://X.test:8080']"),
    ],
)
def test_what_is_valid(url, keys):
    assert load(text(url, keys)).errors == ()


@pytest.mark.parametrize(
    ("url", "keys", "line", "error"),
    [
        ("https://*.shop.test", "", 5, f"`items[0].url` {ONE_HOST}"),
        ("https://shop.test", "allowOrigins: ['https://cdn.test/a']", 6, NO_PATH),
        ("https://shop.test", "allowOrigins: ['https://cdn.test?http://a']", 6, NO_PATH),
        ("http://shop.test", CONTAINER, 5, LOOPBACK),
        ("https://localhost", CONTAINER, 5, LOOPBACK),
        ("http://localhost", "container: {image: node}", 6, NO_START),
    ],
)
def test_what_is_refused(url, keys, line, error):
    assert located(load(text(url, keys)).errors) == [(line, error)]


def test_its_dockerfile_is_pinned_with_it():
    rules = POLICY, text("http://localhost", "start: serve, container: {\n   dockerfile: Dockerfile}")
    assert located(load((rules,)).warnings) == [(7, "the Dockerfile `Dockerfile` does not exist")]
    one, other = (load((rules, ("Dockerfile", f"FROM node:{version}"))) for version in (20, 22))
    assert one.item_digests["walk"] != other.item_digests["walk"]
