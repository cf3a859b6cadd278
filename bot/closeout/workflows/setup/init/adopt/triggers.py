"""Makes a workflow that tests only on pushes test pull requests too, and publish nothing for them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from closeout.core.model.wording import code
from closeout.formats.github.expressions import Partial, holds
from closeout.formats.github.jobs import Job
from closeout.formats.github.workflows import Workflow, selects, steps
from closeout.formats.project.loose import table, texts
from closeout.formats.project.yaml_edit import Document, YamlValue
from closeout.workflows.setup.init.adopt import publishing
from closeout.workflows.setup.init.adopt.edits import add_condition
from closeout.workflows.setup.init.adopt.obstacles import Obstacle
from closeout.workflows.setup.init.adopt.steps import Step

_NOT_ON_PULLS = "github.event_name != 'pull_request'"
_NOT_AFTER_PULLS = "github.event.workflow_run.event != 'pull_request'"
_OWN_GROUP = re.compile(r"github\.(ref|head_ref|sha|run_id|event\.(number|pull_request))")
_NAMED_BRANCH = re.compile(r"(startsWith\([^()]*)?(?:refs/heads/|ref_name\s*(?:==|,)\s*')([\w./-]+)")


def hears_pushes(workflow: Workflow, branch: str) -> bool:
    push = workflow.on.get("push")
    if push is None or selects(texts(push.get("branches-ignore")), branch):
        return False
    if "branches" in push:
        return selects(texts(push["branches"]), branch)
    return "branches-ignore" in push or {"tags", "tags-ignore"}.isdisjoint(push)


def hears_topics(workflow: Workflow) -> bool:
    """Whether a push to a pull request's branch starts it."""
    return hears_pushes(workflow, "topic")


def start_on_pulls(
    documents: Mapping[str, Document], step: Step, jobs: Sequence[Job], base: str
) -> Iterator[str]:
    """Edits the documents, and yields what the user must know of that."""
    started = step.job.chain[0].workflow
    document = documents[started.path]
    if "pull_request" in started.on:
        yield from _add_base(document, step, jobs, base)
        return
    if not (hears_pushes(started, base) or hears_topics(started)):
        return
    if "pull_request_target" in started.on:
        raise Obstacle("its workflow runs on `pull_request_target`, where nothing is recorded")
    yield f"{started.path} now runs on pull requests too."
    yield from _keep_publishing_off(documents, step, jobs)
    for job in jobs:
        # `branches` does not keep these off: it also matches a fork's branch of that name.
        after = texts(job.workflow.on.get("workflow_run", {}).get("workflows"))
        if selects(after, started.name) and not job.caller:
            add_condition(documents[job.workflow.path], ["jobs", job.id], _NOT_AFTER_PULLS)
            yield f"The job {code(job.id)} in {job.workflow.path} does not follow a pull request's run."

    given = document.get(["on"])
    if not isinstance(given, dict):
        document.put([], "on", dict.fromkeys(texts(given)))
    push = table(given, "push")
    if hears_topics(started):
        branches = _branches_to_keep(started, base)
        narrowed: dict[str, YamlValue] = {"branches": branches}
        # With a filter for branches alone, a tag would no longer start it.
        narrowed |= {"tags": ["**"]} if not any(key.startswith(("branches", "tags")) for key in push) else {}
        others = {key: value for key, value in push.items() if not key.startswith("branches")}
        document.put(["on"], "push", narrowed | others)
        yield f"So that no push is tested twice, it now runs on pushes to {', '.join(branches)} alone."
    document.put(["on"], "pull_request", {key: one for key, one in push.items() if "paths" in key} or None)


def _add_base(document: Document, step: Step, jobs: Sequence[Job], base: str) -> Iterator[str]:
    started = step.job.chain[0].workflow
    listed = texts(started.on["pull_request"].get("branches"))
    if not listed or selects(listed, base):
        return
    if any(publishing.job_publishes(step.root, job, jobs) for job in jobs if job.workflow == started):
        raise Obstacle(f"its workflow leaves out pull requests into {code(base)}, and may publish for them")
    document.put(["on", "pull_request"], "branches", [*listed, _as_a_filter(base)])
    yield f"{started.path} now runs on pull requests into {base} too."


def _as_a_filter(branch: str) -> str:
    return re.sub(r"[+!]", r"\\\g<0>", branch)


def _branches_to_keep(workflow: Workflow, base: str) -> list[str]:
    """The base, and those that the filter or a condition names, such as a branch that is deployed."""
    listed = [one for one in texts(workflow.on["push"].get("branches")) if re.match(r"[^*!]", one)]
    named = [name + ("**" if prefix else "") for prefix, name in _NAMED_BRANCH.findall(workflow.source)]
    return list(dict.fromkeys([_as_a_filter(base), *listed, *named]))


def _keep_publishing_off(documents: Mapping[str, Document], step: Step, jobs: Sequence[Job]) -> Iterator[str]:
    started = step.job.chain[0].workflow
    needed = step.job.prerequisites(jobs)
    for job in (job for job in jobs if job.chain[0].workflow == started):
        if any(job is one for one in needed):
            _check_needed(job)
            for index in _publishing_steps(job, step):
                add_condition(documents[job.workflow.path], ["jobs", job.id, "steps", index], _NOT_ON_PULLS)
                yield f"Step {index + 1} of the job {code(job.id)} may publish, so pull requests skip it."
        elif job.caller and not any(job.caller is one for one in step.job.chain):
            continue  # Its caller decides.
        elif hears_topics(started) and _runs_on_topics(job):
            # It already runs for anyone's branch, so only what plainly publishes is a risk.
            if publishing.job_publishes(step.root, job, jobs) or publishing.is_self_hosted(job):
                raise Obstacle(f"it runs only on pushes, and the job {code(job.id)} needs every branch's")
        elif publishing.may_publish(step.root, job, jobs) and not publishing.is_off_on_pulls(job, job.keys):
            add_condition(documents[job.workflow.path], ["jobs", job.id], _NOT_ON_PULLS)
            yield f"The job {code(job.id)} may publish, so pull requests skip it."


def _check_needed(job: Job) -> None:
    """The tests cannot run without this job, so it cannot be kept off pull requests."""
    unsafe = f"it runs only on pushes, and on a pull request the job {code(job.id)} would"
    if "environment" in job.keys:
        raise Obstacle(f"{unsafe} get the secrets of its `environment`")
    if publishing.is_self_hosted(job):
        raise Obstacle(f"{unsafe} run a fork's code on your own runner")
    if any(one and not _OWN_GROUP.search(str(one)) for one in job.concurrency):
        raise Obstacle(f"{unsafe} share a `concurrency` group with your pushes")


def _publishing_steps(job: Job, step: Step) -> Iterator[int]:
    """A secret before the tests may be needed to install. After them it is taken for publishing."""
    for index, keys in enumerate(steps(job.keys)):
        is_later = job is step.job and index > step.index
        if publishing.is_off_on_pulls(job, keys):
            continue
        if publishing.step_publishes(step.root, job, keys) or (is_later and publishing.has_secret(keys)):
            if job is step.job and index == step.index:
                raise Obstacle("it runs only on pushes, and may publish, which a pull request must not")
            yield index


def _runs_on_topics(job: Job) -> bool:
    push = Partial(event_name="push", ref="refs/heads/topic", ref_name="topic", ref_type="branch")
    conditions = [table(job.file, "jobs", id).get("if", True) for id in job.needed_ids]
    return all(holds(condition, {"github": push}) is True for condition in conditions)
