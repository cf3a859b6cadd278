"""The starter policies, the schema and the reference agree with the loader."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from closeout.core.model.globs import matches
from closeout.formats.policy import policy_schema
from tests.formats.policy.support import MAIN, OPEN, valid, with_items
from tests.support import tools

SCHEMA_FILE = tools.ROOT / "policies" / "closeout.schema.json"
SCHEMA = json.loads(SCHEMA_FILE.read_text())
REFERENCE = (tools.ROOT / "docs" / "reference" / "policy.md").read_text()
EXAMPLES = re.findall(r"```yaml\n(?:# (\S+)\n)?(.*?)```", REFERENCE, re.DOTALL)
REGENERATE = (
    "python -c 'import json; from closeout.formats.policy import policy_schema; "
    "print(json.dumps(policy_schema(), indent=2))' > policies/closeout.schema.json"
)


def fits_schema(text):
    return Draft202012Validator(SCHEMA).is_valid(yaml.safe_load(text))


def test_the_schema_is_current():
    Draft202012Validator.check_schema(SCHEMA)
    assert policy_schema() == SCHEMA, f"run: {REGENERATE}"


@pytest.mark.parametrize(
    "item",
    [
        "id: a",
        "id: A, kind: ci",
        "id: a, kind: command",
        "id: a, kind: ci, paths: []",
        "id: a, kind: review, count: 0",
        "id: a, kind: review, differentModel: true",
    ],
)
def test_the_schema_rejects_mistakes(item):
    assert not fits_schema(with_items(item))


@pytest.mark.parametrize("path", sorted(SCHEMA_FILE.parent.glob("*.yaml")), ids=lambda path: path.stem)
def test_starter(path):
    assert valid(path.read_bytes()).warnings == ()
    assert fits_schema(path.read_text())


@pytest.mark.parametrize(("path", "text"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(path, text):
    imported = {name: body for name, body in EXAMPLES if name not in ("", OPEN)}
    assert valid(files=imported | {OPEN if path == OPEN else MAIN: text}).policy.items
    assert path == OPEN or fits_schema(text)


def test_every_key_is_described_and_in_the_reference():
    for model in [SCHEMA, *SCHEMA["$defs"].values()]:
        for key, entry in model["properties"].items():
            assert key == "kind" or entry["description"]
            assert re.search(rf"`{key}[`:]|\b{key}: ", REFERENCE), key


def test_the_table_of_patterns():
    section = REFERENCE.split("## Patterns")[1].split("\n## ")[0]
    rows = re.findall(r"\| `(.+)` \| `(.+)` \| `(.+)` \|", section)
    assert rows
    for pattern, hit, miss in rows:
        paths = valid(with_items(f"id: a, kind: ci, paths: ['{pattern}']")).policy.items[0].paths
        assert (matches(hit, paths), matches(miss, paths)) == (True, False)


def test_a_public_policy_loads_unchanged():
    file = tools.shared("policies/barkvisor.closeout.yaml")
    policy = valid(file.read_bytes()).policy
    assert [item.kind for item in policy.items] == ["command", "command", "review", "ci", "reviewThreads"]
    assert policy.retry.max_failed_attempts_per_item == 5
    assert (policy.items[2].providers, policy.items[2].different_provider) == (("codex",), True)
    assert fits_schema(file.read_text())
