"""Makes a push to a pull request cancel the run of the head that it replaces."""

import re
from collections.abc import Sequence

from closeout.formats.github.jobs import Job
from closeout.formats.github.workflows import Workflow
from closeout.formats.project.loose import texts
from closeout.formats.project.yaml_edit import Document
from closeout.workflows.setup.init.adopt.publishing import job_publishes
from closeout.workflows.setup.init.project import Folder

_OF_A_NEW_HEAD = {"opened", "synchronize", "reopened"}


def has_concurrency(workflow: Workflow, jobs: Sequence[Job]) -> bool:
    return any(any(job.concurrency) for job in jobs if job.chain[0].workflow == workflow)


def why_not_cancelled(root: Folder, workflow: Workflow, jobs: Sequence[Job]) -> str | None:
    if {"pull_request_target", "workflow_call"} & workflow.on.keys():
        return "a pull request can start it in another way too"
    if not set(texts(workflow.on["pull_request"].get("types"))) <= _OF_A_NEW_HEAD:
        return "it also starts again for the same head"
    if any(job_publishes(root, job, jobs) for job in jobs if job.workflow == workflow and not job.caller):
        return "it may publish or deploy for a pull request, and that must not be cut off"
    return None


def cancelling(workflow: Workflow, source: str) -> str:
    """On any other event each run has a group of its own. Two workflows can share a name, but no file."""
    name = re.sub(r"[^\w.-]", "-", workflow.path.rpartition("/")[2])
    group = name + "-${{ github.event.number || github.run_id }}"
    document = Document(source)
    document.put_before([], "concurrency", {"group": group, "cancel-in-progress": True}, "jobs")
    return document.text
