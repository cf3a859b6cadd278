"""Upgrades the workflow files of a work tree."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import native
from closeout.core.model.errors import Refused
from closeout.formats.github.workflows import is_workflow, read_workflows
from closeout.workflows.gate.policies import draft_policy
from closeout.workflows.setup.action_ref import check_action, installed_action
from closeout.workflows.setup.init.workflow_text import OUR_WORKFLOWS
from closeout.workflows.setup.schedule import cron_for
from closeout.workflows.setup.upgrade.pins import our_repositories, repin
from closeout.workflows.setup.upgrade.templates import renew
from closeout.workflows.setup.work_tree import write_files


@dataclass(frozen=True, kw_only=True)
class Upgraded:
    action: str | None
    changed: Sequence[str]
    diff: str
    conflicts: Mapping[str, str]  # By path, the template's changes that are left to the user, as a diff.
    notes: Sequence[str]
    errors: Sequence[str]


def upgrade(repository: Repository, action: str | None) -> Upgraded:
    check_action(action)
    root = repository.root
    stored = _stored(repository)
    # Composite actions are read as workflows too, for their text alone.
    workflows, unreadable = read_workflows(stored)
    before = {one.path: one.source for one in workflows}
    action, remark = (action, None) if action else installed_action("upgrade", "no pin was moved")
    copies = our_repositories(workflows) | ({action.partition("@")[0].lower()} if action else set())
    if not stored.keys() & OUR_WORKFLOWS and all(repin(one, copies, "") == one for one in before.values()):
        raise Refused(
            "no workflow here uses Closeout, so there is nothing to upgrade; run `closeout init`", *unreadable
        )

    renewal = renew(before, cron_for(draft_policy(root, None).policy))
    after = {path: repin(one, copies, action) if action else one for path, one in renewal.sources.items()}
    changed = {path: source for path, source in after.items() if source != before.get(path)}
    for path in (changed.keys() & stored.keys()) - before.keys():
        del changed[path]  # It is there, and cannot be read.
    write_files(
        root,
        {path: source for path, source in changed.items() if path not in stored},
        {path: _saved_like(stored[path], source) for path, source in changed.items() if path in stored},
    )
    errors = [f"{error}; mend that file, and run this again" for error in unreadable]
    return Upgraded(
        action=action,
        changed=list(changed),
        diff="".join(_diff(path, before.get(path, ""), source) for path, source in changed.items()),
        conflicts={path: _diff(path, *templates) for path, templates in renewal.conflicts.items()},
        notes=[*renewal.notes, *([remark] if remark and action else [])],
        errors=[*errors, *([remark] if remark and not action else [])],
    )


def _stored(repository: Repository) -> dict[str, bytes]:
    """The workflows, and the composite actions beside them."""
    listed = repository.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard", ".github")
    wanted = [
        path for path in listed if is_workflow(path) or Path(path).name in ("action.yml", "action.yaml")
    ]
    files = {path: repository.root / native(path) for path in wanted}
    return {path: file.read_bytes() for path, file in files.items() if file.is_file()}


def _saved_like(stored: bytes, source: str) -> str:
    """The text with the stored file's line ends and encoding, as `write_files` takes it."""
    encoding = json.detect_encoding(stored)
    newline = "\r\n" if "\r\n" in stored.decode(encoding) else "\n"
    return source.replace("\n", newline).encode(encoding).decode(errors="surrogateescape")


def _diff(path: str, old: str, new: str) -> str:
    lines = unified_diff(
        old.splitlines(), new.splitlines(), f"a/{path}" if old else "/dev/null", f"b/{path}", lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)
