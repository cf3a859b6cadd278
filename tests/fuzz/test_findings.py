"""Inputs that once broke a reader. The large ones took from seconds to for ever, so size is their check."""

import difflib
import string
import zipfile
from itertools import pairwise
from unittest import mock

import pytest

from closeout.adapters.storage.zip_file import open_archive
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Commit
from closeout.core.people import agents
from closeout.formats.issue import read_issue
from tests.fuzz import readers
from tests.fuzz.contract import Pull
from tests.support.story import ADMIN, load, policy, sha


def outline(step, header, *rows, tags="@bdd-a"):
    table = "".join(f"|{row}|\n" for row in (header, *rows))
    return f"```gherkin\n{tags}\nScenario Outline: a\nGiven {step}\nExamples:\n{table}```\n"


@pytest.mark.parametrize("column", ["price ($", "price (USD)", "*", "[", "a+b", "(a+)+b"])
def test_a_columns_name_is_text(column):
    body = outline(f"<{column}> and <{'a' * 60}>", column, "9")
    readers.issue(body.encode())
    [declared] = read_issue("#1", "", body).scenarios
    assert declared.examples[0].steps == (f"9 and <{'a' * 60}>",)


LETTERS = string.ascii_lowercase
SWELLING = {
    "placeholders in values": outline(
        "<a>", "|".join(LETTERS[:-1]), "|".join(f"<{after}>" * 10 for _, after in pairwise(LETTERS))
    ),
    "a long value, often": outline("<a>" * 10_000, "a", "x" * 30_000),
    "a long step in many rows": outline("x" * 30_000, "a", *["1"] * 8000),
    "a long column in many rows": outline("x", "a" * 30_000, *["1"] * 8000),
    "many ids on a long step": outline(
        "x" * 30_000, "a", "1", tags=" ".join(f"@bdd-{n}" for n in range(3000))
    ),
    "many tags on many rows": outline("x", "a", *["1"] * 8000, tags="@bdd-a" + " @t" * 10_000),
    "many blocks": outline("x\n" + "And x\n" * 200, "a", *["1"] * 200) * 30,
}


@pytest.mark.parametrize("name", SWELLING)
def test_an_issue_cannot_swell(name):
    assert len(SWELLING[name]) < 65_536
    assert "past the limit of 4 MB" in read_issue("#1", "", SWELLING[name]).problems[0]


def test_a_large_honest_outline_is_within_the_limit():
    steps = "\nAnd ".join(
        f"the field <{letter}> of the order is shown to the buyer" for letter in LETTERS[:15]
    )
    [declared] = read_issue(
        "#1", "", outline(steps, "|".join(LETTERS[:15]), *["value|" * 14 + "x"] * 500)
    ).scenarios
    assert len(declared.examples) == 500


def test_a_policy_that_merges_many_mappings():
    text = "<<: [" + ",".join(f"{{k{number}: }}" for number in range(15_000)) + "]"
    assert "unknown key `k0`" in load(text).errors[0].message


def test_a_misspelt_provider_is_compared_with_few_of_many():
    known = ", ".join(f"{{provider: agent-{number}}}" for number in range(3000))
    with mock.patch("difflib.get_close_matches", wraps=difflib.get_close_matches) as compare:
        loaded = load(policy("{id: a, kind: review, providers: [codx]}", top=f"agents: [{known}]"))
    assert "did you mean `codex`?" in loaded.errors[0].message
    assert len(compare.call_args.args[1]) <= 50


def test_a_description_of_empty_lines():
    assert agents.requested_by("\n" * 1_000_000 + "x\n> Requested by: @max") == ["max"]


def test_a_trailer_of_open_brackets():
    pull = Pull(readers.GATE)
    message = f"Co-authored-by: {'<' * 1_000_000}\nCo-authored-by: C <noreply@anthropic.com>"
    pull.set(commits=(Commit(sha=sha("head"), message=message),))
    assert list(agents.implementers(readers.GATE.policy, pull.facts)) == ["claude"]


@pytest.mark.parametrize(
    "command",
    ["recheck<!-- a -->", "<!-- a --> recheck", "approve {} <!-- a --> ", "approve {}<!-- a --> phone"],
)
def test_hidden_text_is_no_part_of_a_command(command):
    body = f"/closeout {command.format(sha('head'))}"
    readers.comment(body.encode())
    assert not Pull(readers.GATE).say(ADMIN, body).refused


@pytest.mark.parametrize("mark", "`~")
def test_a_shorter_fence_does_not_end_a_code_block(mark):
    body = f"{mark * 4}\n{mark * 3}\n/closeout approve {sha('head')}\n{mark * 3}\n{mark * 4}"
    assert Pull(readers.GATE).say(ADMIN, body) is None


def test_a_zip_entry_that_starts_far_past_the_end(tmp_path):
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
        archive.writestr("bundle.json", "{}")
        archive.getinfo("bundle.json").header_offset = 2**63 - 1
    damaged = pytest.raises(Unreadable, match="it is damaged")
    with (tmp_path / "bundle.zip").open("rb") as file, damaged, open_archive(file) as opened:
        opened.read("bundle.json", 100)
