from hashlib import sha256

import pytest

from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.globs import matches
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.formats.policy import load_policy
from tests.formats.policy.support import MAIN, OPEN, errors, load, valid, with_items

TESTS = "id: tests, kind: command, run: make"
REVIEW = "id: review, kind: review, skill: audit"
BOXED = "id: boxed, kind: command, run: make, container: {dockerfile: ci/Dockerfile}"
SKILL = ".acpdash/skills/audit/SKILL.md"


def importing(*names, more=""):
    return f"version: 1\nimports: [{', '.join(f'{{path: {n}.yaml, as: {n}}}' for n in names)}]\n{more}"


def test_no_policy():
    assert load() == LoadedPolicy(path=None, policy=None, errors=())


def test_a_named_file_must_exist():
    assert str(load_policy({}.get, "draft.yaml").errors[0]) == "draft.yaml:1: the file does not exist"


def test_defaults():
    policy = valid(with_items(TESTS, "id: review, kind: review")).policy
    tests, review = policy.items
    assert (policy.mode, policy.trust) == ("enforce", ("host", "actions"))
    assert policy.retry.max_failed_attempts_per_item is None
    assert (tests.argv, tests.timeout_seconds, tests.reports.junit) == (("sh", "-c", "make"), 1800, ())
    assert (review.providers, review.fail_on, review.count) == (("human",), "P1", 1)


def test_scalars_are_the_text_typed():
    items = "id: no, kind: command, run: true, parts: [3.10, 010]", "id: on, kind: command, exec: [sleep, 1]"
    first, second = valid(with_items(*items)).policy.items
    assert (first.id, first.run, first.parts, second.argv) == ("no", "true", ("3.10", "010"), ("sleep", "1"))


def test_a_pasted_no_break_space_is_pointed_out():
    [warning] = valid(with_items(f"{TESTS}\xa0test")).warnings
    assert str(warning).startswith(f"{MAIN}:3: `run` has a no-break space")


def test_anchors_and_merges():
    text = "version: 1\nitems:\n- &a {id: a, kind: command, run: x, cwd: web}\n- {<<: *a, id: b, run: y}\n"
    second = valid(text).policy.items[1]
    assert (second.id, second.run, second.cwd) == ("b", "y", "web")


def test_paths_are_spelled_as_git_does():
    item = valid(with_items(f"{TESTS}, cwd: ./app/, paths: [./web/, 'a//b', 'app/[id]/*']")).policy.items[0]
    assert (item.cwd, item.paths) == ("app", ("web/", "a/b", "app/[id]/*"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings_and_line_ends_change_nothing(encoding):
    files = {
        MAIN: importing("a"),
        "a.yaml": with_items(REVIEW, BOXED),
        SKILL: "Look → closely.\n",
        "ci/Dockerfile": "FROM scratch\n",
    }
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()}
    assert valid(files=saved) == valid(files=files)


def test_imports_nest_and_are_protected():
    files = {"a.yaml": importing("b", more=f"items: [{{{TESTS}}}]"), "b.yaml": with_items(TESTS)}
    loaded = valid(importing("a", "b", more=f"items: [{{{TESTS}}}]"), files)
    assert [item.id for item in loaded.policy.items] == ["a/b/tests", "a/tests", "b/tests", "tests"]
    assert loaded.files == ("a.yaml", "b.yaml")


@pytest.mark.parametrize(
    ("imported", "expected"),
    [
        (None, "2: the import `a.yaml` does not exist"),
        ("", "a.yaml:1: the file is empty"),
        (importing("a"), f"a.yaml:2: import cycle: {MAIN} -> a.yaml -> a.yaml"),
        (importing("b", "b"), "a.yaml:2: duplicate `as` `b`"),
        (with_items(TESTS, top="retry: {}"), "a.yaml:4: `retry` is not allowed in an imported file"),
        (with_items(TESTS, top="protect: [x]"), "a.yaml:4: `protect` is not allowed in an imported file"),
        ("imports: [{path: ../x.yaml, as: x}]", "a.yaml:1: `imports[0].path` must stay inside"),
    ],
)
def test_a_broken_import_makes_the_policy_invalid(imported, expected):
    files = {} if imported is None else {"a.yaml": imported}
    assert errors(importing("a"), files)[0].startswith(expected)
    assert load(importing("a"), files).files[0] == "a.yaml"


def test_absent_skills_and_dockerfiles_warn_and_are_protected():
    loaded = valid(with_items(REVIEW, BOXED))
    assert [warning.line for warning in loaded.warnings] == [3, 4]
    assert loaded.item_files == {}
    for path in [SKILL, ".agents/skills/audit/references/rules.md", "ci/Dockerfile"]:
        assert matches(path, loaded.files)
    assert not matches(".agents/skills/audit-two/SKILL.md", loaded.files)


@pytest.mark.parametrize(
    ("skill", "path", "protected"),
    [
        ("audit", SKILL, (".agents/skills/audit/", ".acpdash/skills/audit/")),
        ("docs/audit", "docs/audit/SKILL.md", ("docs/audit/",)),
        ("docs/audit/SKILL.md", "docs/audit/SKILL.md", ("docs/audit/",)),
        ("docs/review.md", "docs/review.md", ("docs/review.md",)),
    ],
)
def test_where_skills_are_found(skill, path, protected):
    loaded = valid(with_items(f"id: review, kind: review, skill: {skill}"), {path: "Look."})
    assert (loaded.item_files, loaded.files, loaded.warnings) == ({"review": path}, protected, ())


@pytest.mark.parametrize(
    ("tests", "top", "files", "stale"),
    [
        (f"{TESTS}, hint: Try again, phase: late", "", {}, set()),
        (f"{TESTS}, timeoutSeconds: 1800, cwd: ./, reports: {{junit: []}}", "", {}, set()),
        (TESTS, "mode: observe", {}, set()),
        (f"{TESTS} all", "", {}, {"tests"}),
        (f"{TESTS}, reports: {{junit: [a.xml]}}", "", {}, {"tests"}),
        (TESTS, "setup: [{id: install, run: npm ci}]", {}, {"tests", "boxed"}),
        (TESTS, "", {SKILL: ""}, {"review"}),
        (TESTS, "", {"ci/Dockerfile": "FROM scratch"}, {"boxed"}),
    ],
)
def test_a_change_stales_only_its_items(tests, top, files, stale):
    before = valid(with_items(TESTS, REVIEW, BOXED))
    after = valid(with_items(tests, REVIEW, BOXED, top=top), files)
    assert after.digest != before.digest
    assert {id for id, digest in before.item_digests.items() if after.item_digests[id] != digest} == stale


def test_item_digests_are_the_same_in_every_release():
    canonical = b'{"file":null,"item":{"id":"tests","run":"make"},"kind":"command","setup":[]}'
    assert valid(with_items(TESTS)).item_digests == {"tests": f"sha256:{sha256(canonical).hexdigest()}"}


def raising(error):
    def read(path):
        raise error

    return read


def test_an_unreadable_file_is_invalid_and_an_outage_is_not():
    loaded = load_policy(raising(Unreadable("it is a symbolic link")))
    assert [str(error) for error in loaded.errors] == [f"{MAIN}:1: it is a symbolic link"]
    assert loaded.digest != load().digest
    with pytest.raises(Unavailable):
        load_policy(raising(Unavailable("GitHub is down")))


OPEN_POLICY = """\
specVersion: "0.1"
retry: {maxFailedAttemptsPerItem: 2, scope: candidate}
imports: [{path: q.yaml, as: q}]
setup: [{id: install, exec: [bun, install], timeoutSeconds: 5, paths: [web/]}]
items:
  - {id: review, kind: review, gate: beforePR, skill: s/SKILL.md, independence: {differentModel: true}}
"""
OPEN_IMPORT = 'specVersion: "0.1"\nitems: [{id: lint, kind: command, gate: beforePR, exec: [x], paths: [a/]}]'


def test_the_open_format():
    loaded = valid(files={OPEN: OPEN_POLICY, "q.yaml": OPEN_IMPORT, "s/SKILL.md": "Look."})
    lint, review = loaded.policy.items
    assert (loaded.path, loaded.policy.retry.scope) == (OPEN, "candidate")
    assert loaded.policy.setup[0].argv == ("bun", "install")
    assert (lint.id, lint.argv, lint.paths) == ("q/lint", ("x",), ("a/",))
    assert (review.providers, review.different_model, review.different_session) == (("any",), True, False)
    assert (loaded.policy.setup[0].paths, loaded.warnings) == (("web/",), ())


def test_the_open_format_has_its_own_keys():
    text = OPEN_POLICY.replace("differentModel", "differentModal")
    assert errors(files={OPEN: text}) == [
        f"{OPEN}:6: unknown key `differentModal`; did you mean `differentModel`?"
    ]
    assert errors(files={OPEN: "items: []"}) == [f"{OPEN}:1: the policy needs `specVersion`"]


def test_an_invalid_first_file_does_not_fall_back_to_the_second():
    assert errors("", {OPEN: OPEN_IMPORT})[0].startswith("1: the file is empty")
