"""Inputs that once broke a reader. The large ones took from seconds to for ever, so size is their check."""

import difflib
import json
import string
import tarfile
import zipfile
from itertools import pairwise
from unittest import mock

import pytest

from closeout.adapters.browser.hiding import HiddenTexts
from closeout.adapters.github import review_claims
from closeout.adapters.github.kept_cache import KeptCache
from closeout.adapters.storage.zip_file import open_archive
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Commit
from closeout.core.people import agents
from closeout.core.reviews.bots.reading import label
from closeout.formats.archives import read_tar
from closeout.formats.github import matrix
from closeout.formats.github.codeowners import read_rules
from closeout.formats.github.expressions import UNKNOWN, evaluate
from closeout.formats.github.jobs import find_jobs
from closeout.formats.github.path_filters import item_scope
from closeout.formats.github.workflows import read_workflows
from closeout.formats.issue import read_issue
from closeout.formats.project.settings_file import values_of
from closeout.formats.reports.feature_lines import scenario_names
from closeout.workflows.action import state
from closeout.workflows.setup.init.calls import call_of
from closeout.workflows.setup.init.commands import suite_of
from closeout.workflows.setup.init.project import Folder
from tests.fuzz import made_seeds, readers, repository_readers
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


def pax(**records):
    header = tarfile.TarInfo("top/a")
    header.pax_headers = records
    return header.tobuf(tarfile.PAX_FORMAT) + bytes(1024)


def long_names(count):
    header = tarfile.TarInfo("top")
    header.type = tarfile.GNUTYPE_LONGNAME
    return header.tobuf(tarfile.GNU_FORMAT) * count


DAMAGED_TARS = {
    "a time that is no number": pax(mtime="nan"),
    "an endless time": pax(mtime="inf"),
    "a negative size": pax(size="-5"),
    "a sparse map that is no number": pax(**{"GNU.sparse.map": "a"}),
    "a chain of long names": long_names(2000),
    "half a gzip header": b"\x1f\x8b\x08",
}


@pytest.mark.parametrize("name", DAMAGED_TARS)
def test_a_damaged_tar_archive(name):
    with pytest.raises(Unreadable, match="damaged or cut short"):
        list(read_tar([DAMAGED_TARS[name]], 100, 100))


@pytest.mark.parametrize("word", ["nİt", "n\N{LATIN SMALL LETTER DOTLESS I}t"])
def test_a_label_is_spelled_in_ascii(word):
    assert label(f"{word}: a name") is None
    assert label("NIT: a name") == "P3"


def test_a_status_address_that_repeats_itself():
    assert review_claims.read("/actions/runs/1?" * 100_000 + "\n") is None


def test_a_cache_that_is_nested_too_deeply_is_empty():
    assert KeptCache(b'{"values":{"a":' + b"[" * 9000).dump() == KeptCache().dump()


@pytest.mark.parametrize("unit", [" ", "\\", "'", " +", '\\"', " %20"])
def test_a_page_that_nearly_shows_a_secret_of_repeated_marks(unit):
    secret, nearly = f"a{unit * 60}b", f"a{unit * 100}c"
    hidden = HiddenTexts("")
    hidden.add_secrets([secret])
    assert hidden.hide(f"{nearly} {secret} {json.dumps(secret)}") == f'{nearly} *** "***"'


def test_a_feature_file_cannot_swell():
    values = "|".join(f"<{after}>" * 10 for after in LETTERS[1:])
    text = f"Feature: a\nScenario Outline: <a>\nGiven b\nExamples:\n|{'|'.join(LETTERS[:-1])}|\n|{values}|"
    assert scenario_names(text) == []


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        pytest.param("fromJSON('[1]')[fromJSON('1e999')]", UNKNOWN, id="an endless index"),
        pytest.param(f"fromJSON('{10**400}') > 1", UNKNOWN, id="a huge number"),
        pytest.param("format('{0}{0}{0}{0}', " * 30 + "'a'" + ")" * 30, UNKNOWN, id="nested formats"),
        pytest.param("join(fromJSON('[1,2,3,4]'), " * 30 + "'a'" + ")" * 30, UNKNOWN, id="nested joins"),
        ("join(fromJSON('[1, 2]'), 0)", "102"),
        ("join('text')", "text"),
    ],
)
def test_an_awkward_expression(expression, value):
    assert evaluate(expression, {}) == value


def workflow(text):
    [found], _ = read_workflows({".github/workflows/a.yml": text.encode()})
    return found


def test_lists_where_a_workflow_has_names():
    inputs = "on: {workflow_call: {inputs: {a: {type: [a]}}}}\njobs: {b: {steps: [{id: [a]}]}}"
    caller = "on: push\njobs: {a: {uses: ./.github/workflows/b.yml}}"
    found, _ = read_workflows(
        {".github/workflows/a.yml": caller.encode(), ".github/workflows/b.yml": inputs.encode()}
    )
    assert [job.id for job in find_jobs(found, "main")] == ["a", "b"]


@pytest.mark.parametrize("key", ["paths", "paths-ignore"])
def test_a_path_filter_of_open_brackets(key):
    pattern = "[a" * 200_000
    assert [*item_scope(workflow(f"on: {{pull_request: {{{key}: ['{pattern}']}}}}")).values()] == [[pattern]]


def test_a_matrix_that_compares_many_legs_with_many_additions():
    assert matrix.legs({"a": [*range(64)], "b": [*range(64)], "include": [{"a": 1}] * 20_000}) is None


def test_an_owner_of_many_dots():
    assert read_rules(b"* a@" + b"." * 1_000_000 + b"@", "CODEOWNERS") == []


SECTIONS = "".join(f"[{number}]\n" for number in range(200))


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("a.toml", "a." * 100_000 + "b = 1", "limit of 100"),
        ("a.toml", "a = {" + "'b' . " * 100_000 + "c = 1}", "limit of 100"),
        ("a.ini", "[a]\nb" + " " * 1_000_000 + "c", "line  2"),
        ("a.ini", "[a]\n" + "b\n" * 500_000, "limit of 10,000 lines"),
        ("a.ini", "[DEFAULT]\n" + "".join(f"{n}=\n" for n in range(200)) + SECTIONS, "limit of 10,000 lines"),
    ],
    ids=["dotted key", "inline dotted key", "spaces", "bad lines", "defaults"],
)
def test_a_settings_file_that_would_take_hours(path, text, cause):
    with pytest.raises(Unreadable, match=cause):
        values_of(["a"], path, text.encode())


def test_settings_files_just_within_the_limits():
    assert "'b': 1" in values_of(["a"], "a.toml", b"a." * 99 + b"b = 1")
    assert "'b c': 'd = e'" in values_of(["a"], "a.ini", b"[a]\nb c  :  d = e" + b"\n" * 9999)


def test_commands_of_many_launchers_options_or_open_variables():
    assert call_of("env " * 5000 + "jest") is None
    assert call_of("npx " + "-p a " * 30_000 + "jest").program == "jest"
    assert call_of("jest " + "${" * 100_000).program == "jest"
    assert call_of('jest $(ls $(pwd) "a b") c').after == ['$(ls $(pwd) "a b")', "c"]


def test_scripts_that_all_start_each_other(tmp_path):
    scripts = {f"test:{n}": "run-s test:*" for n in range(40)}
    scripts |= {"test": "run-s test:*", "test:unit": f"vitest '{'>' * 200_000}' &"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    suite = suite_of(Folder(tmp_path, frozenset(["package.json"])), "npm test")
    assert (suite.runner, suite.reports) == ("vitest", {})


@pytest.mark.parametrize(
    "name", ["pull/a", "pull/../../a", "pull/" + "9" * 5000], ids=["text", "path", "long"]
)
def test_a_gate_state_with_a_subject_that_is_no_pull_request(name):
    index = json.loads(next(seed for seed in made_seeds.documents() if b'"subjects"' in seed))
    [judged] = index["subjects"].values()
    archive = mock.Mock(read=lambda *_: json.dumps(index | {"subjects": {name: judged}}).encode())
    with pytest.raises(Unreadable, match="cannot be read"):
        state._index(archive)


def test_path_filters_that_a_policy_would_refuse():
    listed = "['src/**', '../a', 'a\\*', '!docs/(a|b)/**', '!/', '!a\\!b']"
    scope = item_scope(workflow(f"on: {{pull_request: {{paths: {listed}}}}}"))
    assert scope == {"paths": ["src/**"], "exceptPaths": ["docs/(a?b)/**", "a?b"]}


@pytest.mark.parametrize(
    "step",
    [
        pytest.param(f"{{run: pytest, timeout-minutes: '{'9' * 5000}'}}", id="a long timeout"),
        r"{run: 'pytest --junitxml=out\a.xml'}",
        "{run: pytest --junitxml=..}",
        "{run: 'pytest --junitxml=!a.xml'}",
        r"{run: pytest, working-directory: 'a\b'}",
    ],
)
def test_init_writes_a_policy_that_loads(step):
    job = f"{{runs-on: ubuntu-latest, steps: [{{uses: actions/checkout@v4}}, {step}]}}"
    ci = f"-- .github/workflows/ci.yml --\non: pull_request\njobs: {{test: {job}}}\n"
    repository_readers.init(f"{ci}-- pytest.ini --\n-- tests/test_a.py --\n".encode())
