import re
from itertools import product
from random import Random

import pytest

from closeout.core.model.globs import finds, matches, matching


@pytest.mark.parametrize(
    ("pattern", "hits", "misses"),
    [
        ("web/", ["web/a", "web/.x/b", "web/a\nb"], ["web", "website/a", "x/web/a"]),
        ("web/**", ["web/a", "web/a/b"], ["web", "Web/a"]),
        ("*.py", ["a.py", ".a.py"], ["x/a.py", "a.pyc"]),
        ("**/conftest.py", ["conftest.py", ".a/b/conftest.py"], ["aconftest.py"]),
        ("a?b", ["a-b"], ["a/b", "ab"]),
        ("**.js", ["a.js", "x/y/a.js"], ["a.jsx"]),
        ("src**", ["src", "src2/a/b"], ["lib/src"]),
        ("a/**/b", ["a/b", "a/x/y/b"], ["a/xb"]),
        ("**/build/", ["build/a", "x/build/a/b"], ["x/build"]),
        ("app/[id]/", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("(shop)/{{name}}/!x", ["(shop)/{{name}}/!x"], ["shop/name/x"]),
        ("cafe\u0301/", ["caf\u00e9/a", "cafe\u0301/a"], ["cafe/a"]),
        ("**", ["a", ".a/b"], []),
    ],
)
def test_pattern(pattern, hits, misses):
    assert matching(hits + misses, [pattern]) == hits


def test_any_pattern_may_match():
    assert matches("b", ["a", "b"])
    assert not matches("b", [])


@pytest.mark.parametrize(
    ("path", "pattern", "found"),
    [
        ("web/junit.xml", "**/junit.xml", True),
        ("web/junit.xml", "*.xml", False),
        ("web/node_modules/a/junit.xml", "**/junit.xml", False),
        ("web/node_modules/a/junit.xml", "web/node_modules/**", True),
    ],
)
def test_reports_are_not_looked_for_among_dependencies_unless_the_pattern_says_so(path, pattern, found):
    assert finds(path, [pattern]) == found


def by_backtracking(pattern):
    """The plain translation, which is too slow for many wildcards."""
    pieces = re.split(r"((?:(?<=/)|^)(?:\*{2,}/)+|\*+|\?)", pattern + "**" * pattern.endswith("/"))
    wild = {"?": "[^/]", "*": "[^/]*"}
    pieces[1::2] = ["(?:.*/)?" if piece.endswith("/") else wild.get(piece, ".*") for piece in pieces[1::2]]
    return re.compile("".join(pieces))


def test_never_trying_a_wildcard_again_loses_no_match():
    paths = ["".join(letters) for size in range(1, 7) for letters in product("ab/", repeat=size)]
    choose = Random(0).choices
    for pattern in (
        "".join(choose(["a", "b", "/", "?", "*", "*", "**", "**/"], k=n % 7 + 1)) for n in range(400)
    ):
        assert matching(paths, [pattern]) == list(filter(by_backtracking(pattern).fullmatch, paths)), pattern
