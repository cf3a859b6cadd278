import pytest

from closeout.core.model.globs import matches, matching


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
