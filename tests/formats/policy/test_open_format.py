from tests.formats.policy.support import MAIN, OPEN, errors, valid, with_items

EXTENDED = """\
specVersion: "0.1"
retry: {attempts_per_check: 2, maxFailedReviewAttempts: 5, scope: task}
items:
  - {id: lint, kind: command, gate: beforePR, exec: [make, lint], ci: checks}
  - {id: review, kind: review, skill: s/SKILL.md, scope: diff, parallel: true, minChangedLines: 9}
  - {id: screens, kind: evidence, paths: [web/], media: [video], minimum: 2, approval: human}
rules:
  - {id: api, summary: No route is removed., probe: probes/api.py, exec: [python], failOn: P0, onFail: fix}
"""


def test_extensions_take_effect_or_say_that_they_do_not():
    loaded = valid(files={OPEN: EXTENDED, "s/SKILL.md": "Look."})
    _, review, screens, sign_off, rule = loaded.policy.items
    retry = loaded.policy.retry
    assert (retry.max_failed_attempts_per_item, retry.max_failed_review_attempts) == (2, 5)
    assert review.parallel
    assert (screens.kind, screens.media, screens.minimum) == ("evidence", ("video",), 2)
    assert (sign_off.id, sign_off.kind, sign_off.paths) == ("screens-approval", "manual", ("web/",))
    assert (rule.argv, loaded.policy.protect) == (("python", "probes/api.py"), ("probes/api.py",))
    assert [(warning.line, warning.message.split()[0]) for warning in loaded.warnings] == [
        (4, "`ci`"),
        (5, "`scope`"),
        (5, "`minChangedLines`"),
        (8, "`failOn`"),
        (8, "`onFail`"),
    ]


def test_a_rule_cannot_share_an_items_id():
    [error] = errors(files={OPEN: EXTENDED.replace("id: api", "id: lint")})
    assert "duplicate id `lint`" in error


def test_a_second_policy_file_is_named_and_changes_no_digest():
    text = with_items("id: ci, kind: ci")
    alone, both = valid(text), valid(text, {OPEN: "not even YAML: ["})
    assert (alone.ignored, both.ignored, both.digest) == (None, OPEN, alone.digest)
    assert [str(w) for w in both.warnings] == [f"{OPEN}:1: this file is ignored, because `{MAIN}` exists"]


def test_the_second_file_is_not_ignored_if_the_first_imports_it():
    loaded = valid(f"version: 1\nimports: [{{path: {OPEN}, as: open}}]", {OPEN: 'specVersion: "0.1"'})
    assert loaded.ignored is None
