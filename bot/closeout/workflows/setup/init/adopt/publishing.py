"""Jobs and steps that may deploy or publish. They must not start on a pull request, or be cancelled."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from closeout.formats.github.expressions import as_text
from closeout.formats.github.jobs import Job, holds_for_all
from closeout.formats.github.workflows import steps
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt.command import script_of
from closeout.workflows.setup.init.adopt.wrappers import reached
from closeout.workflows.setup.init.project import Folder

# A word of a command, or the name of an action. An option such as `--release` only says how to build.
_SOUNDS_LIKE_IT = re.compile(
    r"(?<!\S)(?!-)\S*(?<![a-z_])(?:deploy(?!ment)|publish(?!-(?:unit-)?test)|(?:go)?release(?![s/])|gh-pages)"
    r"|build-push|auto-commit|add-and-commit|changesets/action"
    r"|\b(?:docker|podman|gem|nuget|helm) push\b|--push\b|\btwine upload|\baws s3"
    r"|\b(?:terraform|tofu|kubectl) apply|\bpulumi up|\bhelm upgrade"
    r"|\b(?:ssh|scp|vercel|netlify|flyctl|wrangler|ansible-playbook) "
)
_NEEDS_NO_SECRET = re.compile(r"\b(?:git push|gh-pages|gh-deploy)\b")  # The checkout leaves a token behind.
_ONLY_TRIES = re.compile(r"--dry-run|--snapshot|[Ll]ocal\b|^echo ")
_SECRET = re.compile(r"secrets(?!\.\w*(?:CODECOV|COVERALLS|CODACY|CC_TEST|SONAR))\W", re.IGNORECASE)
_OUTWARD = ("contents", "packages", "pages", "deployments", "id-token")


def step_publishes(root: Folder, job: Job, step: Mapping[str, Any]) -> bool:
    """A command publishes nothing without a credential. An action can help itself to the job's token."""
    lines = [" ".join(words) for _, words in reached(root, script_of(step))]
    lines = [line for line in lines if not _ONLY_TRIES.search(line)]
    if _SOUNDS_LIKE_IT.search(text(step.get("uses")).lower().partition("@")[0]):
        return True
    is_named = re.match(r"(?i)deploy|release|publish(?!.*(test|cover))", text(step.get("name")))
    return any(map(_NEEDS_NO_SECRET.search, lines)) or (
        _has_credentials(job) and bool(is_named or any(map(_SOUNDS_LIKE_IT.search, lines)))
    )


def _has_credentials(job: Job) -> bool:
    granted = job.keys.get("permissions", job.file.get("permissions"))
    return (
        has_secret([job.keys, job.file.get("env")])
        or granted == "write-all"
        or any(table(granted).get(name) == "write" for name in _OUTWARD)
        or is_self_hosted(job)
    )


def has_secret(keys: object) -> bool:
    """Whether these keys name a credential, other than a coverage service's."""
    return bool(_SECRET.search(str(keys))) or "github.token" in str(keys)


def job_publishes(root: Folder, job: Job, jobs: Sequence[Job]) -> bool:
    """Whether it plainly does on a pull request, by itself or in a workflow that it calls."""
    if is_off_on_pulls(job, job.keys):
        return False
    return (
        "environment" in job.keys
        or bool(_SOUNDS_LIKE_IT.search(text(job.keys.get("uses"))))
        or any(step_publishes(root, job, one) and not is_off_on_pulls(job, one) for one in steps(job.keys))
        or any(job_publishes(root, inner, jobs) for inner in jobs if inner.caller is job)
    )


def may_publish(root: Folder, job: Job, jobs: Sequence[Job]) -> bool:
    """Whether it does, or has the name or the means to."""
    return (
        job_publishes(root, job, jobs)
        or bool(re.search(r"(?i)deploy|publish|release", f"{job.id} {job.keys.get('name')}"))
        or _has_credentials(job)
        or "@" in text(job.keys.get("uses"))
        or any(may_publish(root, inner, jobs) for inner in jobs if inner.caller is job)
    )


def is_self_hosted(job: Job) -> bool:
    return "self-hosted" in as_text([job.keys.get("runs-on"), job.keys.get("strategy")])


def is_off_on_pulls(job: Job, keys: Mapping[str, Any]) -> bool:
    """Whether the condition of that job, or of one of its steps, already keeps it off pull requests."""
    return all(holds_for_all(keys.get("if", True), leg) is False for leg in job.legs)
