"""A digest that drifts makes users' stored proof stale."""

import pytest

from closeout.formats.policy import load_policy
from tests.golden.support import RELEASE, golden, losses

DIGESTS = golden("digests.json")


def read(name):
    path = RELEASE / "policies" / name
    return path.read_bytes() if path.is_file() else None


@pytest.mark.parametrize("name", DIGESTS)
def test_a_policy_and_its_items_keep_their_digests(name):
    loaded = load_policy(read, name)
    assert not loaded.errors
    assert losses(DIGESTS[name], {"policy": loaded.digest, "items": dict(loaded.item_digests)}) == []
