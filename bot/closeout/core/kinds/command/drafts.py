"""`scope: worktree`: draft scenes, whose scripts git ignores. Only their captures count, as evidence."""

import posixpath
import re

from closeout.core.model.case import Case
from closeout.core.model.items import CommandItem
from closeout.core.model.runs import Run

# Other ignored files that a command names, such as `.env` or a saved session, may hold secrets.
_SCRIPT_ENDINGS = (".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".rb", ".sh", ".feature", ".tape")


def script_patterns(item: CommandItem) -> tuple[str, ...]:
    """The item's `sources`, or else the scripts that its command names, alone or by their folder."""
    if item.sources:
        return item.sources
    words = re.findall(r"[^\s;&|<>()=\"']+", item.run) if item.run else item.argv
    paths = [posixpath.normpath(posixpath.join(item.cwd, word)) for word in words]
    inside = [path for path in paths if path.split("/")[0] not in ("", ".", "..")]
    in_folders = (f"{path}/**/*{ending}" for path in inside for ending in _SCRIPT_ENDINGS)
    return (*(path for path in inside if path.endswith(_SCRIPT_ENDINGS)), *in_folders)


def latest_runs(case: Case) -> list[Run]:
    """The newest run of each draft and part. Any recorder will do, as for a file attached by hand."""
    ids = {item.id for item in case.policy.drafts}
    runs = (run for run in case.all_runs if run.record.item in ids and run.record.partial is None)
    return list({(run.record.item, run.record.part): run for run in runs}.values())
