"""The annotation that keeps a failed attempt when its bundle is gone."""

from types import SimpleNamespace

import msgspec
import pytest

from closeout.core.model.values import digest
from closeout.formats import bundle


def failure(number):
    digests = {"id": f"cmd_{digest(number)[-20:]}", "item_digest": digest([number])}
    about = {"pull": 1, "revision": digest("issue"), "item": f"tests-{number}", "part": None, "job": "a/0"}
    return SimpleNamespace(state="failed", counts=True, **digests, **about)


def test_a_note_of_many_failures_fits_in_an_annotation():
    note = bundle.note(map(failure, range(200)))
    assert len(note) <= 4096
    assert [run.item for run in bundle.read_note(note)][:20] == [f"tests-{n}" for n in range(20)]


def test_the_plain_json_of_earlier_recorders_is_read():
    [run] = bundle.read_note(bundle.note([failure(1)]))
    assert bundle.read_note(msgspec.json.encode([run]).decode()) == [run]


@pytest.mark.parametrize("message", ["", "***", "é", "AAAA", "[{}]", "eJw="])
def test_a_damaged_note_lists_nothing(message):
    assert bundle.read_note(message) == []
