"""`kind: browser`: one model carries out written steps, and another judges what Closeout observed."""

from closeout.core.kinds.browser.item import BrowserItem, dockerfile, errors
from closeout.core.kinds.browser.results import judge
from closeout.core.kinds.kind import Kind

KIND = Kind(
    "browser",
    BrowserItem,
    judge,
    errors=errors,
    pinned_file=dockerfile,
    case_files=lambda item: item.cases,
    awaits_runs=True,
    has_attempts=True,
    after_commands=True,
)
