"""An item's whole result as text, with names in place of SHAs, for tests that hold its every word."""

import re
from textwrap import dedent

from tests.support.story import sha
from tests.support.wording import whole


def shown(story, id="tests"):
    return named(story, whole(story.item(id)))


def named(story, said):
    """A full SHA becomes `<HEAD>`, a short one `<head>`, and a command ID loses its zeros."""
    commits = {"head": story.facts.head, "old": sha("head"), "base": sha("base"), "other": sha("other")}
    for name, commit in commits.items():
        said = said.replace(commit, f"<{name.upper()}>").replace(commit[:7], f"<{name}>")
    return re.sub(r"cmd_0+", "cmd_", said)


def text(block):
    """A line that is indented further goes on from the one above."""
    return re.sub(r"\n +", " ", dedent(block).strip())
