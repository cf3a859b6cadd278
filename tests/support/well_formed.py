"""What holds of every verdict and ledger entry. Each story checks it."""

import re
from typing import get_args

import msgspec

from closeout.core.model.next_steps import ActionType

NOBODY_ACTS = ("wait", "askGitHub")


def check_stored(value):
    """It reads back as it was, so every field has its declared type."""
    assert msgspec.convert(msgspec.to_builtins(value), type(value)) == value


def check_verdict(verdict):
    check_stored(verdict)
    for item in verdict.items:
        assert all((item.id, item.kind, item.message)), item
        texts = item.message, item.next or "", *(detail.text for detail in item.details)
        # Quoted text is the user's, unless it is that word alone.
        assert not re.search(r"\bNone\b", re.sub(r"`(?!None`)[^`]*`", "", " ".join(texts))), item
        if item.satisfied:
            assert not any((item.who, item.next, item.action)), item
        else:
            assert all((item.who, item.next)), item
            assert item.action.type in get_args(ActionType), item
            assert (item.who == "ci") == (item.action.type in NOBODY_ACTS), item


def told(item):
    """Its state, who acts next, and how."""
    return " ".join(filter(None, [item.state, item.who, item.action and item.action.type]))
