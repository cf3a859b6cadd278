"""What must hold of every kind of item."""

import pytest
from pydantic import create_model

from closeout.core.kinds.registry import KINDS, kind_of
from closeout.core.model.items import Reports
from closeout.formats.policy import policy_schema
from closeout.formats.policy.digests import item_digests
from tests.formats.policy.support import errors, valid, with_items

LISTED = [kind for kind in KINDS if kind.keys]
REQUIRED_KEYS = {
    "command": ", run: pytest",
    "bdd": ", tags: '@smoke'",
    "keptTests": ", command: b, tests: [tests/]",
    "browser": ", url: 'http://127.0.0.1:3000', providers: [codex]",
}
every_listed_kind = pytest.mark.parametrize("kind", LISTED, ids=lambda kind: kind.name)


def smallest_policy(kind):
    named = ["id: b, kind: command, run: pytest, reports: {junit: [out.xml]}"] * (kind.name == "keptTests")
    return valid(with_items(f"id: a, kind: {kind.name}{REQUIRED_KEYS.get(kind.name, '')}", *named))


def test_no_two_kinds_share_a_name():
    assert len({kind.name for kind in KINDS}) == len(KINDS)


@every_listed_kind
def test_the_reader_the_schema_and_the_messages_know_the_kind(kind):
    item = smallest_policy(kind).policy.items[0]
    assert (type(item), kind_of(item)) == (kind.keys, kind)
    assert kind.judge is not None
    assert policy_schema()["$defs"][kind.keys.__name__]["properties"]["kind"]["const"] == kind.name
    assert f"did you mean `{kind.name}`?" in errors(with_items(f"id: a, kind: {kind.name}x"))[0]


@every_listed_kind
@pytest.mark.parametrize(
    ("default", "chosen"),
    [(False, True), (None, "x"), ((), ("x",)), (3, 0), (Reports(), Reports(junit=("out.xml",)))],
)
def test_a_key_added_later_changes_a_digest_only_when_it_is_used(kind, default, chosen):
    loaded = smallest_policy(kind)
    later = create_model("Later", __base__=kind.keys, added=(object, default))

    def digests(**keys):
        item = later.model_construct(**dict(loaded.policy.items[0]), **keys)
        return item_digests(
            loaded.policy.model_copy(update={"items": (item, *loaded.policy.items[1:])}), {}, {}
        )

    assert digests() == digests(added=default) == loaded.item_digests
    assert digests(added=chosen) != loaded.item_digests
