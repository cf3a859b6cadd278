"""`protect` with `keys`: only a change to those keys needs a maintainer."""

import json

import pytest

from tests.formats.policy.support import errors
from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support.bot import Bot, shop

PROTECT = [
    {"path": "**/package.json", "keys": ["scripts", "jest"]},
    {"path": "pyproject.toml", "keys": ["tool.pytest"]},
    {"path": "ci.yml", "keys": ["on"]},
]
FILES = {
    "package.json": '{"version": "1", "scripts": {"test": "jest"}, "jest": {"bail": 1}}',
    "pyproject.toml": '[project]\nversion = "1"\n[tool.pytest]\naddopts = "-q"\n[tool.ruff]\nfix = true\n',
    "ci.yml": "name: a\non: [push]\n",
}


def edited(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new)}


@pytest.mark.parametrize(
    ("change", "asks"),
    [
        (edited("package.json", '"1"', '"2"'), False),
        (edited("pyproject.toml", "fix = true", "fix = false"), False),
        (edited("ci.yml", "name: a", "name: b # renamed"), False),
        ({"package.json": b"\xef\xbb\xbf" + FILES["package.json"].replace(", ", ",\r\n").encode()}, False),
        ({"web/package.json": '{"name": "web"}'}, False),
        (edited("package.json", '"test": "jest"', '"test": "true"'), True),
        (edited("package.json", '"bail": 1', '"bail": true'), True),
        (edited("package.json", "1}}", '1}, "scripts": {}}'), True),
        (edited("package.json", "1}}", "1}"), True),
        (edited("pyproject.toml", "-q", "-k nothing"), True),
        (edited("pyproject.toml", "[tool.ruff]", "[tool.pytest.ini_options]"), True),
        (edited("ci.yml", "[push]", "[release]"), True),
        ({"web/package.json": '{"jest": {}}'}, True),
        ({"package.json": None}, True),
        ({"package.json": None, "other.json": FILES["package.json"]}, True),
        ({"package.json": "[" * 100_000}, True),
    ],
)
def test_only_a_change_to_the_keys_asks_for_a_maintainer(project, closeout, change, asks):
    project({"id": "ci", "kind": "ci"}, files=FILES, protect=PROTECT).commit(change)
    notices = json.loads(closeout("status").out)["notices"]
    assert any("a maintainer must approve" in notice for notice in notices) == asks


def test_an_approval_outlasts_a_version_bump_but_not_another_change_to_the_keys(github, tmp_path):  # noqa: F811
    rules = {"version": 1, "protect": PROTECT, "items": [{"id": "threads", "kind": "reviewThreads"}]}
    bot = Bot(github, tmp_path)
    repo = shop(github, json.dumps(rules), FILES)
    package = edited("package.json", '"test": "jest"', '"test": "jest -i"')["package.json"]
    pr = repo.open_pull("bob", {"package.json": package})

    def state():
        return bot.check(pr).verdict.items[-1].state

    assert state() == "missing"
    pr.approve("ann")
    assert state() == "passed"
    pr.push({"package.json": package.replace('"1"', '"2"')})
    assert state() == "passed"
    pr.push({"package.json": package.replace("jest -i", "true")})
    assert state() == "stale"


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ("{path: a.json}", "`protect[0]` needs `keys`"),
        ("{path: a.json, keys: []}", "`protect[0].keys` is empty"),
        ("{path: a.json, keys: [a], key: b}", "unknown key `key`; did you mean `keys`?"),
    ],
)
def test_a_faulty_entry_is_named(entry, error):
    assert error in errors(f"version: 1\nprotect: [{entry}]\nitems: [{{id: ci, kind: ci}}]")[0]
