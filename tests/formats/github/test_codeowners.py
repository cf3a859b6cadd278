import itertools
import random

import pytest

from closeout.core.model.errors import Unreadable
from closeout.core.people.code_owners import fewest
from closeout.formats.github.codeowners import MAX_BYTES, owners_of, read_rules

RULES = "* @all\n*.js @Js-Team me@example.com # scripts\n/apps/ @acme/apps\n/apps/github\n"
PATHS = ["README.md", "a/b.js", "apps/x.js", "apps/github/y.js"]


def owners(text, *paths):
    return owners_of(read_rules(text if isinstance(text, bytes) else text.encode(), "CODEOWNERS"), paths)


@pytest.mark.parametrize(
    ("pattern", "owned", "others"),
    [
        ("*", ["a", "a/b/.c"], []),
        ("*.js", ["a.js", "x/y/a.js"], ["a.jsx", "a.JS"]),
        ("/build/logs/", ["build/logs/a", "build/logs/x/a"], ["x/build/logs/a", "build/logs"]),
        ("docs/*", ["docs/getting-started.md"], ["docs/build-app/troubleshooting.md", "x/docs/a.md"]),
        ("apps/", ["apps/a", "x/apps/y/a"], ["apps", "myapps/a"]),
        ("/docs/", ["docs/a", "docs/x/a"], ["x/docs/a"]),
        ("**/logs", ["build/logs/a", "deeply/nested/logs/x/a", "logs/a"], ["catalogs/a"]),
        ("/apps/github", ["apps/github", "apps/github/a"], ["apps/github2/a"]),
        ("/*", ["a"], ["x/a"]),
        ("a/**/b", ["a/b", "a/x/y/b/c"], ["x/a/b"]),
        ("/a**b", ["axb"], ["a/b"]),
        ("/a/**", ["a/x/y"], ["a"]),
        (r"my\ docs/", ["my docs/a"], ["my/a"]),
        (r"/pages/\[id\].js", ["pages/[id].js"], ["pages/i.js"]),
        ("[ab].js", [], ["a.js"]),
        ("!a.js", [], ["a.js", "b.js"]),
        (r"\#a", [], ["#a"]),
        ("/c#/", ["c#/a"], ["c/a"]),
    ],
)
def test_patterns_match_as_github_documents(pattern, owned, others):
    assert list(owners(f"{pattern} @ann", *owned, *others)) == owned


def test_the_last_rule_decides_and_may_have_no_owner():
    assert owners(RULES, *PATHS) == {
        "README.md": ("@all",),
        "a/b.js": ("@js-team", "me@example.com"),
        "apps/x.js": ("@acme/apps",),
    }


def test_an_invalid_line_is_skipped():
    assert owners("* @all\n*.js ann\n*.js @a/b/c\n", "a.js") == {"a.js": ("@all",)}


@pytest.mark.parametrize(
    "saved",
    [
        RULES.replace("\n", "\r\n").encode("utf-8-sig"),
        RULES.replace("\n", "\r").encode("utf-16"),
        RULES.replace("\n", " \t\n\n  ").replace(" @", "\t\xa0@").encode(),
    ],
)
def test_how_it_was_saved_changes_nothing(saved):
    assert owners(saved, *PATHS) == owners(RULES, *PATHS)


def test_a_file_that_github_would_not_load_is_refused():
    with pytest.raises(Unreadable, match="3 MB"):
        owners(b"#" * (MAX_BYTES + 1))


def test_no_smaller_set_of_owners_would_do():
    generator = random.Random(1)
    for _ in range(200):
        choices = [generator.sample("abcdefg", generator.randint(1, 3)) for _ in range(8)]
        found = fewest(choices)
        smaller = itertools.combinations("abcdefg", len(found) - 1)
        covers = [all(set(names) & set(choice) for choice in choices) for names in (found, *smaller)]
        assert covers[0]
        assert not any(covers[1:])
