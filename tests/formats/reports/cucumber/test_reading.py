import codecs
import io
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from closeout.core.model.errors import Unreadable
from closeout.core.model.scenarios import CucumberSummary
from closeout.formats.reports.cucumber import lines, read_cucumber
from tests.formats.reports.cucumber.streams import judge, messages, ndjson, of_kind, read, stream

GOOD = stream("all-pass")
PROOFS = ["all-pass", "retry-flaky", "outline-all-pass"]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + GOOD,
        GOOD.replace(b"\n", b"\r\n"),
        GOOD.replace(b"\n", b"\n \n\n"),
        GOOD.rstrip(),
        GOOD.decode().replace("\n", "\r\n").encode("utf-16"),
        GOOD.decode().encode("utf-16-be"),
        GOOD + b'{"newInVersion99": {"id": 1}}\n',
        GOOD.replace(b'{"pickle":{', b'{"source":null,"pickle":{"new":[1],'),
        GOOD.replace(b'"status":', b'"message":null,"status":'),
    ],
    ids=["bom", "crlf", "blank", "no-newline", "utf-16", "no-mark", "new-message", "new-field", "nulls"],
)
def test_harmless_differences_give_the_same_summary(data):
    assert read(data) == read(GOOD)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_line_may_span_chunks(encoding):
    attachment = '{"attachment":{"body":"%s"}}\n' % ("é🛒" * 100_000)
    assert read((attachment + GOOD.decode()).encode(encoding)) == read(GOOD)


def test_a_summary_survives_the_ledger_even_with_lone_surrogates():
    for data in stream("lone-surrogate"), GOOD.replace(b"Add one item", rb"Add \ud83d"):
        summary = read(data)
        assert summary.pickles
        assert not [problem for problem in summary.problems if ": line " in problem]
        assert msgspec.json.decode(msgspec.json.encode(summary), type=CucumberSummary) == summary


def test_the_stored_form_of_a_pickle_is_fixed():
    stored = b'[0,4,"Pay by card",["@bdd-pay"],[3],["d95a4c044e411ce6"],"passed",true,""]'
    assert msgspec.json.encode(read(stream("retry-flaky")).pickles[0]) == stored


@pytest.mark.parametrize(
    "line",
    [
        b"2 scenarios (2 passed)",
        b'{"level":"info","msg":"listening"}',
        b"{}",
        b"[1]",
        b"null",
        b'{"pickle":7}',
        b'{"pickle":{"id":["a"],"uri":"x"}}',
        b'{"testRunFinished":{"success":"true"}}',
        b'{"testStepStarted":{"cut',
        b'{"hook":{}}{"hook":{}}',
        b'{"source":{"uri":"\xff"}}',
        b'{"hook":{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}}",
        b'{"testCaseStarted":{"attempt":' + b"9" * 5000 + b"}}",
    ],
    ids=lambda line: repr(line[:30]),
)
def test_any_other_line_is_named_and_the_rest_is_read(line):
    first, rest = GOOD.split(b"\n", 1)
    result = judge(b"\n".join([first, line, rest]))
    [problem] = result.problems
    assert "line 2 is not a Cucumber message" in problem
    assert "message:FILE" in problem
    assert result.counts == {"passed": 2}
    assert not result.proof


def test_problems_are_bounded():
    problems = read(GOOD + b"noise\n" * 1000).problems
    assert len(problems) == 21
    assert problems[-1].endswith("and 980 more problems")


@pytest.mark.parametrize(
    "data",
    [b"", b"\n\n", b"all tests pass\n", b"\x89PNG\r\n\0", b'{"a":{}}', b"\0", b'[{"pickle":{"keyword":1}}]'],
)
def test_a_file_with_no_message_is_unreadable(data):
    with pytest.raises(Unreadable, match="holds no Cucumber Messages"):
        read(data)


@pytest.mark.parametrize(
    "data", [b"[]\n", b'[\n  {\n    "elements": []\n  }\n]', '[{"keyword":1}]'.encode("utf-16")]
)
def test_legacy_json_gets_its_own_advice(data):
    with pytest.raises(Unreadable, match=r"legacy Cucumber JSON.*message:FILE"):
        read(data)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("w+b") as sparse:
        sparse.truncate(lines.MAX_FILE_BYTES + 1)
        with pytest.raises(Unreadable, match="limit of 2 GB"):
            read_cucumber(sparse, "huge")


class Endless(io.RawIOBase):
    def __init__(self, text):
        self.text = text

    def read(self, size):
        return self.text * size


def test_a_pipe_is_held_to_the_limits(monkeypatch):
    with pytest.raises(Unreadable, match=r"line 1 .* limit of 128 MB"):
        read_cucumber(Endless(b"x"), "pipe")
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(Unreadable, match="larger than the limit"):
        read_cucumber(Endless(b"x"), "pipe")


NEEDED = ["pickle", "testRunStarted", "testCase", "testCaseStarted", "testStepFinished", "testCaseFinished"]


@pytest.mark.parametrize("kind", [*NEEDED, "testRunFinished"])
def test_losing_or_repeating_a_message_is_never_proof(kind):
    envelopes = messages("all-pass")
    places = [index for index, envelope in enumerate(envelopes) if kind in envelope]
    assert places
    for index in places:
        assert not judge(ndjson(envelopes[:index] + envelopes[index + 1 :])).proof
        assert judge(ndjson(envelopes[: index + 1] + envelopes[index:])).problems


def test_a_test_case_must_plan_every_step():
    envelopes = messages("all-pass")
    dropped = of_kind(envelopes, "testCase")[0]["testSteps"].pop()["id"]
    kept = [e for e in envelopes if e.get("testStepFinished", {}).get("testStepId") != dropped]
    assert judge(ndjson(kept)).scenarios == {"cart-add": "incomplete", "cart-total": "passed"}


def test_one_result_cannot_stand_for_two_steps():
    envelopes = messages("all-pass")
    *_, first, second = of_kind(envelopes, "testCase")[0]["testSteps"]
    kept = [e for e in envelopes if e.get("testStepFinished", {}).get("testStepId") != second["id"]]
    second["id"] = first["id"]
    assert "two steps have one id" in judge(ndjson(kept)).problems[0]


def test_a_status_that_is_not_known_is_no_pass():
    assert judge(GOOD.replace(b'"PASSED"', b'"FINE"')).counts == {"unknown": 2}


def test_the_highest_attempt_decides_wherever_it_stands():
    envelopes = messages("retry-flaky")
    failed, passed = of_kind(envelopes, "testCaseStarted")
    failed["attempt"] = 2
    assert judge(ndjson(envelopes)).scenarios == {"pay": "failed"}
    passed["attempt"] = 2
    assert judge(ndjson(envelopes)).scenarios == {"pay": "failed"}


def test_a_failed_run_hook_blocks_even_if_the_run_claims_success():
    envelopes = messages("all-pass")
    envelopes.insert(-1, {"testRunHookFinished": {"result": {"status": "FAILED", "message": "`no`\nstack"}}})
    assert judge(ndjson(envelopes)).problems == (
        "`report.ndjson`: a BeforeAll or AfterAll hook failed: `'no'`",
    )


def is_proof(data):
    try:
        return judge(data).proof
    except Unreadable:
        return False


@seed(1)
@settings(max_examples=500, deadline=None, database=None)
@given(st.sampled_from(PROOFS), st.data())
def test_no_prefix_short_of_the_end_is_proof(name, data):
    whole = stream(name).rstrip()
    line_ends = [index + 1 for index, byte in enumerate(whole) if byte == ord("\n")]
    near_the_end = st.integers(len(whole) - 150, len(whole) - 1)
    length = data.draw(st.integers(0, len(whole) - 1) | st.sampled_from(line_ends) | near_the_end)
    assert is_proof(whole)
    assert not is_proof(whole[:length])


def places_in(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places_in(value)


@seed(2)
@settings(max_examples=400, deadline=None, database=None)
@given(st.data(), st.sampled_from([None, True, -1, 2**70, 1.5, "", "\ud800", [], [[]], {}, {"id": {}}]))
def test_no_wrong_value_crashes_or_turns_a_failure_into_proof(data, value):
    envelopes = messages("undeclared-fails")
    node, key = data.draw(st.sampled_from(list(places_in(envelopes))))
    node[key] = value
    summary = read(ndjson(envelopes))
    assert msgspec.json.decode(msgspec.json.encode(summary), type=CucumberSummary) == summary
    assert not judge(ndjson(envelopes)).proof


def test_readers_load_no_heavy_library_until_it_is_needed():
    script = """
import sys, closeout.formats.reports.cucumber, closeout.core.runs.scenario_proof
from closeout.formats.issue import read_issue
assert read_issue("#1", "", "- @bdd-a\\n- @bdd-b\\n\\nThanks").scenarios
print(*{"pydantic", "gherkin", "cucumber_tag_expressions"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
