"""The architecture page leads to files and names that exist."""

import re

from tests.docs.support import DOCS, SOURCE, spans
from tests.support import tools

PAGE = DOCS / "architecture.md"


def located(path):
    return (tools.ROOT if path.startswith(("bot/", "tests/", "policies/")) else SOURCE) / path


def test_every_path_exists():
    code = [span.content for span in spans(PAGE) if span.type == "code_inline"]
    paths = [text for text in code if re.fullmatch(r"\w+/[\w./-]*|\w+\.py", text)]
    assert paths
    assert [path for path in paths if not located(path).exists()] == []


def test_every_name_is_defined_in_the_file_that_the_page_gives():
    names = re.findall(r"`(\w+)`\s+in\s+`([\w/]+\.py)`", PAGE.read_text())
    assert names
    for name, path in names:
        assert re.search(rf"^(class |def )?{name}\b", located(path).read_text(), re.M), (name, path)
