import re
import subprocess
import sys

import pytest

from closeout.core.model.errors import Unreadable
from closeout.formats import markdown
from closeout.formats.github.comment_commands import read_command
from closeout.formats.issue import read_issue

COMMAND = "/closeout approve abc1234"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "body",
    [
        *["- ```\n  {}\n  ```", "1. ~~~\n   {}\n   ~~~", "- a\n\n  ```\n  {}", "> ```\n> {}\n> ```"],
        *["```\n    ```\n{}\n```", "```\n``` no\n{}\n```", "    {}", "\t{}", "- a\n\n      {}"],
        *["<pre>\n{}\n</pre>", "<PRE>\n\n{}", "<div><pre>\n\n{}\n\n</pre>", "<code>\n\n{}\n\n</code>"],
        *["Write <code>\n{}\n</code>", "Write `\n{}\n`", "Write ``a `\n{}\n``", "- <!--\n  {}\n  -->"],
        *["<!--\n\n{}\n\n-->", "<!--\n{}", "a <!--\n{}\n-->", "<div><!--\n\n{}\n\n-->"],
        *["> {}", "> They wrote:\n{}", "> - a\n{}", "<blockquote>\n\n{}\n\n</blockquote>"],
        *["<del>\n{}\n</del>", "~~Not\n{}\nyet~~", "<template>\n{}\n</template>", "[^1]: A note\n{}"],
        *['[a](b "\n{}\n")', "![\n{}\n](b)", '[a]: b "\n{}\n"', 'a <b title="\n{}\n">'],
    ],
)
def test_an_example_a_quotation_or_hidden_text_is_no_command(body, newline):
    assert read_command(body.format(COMMAND).replace("\n", newline)) is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "body",
    [
        *["{}", "   {}", "Thanks!\n{}", "> They wrote\n\n{}", "- a note\n{}", "<!-- a -->\n{}"],
        *["```\n/closeout help\n```\n{}", "- ```\n  a\n  ```\n\n{}", "<pre>a</pre>\n\n{}", "</code>\n\n{}"],
        *[
            "A stray `\n\n{}",
            "`<!--` and `<pre>`\n{}",
            "<details>\n{}",
            "[^1]: A note\n\n{}",
            "<![x]>\n\n<div><![y]>\n\n{}",
        ],
    ],
)
def test_a_command_in_the_writers_own_words_counts(body, newline):
    assert read_command(body.format(COMMAND).replace("\n", newline)) == " approve abc1234"


def test_the_text_after_a_command_is_kept_as_written():
    rest = " retry `tests` *now*\n\n```\n<!-- a -->\n```"
    assert read_command(f"/closeout{rest}") == rest


def test_the_caller_chooses_whether_quotes_are_prose():
    text = "> n1\n\n`n2` n3\n\n    n4\n\n~~~\nn5\n~~~\n<!-- n6 -->"
    assert [found[0] for found in markdown.in_prose(re.compile(r"n\d"), text, markdown.CODE)] == ["n1", "n3"]


@pytest.mark.parametrize("text", ["> #\na\n" * 2000, "- " * 200 + "a\n"], ids=["reread", "deep"])
def test_intricate_text_gives_no_command_and_hides_no_tag(text):
    with pytest.raises(Unreadable):
        markdown.parser().parse(text)
    assert read_command(f"{text}\n{COMMAND}") is None
    assert [declared.id for declared in read_issue("#1", "", f"{text}\n@bdd-a").scenarios] == ["a"]


@pytest.mark.parametrize(
    "body",
    [
        "Do:\n\n    ```gherkin\n    @bdd-a\n    Scenario: x\n      Given y\n    ```\nThanks",
        "1. Do:\n   ```gherkin\n@bdd-a\nScenario: x\n  Given y\n   ```\nThanks",
        "- Do:\n    - ```gherkin\n      @bdd-a\n      Scenario: x\n        Given y\n      ```",
        "<details>\n```gherkin\n@bdd-a\nScenario: x\n  Given y\n```\n</details>",
        "<!-- a slip\n```gherkin\n@bdd-a\nScenario: x\n  Given y\n```",
    ],
)
def test_a_slip_of_layout_in_an_issue_is_forgiven(body):
    [declared] = read_issue("#1", "", body).scenarios
    assert declared.examples[0].steps == ("y",)


@pytest.mark.parametrize("container", ["> ", "- ", "> - "])
def test_a_comment_in_an_issue_may_outlast_its_container(container):
    found = read_issue("#1", "", f"{container}<!--\n\n@bdd-a\n-->\n@bdd-b")
    assert [declared.id for declared in found.scenarios] == ["b"]


def test_status_does_not_import_the_parser():
    script = "import sys, closeout.interfaces.cli.status; sys.exit('markdown_it' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
