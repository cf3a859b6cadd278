"""The table of settings names exactly the variables that the code reads."""

import ast
import re

from closeout.adapters.reviewers import claude, codex, launch
from closeout.interfaces.web.settings import Settings
from tests.docs.support import DOCS, first_cells, source_nodes, source_strings

PAGE = DOCS / "reference" / "settings.md"
# The system, GitHub's runner or Closeout itself sets these, so they are not settings.
NOT_SETTINGS = {
    *("PATH", "HOME", "TERM", "GITHUB_ACTIONS", "GITHUB_WORKFLOW_REF"),
    *(
        "ACTIONS_ID_TOKEN_REQUEST_URL",
        "CLOSEOUT_PART",
        "CLOSEOUT_MERGE_BASE",
        "CLOSEOUT_FOLDER",
        "CLOSEOUT_UPLOAD",
    ),
}


def read_by_name():
    """The names in calls such as `os.environ.get("NAME")` and `operator.setting("NAME")`."""
    for node in source_nodes():
        match node:
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                called = ast.unparse(function)
                if called.endswith(".setting"):
                    yield f"CLOSEOUT_{name}"
                elif called.endswith(("environ.get", "getenv", "variables.get")):
                    yield name


def read_by_the_code():
    names = {f"CLOSEOUT_{field.upper()}" for field in Settings.model_fields}
    names |= {text for text in source_strings() if re.fullmatch(r"CLOSEOUT(_[A-Z0-9]+)+", text)}
    names |= {name.upper() for name in (*codex.VARIABLES, *claude.VARIABLES, *launch._ALWAYS)}
    if "REVIEWER_" in source_strings():  # The provider's name completes it.
        names.add("CLOSEOUT_REVIEWER_<PROVIDER>")
    return (names | set(read_by_name())) - NOT_SETTINGS


def test_the_table_names_each_setting_once_and_nothing_else():
    listed = [name for cell in first_cells(PAGE) for name in re.findall(r"`(.+?)`", cell)]
    assert sorted(listed) == sorted(read_by_the_code())


def test_the_table_has_the_apps_defaults():
    rows = dict(re.findall(r"^\| `(\w+)` \| [^|]+ \|([^|]*)\|", PAGE.read_text(), re.M))
    for name, field in Settings.model_fields.items():
        if field.default and isinstance(field.default, int | float | str):
            assert f"`{field.default}`" in rows[f"CLOSEOUT_{name.upper()}"], name
