"""The verdict's reference describes every key and every type of action."""

import re
from typing import get_args

from msgspec.structs import fields

from closeout.core.model.next_steps import Action, ActionType
from closeout.core.model.verdict import ItemResult, Verdict
from tests.docs.support import DOCS, first_cells


def test_the_tables_name_exactly_the_keys_and_types_of_action():
    cells = first_cells(DOCS / "reference" / "verdict.md")
    listed = [name for cell in cells for name in re.findall(r"`(.+?)`", cell)]
    keys = [field.encode_name for value in (Verdict, ItemResult, Action) for field in fields(value)]
    assert sorted([*listed, "type"]) == sorted([*keys, *get_args(ActionType)])
