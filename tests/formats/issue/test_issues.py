import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from closeout.core.model.errors import Unreadable
from closeout.core.model.issues import Declared, Example, revision_of
from closeout.formats.issue import read_issue, read_issue_file

SCENARIO = "@bdd-add\nScenario: Add\n  Given a cart\n  Then it holds 1\n"
ADD = Declared("add", (Example(("a cart", "it holds 1")),))


def issue(body):
    return read_issue("#1", "Cart", body)


def fenced(text, language="gherkin"):
    return f"Please:\n\n```{language}\n{text}```\nThanks."


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("body", "ids"),
    [
        ("- [ ] @bdd-a\n- [x] `@bdd-b`: text\n1. **@bdd-c**, _@bdd-d_ (@bdd-e_1).", "a b c d e_1"),
        ("@bdd-cart-add. @bdd-1.2, @bdd-x/@bdd-y; @bdd-größe- @bdd-cart-add", "cart-add 1.2 x y größe"),
        ("qa@bdd-team.example https://example.com/@bdd-blog @bdd-<id> @bdd- @BDD-a", ""),
        ("<!-- @bdd-a --> @bdd-b <!-- @bdd-c\n@bdd-d --> @bdd-e", "b e"),
        ("<!--\n\n```gherkin\n" + SCENARIO + "```\n\n-->\n@bdd-b", "b"),
        ("<!-- never closed\n@bdd-a", "a"),
        ("<!--> @bdd-a -->", "a"),
        ("`<!--` @bdd-a `-->` \\<!-- @bdd-b -->", "a b"),
        ("```html\n<!--\n```\n@bdd-a\n```\n-->\n```", "a"),
        ("a stray <!-- in a sentence\n\n@bdd-a\n\n<!-- note -->", "a"),
        ("```gherkin\n@bdd-a\n@bdd-b\n```", "a b"),
        ("```sh\nnpx cucumber-js --tags @bdd-a\n```", "a"),
        ("Background: we lose carts.\n\n- @bdd-a\n- @bdd-b\n\nWhen done, tell me.", "a b"),
        ("Feature: carts\nBackground: we lose them\nBackground: see @bdd-a", "a"),
        ("- @bdd-a\n- @bdd-b\n\nBackground: we lose carts.", "a b"),
        ("@bdd-a\nNote: it is slow.\n\nBackground: we lose carts.", "a"),
        ("@bdd-a\nScenario: Only a name\n", "a"),
    ],
)
def test_tags_count_outside_comments(body, ids):
    found = issue(body)
    assert (found.scenarios, found.problems) == (tuple(map(Declared, ids.split())), ())


@pytest.mark.parametrize(
    "body",
    [
        fenced(SCENARIO),
        fenced(SCENARIO, ""),
        fenced("@shop\nFeature: Cart\n  About carts.\n\n" + SCENARIO),
        fenced(SCENARIO.replace("Add", "Another name").replace("Then", "And")),
        fenced("Feature: One\nScenario: x\n  Given y\n\n@two\nFeature: Two\n" + SCENARIO),
        fenced("# language: de\n@bdd-add\nSzenario: x\n  Angenommen a cart\n  Dann it holds 1\n"),
        "# language: fr\n@bdd-add\nScénario: x\n  Soit a cart\n  Alors it holds 1\n",
        "~~~\n" + SCENARIO,
        prefixed("> ", fenced(SCENARIO)),
        "1. First\n" + prefixed("   ", fenced(SCENARIO)),
        prefixed("    ", SCENARIO),
        "Some words.\n" + SCENARIO + "\nWhen that works, tell me.\n\n* a note",
        SCENARIO + "## Notes\nNone.",
        SCENARIO + "- a note",
        "Background: we lose carts.\n\nWhen a user leaves, it is gone.\n\n" + SCENARIO,
        SCENARIO.replace("  ", ""),
        SCENARIO.replace("\n", "\n\n"),
        "- `@bdd-add`\n  Scenario: Add\n    Given a cart\n    Then it holds 1",
        "See @bdd-add.\n" + fenced(SCENARIO) + "\n" + fenced(SCENARIO),
    ],
)
def test_layout_does_not_change_what_is_spelled_out(body):
    found = issue(body)
    assert (found.scenarios, found.problems) == ((ADD,), ())


@pytest.mark.parametrize("delimiter", ['"""', "```"])
@pytest.mark.parametrize("wrap", [str, fenced])
def test_a_doc_string_is_part_of_its_step(delimiter, wrap):
    doc_string = prefixed("    ", f"{delimiter}\nFeature: no\n\n# yes\n{delimiter}\n")
    [declared] = issue(wrap(f"@bdd-a\nScenario: x\n  Given text\n{doc_string}  Then done\n")).scenarios
    assert declared.examples == (Example(('text\n"""\nFeature: no\n\n# yes\n"""', "done")),)


@pytest.mark.parametrize(
    ("body", "line", "reason"),
    [
        (fenced(SCENARIO.replace("Then", "Thne")), 7, "`Thne it holds 1` is not"),
        (SCENARIO.replace("Then", "Thne"), 4, "`Thne it holds 1` is not"),
        (fenced(SCENARIO.replace("Scenario", "Scenaro"), ""), 5, "`Scenaro: Add` is not"),
        (SCENARIO.replace("Scenario", "Scenaro"), 2, "`Scenaro: Add` is not"),
        ("@bdd-a\nGiven a cart", 2, "`Given a cart` is not"),
        (fenced("@bdd-a\nScenario: x\n  given a cart\n"), 5, "text but no steps"),
        (fenced("@bdd-a Scenario: x\n  Given a cart\n"), 4, "whitespace"),
        (fenced("Scenario: x @bdd-a\n  Given a cart\n"), 4, "line of its own"),
        (fenced(SCENARIO + "  | a | b |\n  | 1 |\n"), 9, "cell count"),
        (fenced(SCENARIO + '  """\n  open\n'), 9, "doc string"),
        (fenced("# language: xx\n" + SCENARIO), 4, "not supported"),
        (SCENARIO + "  And x\n" * 400 + "Examples:\n" + "|n|\n" * 400, 1, "limit"),
    ],
    ids=range(12),
)
def test_gherkin_that_cannot_be_read_is_a_problem(body, line, reason):
    found = issue(body)
    [problem] = found.problems
    assert f"`#1` cannot be read at line {line}: " in problem
    assert reason in problem
    assert len(found.scenarios) == 1


def test_broken_gherkin_with_no_id_is_none_of_our_business():
    assert issue(fenced("Scenario: x\n  Given y\n  nonsense\n")).problems == ()


def test_the_digest_ignores_line_ends_outer_whitespace_and_ticks():
    body = "Do:\n- [ ] one\n  1. [ ] two\n"
    assert read_issue("#2", " Cart ", "\n" + body.replace("[ ]", "[X]").replace("\n", "\r\n")).digest == (
        issue(body).digest
    )
    others = [issue(body + "."), read_issue("#1", "Carts", body), issue("a[x]"), issue("a[ ]")]
    others += [issue(fenced("- [x] a\n")), issue(fenced("- [ ] a\n")), issue(body + "<!-- x -->")]
    assert len({found.digest for found in [issue(body), *others]}) == 8


def test_a_revision_depends_on_the_texts_alone():
    one, two = issue("one"), issue("two")
    assert revision_of([one, two]) == revision_of([two, read_issue("other.md", "Cart", "one")])
    assert len({revision_of([]), revision_of([one]), revision_of([two]), revision_of([one, two])}) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_reads_like_the_issue(encoding):
    data = f"\n# Cart\n\n{SCENARIO}".replace("\n", "\r\n").encode(encoding)
    assert read_issue_file("#1", data) == issue(SCENARIO)


def test_a_language_line_is_no_title():
    text = "# language: de\n@bdd-add\nSzenario: x\n  Angenommen a cart\n  Dann it holds 1\n"
    assert read_issue_file("cart.feature", text.encode()).scenarios == (ADD,)


@pytest.mark.parametrize(("data", "cause"), [(b"caf\xe9", "not UTF-8"), (b" " * 2**21, "1 MB")], ids=range(2))
def test_a_bad_file_is_unreadable(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_issue_file("issue.md", data)


FRAGMENTS = [
    *["```", "```gherkin", '"""', "<!--", "> ", "- ", "  ", "`", "\ud800", "@", "@x ", "# language: ja"],
    *["Feature:", "Rule:", "Background:", "Scenario: ", "Examples:", "Given ", "| a |", "|", "x", "@bdd-b "],
    *["\n"] * 12,
]


@seed(3)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25), st.lists(st.sampled_from(FRAGMENTS), max_size=25))
def test_no_text_but_a_closed_comment_hides_a_tag(before, after):
    found = issue("".join([*before, "\n@bdd-a\n", *after]))
    assert "a" in [declared.id for declared in found.scenarios]


@pytest.mark.parametrize(("ids", "rows", "fits"), [(1, 390, True), (1, 420, False), (2, 210, False)])
def test_filled_in_examples_count_once_for_each_id(ids, rows, fits):
    tags, table = " ".join(f"@bdd-{n}" for n in range(ids)), "| 1 |\n" * rows
    outline = f"{tags}\nScenario Outline: Big\nGiven <n> {'x' * 10_000}\nExamples:\n| n |\n{table}"
    assert bool(read_issue("#1", "Big", f"```gherkin\n{outline}```").problems) != fits
