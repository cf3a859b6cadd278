import pytest
from msgspec.structs import replace

from closeout.core.model.errors import WrongUsage
from closeout.core.model.issues import Declared
from closeout.core.model.scenarios import FileIndex, source_digest
from closeout.core.runs.scenario_proof import prove
from tests.formats.reports.cucumber.streams import judge, messages, ndjson, of_kind, read, stream

GOOD = stream("all-pass")
FAILING = GOOD.replace(b'"status":"PASSED"', b'"status":"FAILED","message":"\\u001b[31mno\\nstack"', 1)
SHARDS = stream("shard-1-of-2"), stream("shard-2-of-2")


def in_folder(prefix, data):
    return data.replace(b'"features/cart', b'"' + prefix + b"features/cart")


def test_with_nothing_named_every_scenario_is_required():
    result = judge(GOOD)
    assert (result.proof, result.required, result.passed) == (True, 2, 2)
    assert result.scenarios == {"cart-add": "passed", "cart-total": "passed"}


def test_nothing_is_not_proof():
    assert prove([]).problems == ("there is no scenario to prove",)
    assert not prove([]).proof
    assert prove([], declared=[Declared("a")]).scenarios == {"a": "missing"}


def test_tags_select_scenarios_and_must_match_one():
    assert judge(GOOD, tags="@slow and not @wip").scenarios == {"cart-total": "passed"}
    assert judge(SHARDS[0], tags="@bdd-cart-add").proof
    result = judge(GOOD, ids=["cart-add"], tags="@nothing")
    assert (result.proof, result.problems) == (False, ("no scenario matches `@nothing`",))


def test_ids_and_tags_are_both_required():
    result = judge(SHARDS[0], ids=["cart-add"], tags="@slow or @bdd-cart-add")
    assert result.scenarios == {"cart-add": "passed", "cart-total": "not_run"}
    assert (result.proof, result.required, result.passed) == (False, 2, 1)


@pytest.mark.parametrize("tags", ["@a and", "(@a", "@a @b", "not " * 5000 + "@a", "@a\\x"], ids=range(5))
def test_a_bad_tag_expression_is_wrong_usage(tags):
    with pytest.raises(WrongUsage, match="is not a tag expression"):
        judge(GOOD, tags=tags)


def test_shards_prove_together_in_one_file_or_two():
    assert not any(judge(shard).proof for shard in SHARDS)
    assert judge(*SHARDS).proof
    assert judge(*SHARDS) == judge(b"\xef\xbb\xbf".join(SHARDS))
    assert judge(SHARDS[0], SHARDS[1].replace(b"features/", rb"features\\")).proof


@pytest.mark.parametrize("files", [(GOOD, FAILING), (FAILING, GOOD), (FAILING + GOOD,)], ids=range(3))
def test_a_pass_never_hides_a_failure(files):
    result = judge(*files)
    assert result.scenarios == {"cart-add": "failed", "cart-total": "passed"}
    [failure] = result.failures
    assert (failure.name, failure.path, failure.line) == ("Add one item", "features/cart.feature", 4)
    assert failure.message == "no"


def test_a_failure_that_is_not_required_blocks_even_if_the_run_claims_success():
    result = judge(FAILING, ids=["cart-total"])
    assert (result.proof, result.problems) == (False, ("a scenario that is not required failed",))


def test_a_run_after_a_killed_one_is_read_in_full_but_the_file_is_no_proof():
    for cut in range(300, len(GOOD) - 2, 97):
        result = judge(GOOD[:cut] + b"\n" + GOOD)
        assert result.scenarios == {"cart-add": "passed", "cart-total": "passed"}
        assert "the run did not finish" in result.problems[-1]


def test_a_retry_that_passes_is_flaky():
    result = judge(stream("retry-flaky"))
    assert (result.proof, result.flaky) == (True, ("Pay by card",))


def test_an_id_in_two_places_names_both():
    result = judge(stream("duplicate-id-both-pass"))
    assert (result.proof, result.scenarios) == (False, {"refund": "duplicate"})
    assert result.problems[0].count("features/duplicate_ok.feature:") == 2
    assert judge(GOOD, in_folder(b"app/", GOOD)).scenarios["cart-add"] == "duplicate"


def test_each_playwright_project_must_pass_and_is_no_duplicate():
    chrome = in_folder(b"[chrome]:", GOOD)
    assert judge(chrome, in_folder(b"[firefox]:", GOOD)).proof
    unrun = [e for e in messages("all-pass") if not next(iter(e)).startswith(("testCase", "testStep"))]
    assert judge(chrome, in_folder(b"[firefox]:", ndjson(unrun))).scenarios["cart-add"] == "incomplete"


def test_a_pass_in_another_file_of_the_same_name_fills_in_nothing():
    other = GOOD.replace(b"Feature: Cart", b"Feature: Other").replace(b"@bdd-cart", b"@bdd-other")
    assert judge(SHARDS[0], other, ids=["cart-total"]).scenarios == {"cart-total": "not_run"}


def test_two_pickles_of_a_run_never_merge():
    envelopes = messages("shard-1-of-2")
    first, second, *_ = of_kind(envelopes, "pickle")
    second["astNodeIds"] = first["astNodeIds"]
    assert judge(ndjson(envelopes), ids=["cart-total"]).scenarios == {"cart-total": "not_run"}


def test_required_scenarios_must_come_from_the_commit():
    summary = read(SHARDS[0])
    cart, outline = summary.features
    found = replace(summary, features=(replace(cart, path=cart.uri), outline))
    assert prove([found], declared=[Declared("cart-add")], check_sources=True).proof
    result = prove([summary], declared=[Declared("cart-add")], check_sources=True)
    assert (result.proof, result.scenarios) == (False, {"cart-add": "altered"})
    assert result.problems == ("`features/cart.feature` as it ran is not a file of the head commit",)


def test_a_stream_with_no_source_cannot_be_checked():
    data = ndjson(e for e in messages("all-pass") if "source" not in e and "gherkinDocument" not in e)
    assert judge(data).proof
    assert "has no source" in judge(data, check_sources=True).problems[0]


def test_a_source_is_compared_without_its_line_ends():
    text = of_kind(messages("all-pass"), "source")[0]["data"]
    assert read(GOOD).features[0].digest == source_digest("\ufeff" + text.replace("\n", "\r\n"))
    assert source_digest(text) != source_digest(text.replace("5", "6"))


@pytest.mark.parametrize(
    ("uri", "cwd", "expected"),
    [
        ("features/a.feature", None, ["features/a.feature", "app/features/a.feature"]),
        ("./features/a.feature", "app", ["app/features/a.feature", "features/a.feature"]),
        ("../features/a.feature", "app", ["features/a.feature", "app/features/a.feature"]),
        ("[my project]:app\\features\\a.feature", ".", ["app/features/a.feature", "features/a.feature"]),
        ("C:\\ci\\app\\features\\a.feature", "", ["app/features/a.feature", "features/a.feature"]),
        ("file:///ci/src/resources/shop/b%20c.feature", None, ["src/resources/shop/b c.feature"]),
        ("classpath:shop/b%20c.feature", None, ["src/resources/shop/b c.feature"]),
        ("tures/a.feature", None, []),
        ("", None, []),
    ],
)
def test_the_files_that_a_uri_may_mean(uri, cwd, expected):
    files = ["app/features/a.feature", "features/a.feature", "src/resources/shop/b c.feature"]
    assert FileIndex(files).candidates(uri, cwd) == expected
