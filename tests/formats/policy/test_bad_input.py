import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.policy.support import errors, load, valid, with_items
from tests.support.tools import ROOT

COMMAND = "id: a, kind: command, run: x"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (f"{COMMAND}, timeout_seconds: 1", "unknown key `timeout_seconds`; did you mean `timeoutSeconds`?"),
        (f"{COMMAND}, timeout: 1", "did you mean `timeoutSeconds`?"),
        (f"{COMMAND}, reports: {{jnit: [a]}}", "did you mean `junit`?"),
        (f"{COMMAND}, container: {{image: a, services: {{db: {{image: b, evn: x}}}}}}", "mean `env`?"),
        ("id: a, kind: manual, run: x", "unknown key `run`; use `id`, `kind`, `hint`"),
        ("id: a, kind: comand", "unknown kind `comand`; did you mean `command`?"),
        ("id: a", "`items[0]` needs `kind`"),
        ("kind: ci", "`items[0]` needs `id`"),
        ("id: unit_Tests, kind: ci", "did you mean `unit-tests`?"),
        ('id: "a\\n", kind: ci', "lower-case words"),
        ("id: a, kind: command", "needs exactly one of `run` and `exec`"),
        (f"{COMMAND}, exec: [x]", "needs exactly one of `run` and `exec`"),
        ("id: a, kind: command, run: ' '", "`items[0].run` is empty"),
        ("id: a, kind: command, run: '# later'", "holds only a comment"),
        ("id: a, kind: command, run: [a]", "is a list, but must be text"),
        ("id: a, kind: command, run: ! grep x", "reads a leading `!` as a tag"),
        ('id: a, kind: command, run: "a\\0"', "NUL"),
        ("id: a, kind: command, exec: []", "is empty"),
        ("id: a, kind: command, exec: ['']", "must start with a program"),
        ("id: a, kind: command, exec: make test", "must be a list"),
        (f"{COMMAND}, timeoutSeconds: 0", "must be at least 1"),
        (f"{COMMAND}, timeoutSeconds: true", "is `true`, but must be a whole number"),
        (f"{COMMAND}, parts: [a, a]", "lists `a` twice"),
        (f"{COMMAND}, cwd: ../x", "must stay inside the repository"),
        (f"{COMMAND}, fileCommand: pytest", "must contain `{files}`"),
        (f"{COMMAND}, requires: ['localhost:80']", "must be a URL"),
        (f"{COMMAND}, captures: [/etc/passwd]", "must be relative"),
        (f"{COMMAND}, container: {{}}", "needs exactly one of `image` and `dockerfile`"),
        (f"{COMMAND}, container: {{image: a, cpus: nan}}", "cpus` must be"),
        (f"{COMMAND}, container: {{image: a, network: host}}", "use `none`, `bridge`"),
        (f"{COMMAND}, paths: []", "`items[0].paths` is empty"),
        (f"{COMMAND}, paths: ", "`items[0].paths` is empty"),
        (f"{COMMAND}, paths: ['!docs/']", "cannot be negated"),
        (f"{COMMAND}, paths: ['*.{{ts,tsx}}']", "list each alternative"),
        (f"{COMMAND}, paths: ['*.[ch]']", "list each alternative"),
        (f"{COMMAND}, paths: ['src\\a']", "not a backslash"),
        (f"{COMMAND}, paths: [./]", "matches no file"),
        (f"{COMMAND}, paths: [**/*.py]", "quote"),
        ("id: a, kind: bdd, tags: ''", "is empty"),
        ("id: a, kind: bdd, tags: '()'", "tag"),
        ("id: a, kind: bdd, tags: '@a and'", "is not a tag expression"),
        ("id: a, kind: bdd, tags: not wip", "a tag like `@wip`"),
        ("id: a, kind: bdd, tags: @smoke", "quote"),
        ("id: a, kind: review, count: 0", "must be at least 1"),
        ("id: a, kind: review, failOn: p1", "did you mean `P1`?"),
        ("id: a, kind: review, providers: [codx]", "did you mean `codex`?"),
        ("id: a, kind: review, providers: [any]", "neither built in nor in `agents`"),
        ("id: a, kind: review, differentModel: false", "unknown key `differentModel`"),
        ("id: a, kind: review, when: 'sampled:0'", "`sampled:N` (1 to 100)"),
        ("id: a, kind: review, users: ['@ann']", "with no `@`"),
        ("id: a, kind: review, carryOver: maybe", "must be `true` or `false`"),
        ("id: a, kind: evidence, minimum: 0", "must be at least 1"),
        ("id: a, kind: ci, checks: []", "is empty"),
        ("id: a, kind: ci, id: b", "duplicate key `id`"),
        ('id: a, kind: ci, "\\e[2J": b', "unknown key `\\x1b[2J`"),
    ],
)
def test_a_bad_item(item, expected):
    [error] = errors(with_items(item))
    assert error.startswith("3: ")
    assert expected in error


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "1: the file is empty"),
        ("# Soon.\n---\n", "1: the file is empty"),
        ("- a", "1: the policy is a list, but must be keys with values"),
        ("items: []", "1: the policy needs `version: 1`"),
        ("version: 1", "1: the policy needs `items`"),
        ("version: 2\nitems: []", "1: `version` cannot be `2`; use `1`"),
        ("version: 1\nitems:\n", "2: `items` is empty"),
        ("version: 1\nitems:\n  - lint", "3: `items[0]` is `lint`, but must be keys with values"),
        ("version: 1\nitems:\n- id: a\n  kind: ci\n\n  check:\n  - x", "6: unknown key `check`"),
        ("version: 1\nitems: []\ntrust: []", "3: `trust` is empty"),
        ("version: 1\nitems: []\nagents: [{provider: any}]", "3: `agents[0]` cannot name its provider"),
        ("version: 1\nitems: []\n---\nitems: []", "4: a second YAML document"),
        ("version: 1\nitems:\n\t- id: a", "3: not valid YAML"),
        ("version: 1\nmode: 'observe\nitems: []\n", "2: not valid YAML"),
        ("version: 1\nmode: \x07", "2: not valid YAML: control character U+0007"),
        ("version: 1\nitems: &a [*a]", "2: no anchor `&a` ends before here"),
        ("version: 1\nitems: !!python/object/apply:print [1]", "2: YAML reads a leading `!` as a tag"),
        (b"version: 1\n# caf\xe9\n", "1: .acpdash/closeout.yaml is not UTF-8 or UTF-16 text (line 2)"),
        (with_items(COMMAND, COMMAND), "4: duplicate id `a`, first used on line 3"),
        (with_items(COMMAND, top="setup: [{id: a, run: x}]"), "4: duplicate id `a`, first used on line 3"),
    ],
)
def test_a_bad_file(text, expected):
    [error] = errors(text)
    assert error.startswith(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\nversion: 1\n```", "remove the Markdown fence"),
        ("version:\xa01\nitems: []", "line 1 has a no-break space"),
        ("items:\n\t- id: a", "indent with spaces"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(text, cause):
    assert cause in errors(text)[0]


def many(count):
    return with_items(*(f"id: i{n}, kind: ci" for n in range(count)))


def twice(path):
    return f"version: 1\nimports: [{{path: {path}, as: a}}, {{path: {path}, as: b}}]\n"


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))
TOWER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))
PAST_A_LIMIT = {
    "size": ("#" * 262_145, {}, "256 KiB"),
    "size with imports": (twice("x") + "#" * 200_000, {"x": many(1) + "#" * 200_000}, "256 KiB"),
    "items": (many(129), {}, "limit of 128"),
    "items with imports": (twice("x"), {"x": many(65)}, "limit of 128"),
    "nesting": ("[" * 200_000, {}, "limit of 32"),
    "nesting by aliases": (TOWER, {}, "limit of 32"),
    "many aliases": (LAUGHS, {}, "aliases expanded"),
    "long aliases": (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 50}]", {}, "aliases expanded"),
    "fan-out": (twice(0), {str(n): twice(n + 1) for n in range(20)} | {"20": "items: []"}, "limit of 64"),
    "import depth": (twice(0), {str(n): twice(n + 1) for n in range(40)}, "limit of 32"),
}


@pytest.mark.parametrize(("text", "files", "expected"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_past_a_limit(text, files, expected):
    [error] = errors(text, files)
    assert expected in error


def test_at_the_limits():
    assert len(valid(many(128).ljust(262_144, "#")).policy.items) == 128


def test_errors_are_few_and_short():
    found = errors(with_items(*[f"{COMMAND}, {'k' * 900}: 1"] * 100))
    assert len(found) == 20
    assert max(map(len, found)) < 450


STARTER = (ROOT / "policies" / "strict.yaml").read_text()
PIECES = st.sampled_from(
    [*"[]{}:,-&*!|>'\"#?%@ \n\t\x85", "&a ", "*a", "<<: ", "kind", ": ", "\\ud800", "[key]"]
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.integers(0, len(STARTER)), st.integers(0, 40), st.lists(PIECES, max_size=5).map("".join))
def test_any_edit_gives_a_policy_or_errors(start, length, typed):
    loaded = load(STARTER[:start] + typed + STARTER[start + length :])
    assert (loaded.policy is None) == bool(loaded.errors)
