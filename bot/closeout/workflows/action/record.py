"""Recording proof in a `pull_request` or `merge_group` job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from msgspec import structs

from closeout.adapters.app_client.server import Server
from closeout.adapters.git.job_checkout import JobCheckout
from closeout.adapters.github.recording import JobSource
from closeout.core.kinds.registry import tasks_by_item
from closeout.core.model.errors import CloseoutError, Refused, WrongUsage
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.records import RunRecord
from closeout.core.model.verdict import ItemResult
from closeout.core.model.wording import code, short
from closeout.workflows.action.plan import plan_from_github
from closeout.workflows.action.sink import BundleSink
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.run import commands, tasks
from closeout.workflows.run.checkout import RunEnvironment
from closeout.workflows.run.sinks import DryRunSink, Plan, RunSink, ServerSink
from closeout.workflows.run.tasks import Selection


@dataclass(frozen=True, kw_only=True)
class RecordInputs:
    """The action's inputs."""

    items: Sequence[str] = ()
    profile: str | None = None
    part: str | None = None
    command: str | None = None
    cucumber: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.command and (self.items or self.profile):
            raise WrongUsage("`run` cannot go with `items` or `profile`")
        if self.cucumber and not self.command:
            raise WrongUsage("`cucumber` goes with `run`; an item has `reports` in the policy")


@dataclass(frozen=True, kw_only=True)
class RecordingJob:
    name: str  # The same on a re-run, and different for each leg of a matrix.
    attempt: int
    source: JobSource
    checkout: JobCheckout
    server: Server | None
    bundle: Path
    has_artifacts: bool = True


@dataclass(frozen=True, kw_only=True)
class JobReport:
    runs: Sequence[RunRecord]
    refusals: Sequence[str]
    remarks: Sequence[str]
    cancelled: bool
    trial: bool = False  # The head's own policy was run, so nothing is kept.
    needs_upload: bool = False

    @property
    def result(self) -> Literal["passed", "failed", "refused", "cancelled", "skipped"]:
        if self.cancelled:
            return "cancelled"
        if any(record.state != "passed" and not record.awaits_the_gate for record in self.runs):
            return "failed"
        return "refused" if self.refusals else "passed" if self.runs else "skipped"


def record(job: RecordingJob, env: RunEnvironment, wanted: RecordInputs) -> JobReport:
    head, remarks = job.source.head, []
    if job.checkout.switch_to(head):
        remarks.append(f"Checked out the head, {code(short(head))}, since proof belongs to that commit.")
    server, plan = None, None
    try:
        server, plan = _ask_server(job)
    except CloseoutError as error:
        remarks.append(f"The server cannot be used, so the runs go in an artifact: {error}.")
    plan = plan or plan_from_github(job.source, job.checkout)

    draft = resolve_policy(job.checkout, head)
    lack = None if wanted.command else _what_the_base_lacks(plan.pinned, draft, wanted)
    if trial := lack is not None:
        remarks.append(f"The base branch has {lack}, so the head's was tried. This proves nothing.")
    sink = BundleSink(plan, server, job.checkout, job.bundle, job.name, job.attempt)
    if trial:
        plan = replace(plan, pinned=draft, results=(), pin=head)

    selection = select(plan, wanted)
    if not selection.tasks and not selection.refusals:
        why = "no command applies to this change" if plan.pinned.path else "there is no policy"
        remarks.append(f"Nothing to run: {why}.")
    if plan.merge_base and selection.tasks:
        try:
            job.checkout.fetch_history(head, plan.merge_base)
        except CloseoutError as error:  # Most commands never look at it.
            remarks.append(f"Commands may be unable to diff against the merge base: {error}.")
    if plan.merge_base and any(task.red_tests or task.keeps for task in selection.tasks):
        job.checkout.fetch(plan.merge_base)
    recorded = commands.run(env, DryRunSink(draft, head, job.checkout) if trial else sink, plan, selection)
    if sink.outage:
        remarks.append(f"The server stopped answering, so the runs go in an artifact: {sink.outage}.")
    return JobReport(
        runs=[structs.replace(run, job=job.name) for run in recorded.runs],
        refusals=recorded.refusals,
        remarks=remarks,
        cancelled=recorded.cancelled,
        trial=trial,
        needs_upload=sink.has_unreported or (sink.has_evidence and job.has_artifacts),
    )


def has_all(loaded: LoadedPolicy, wanted: RecordInputs) -> bool:
    """Whether the policy has the items and the part that the step names."""
    by_item = tasks_by_item(loaded.policy) if loaded.policy else {}
    named = [own for id, own in by_item.items() if not wanted.items or id in wanted.items]
    has_part = wanted.part is None or any(task.part == wanted.part for own in named for task in own)
    return has_part and set(wanted.items) <= loaded.item_digests.keys()


def _what_the_base_lacks(pinned: LoadedPolicy, draft: LoadedPolicy, wanted: RecordInputs) -> str | None:
    """Why the head's own policy is to be tried: the pull request adds it, mends it, or adds this job."""
    if pinned.policy is None and draft.path is not None:
        return "an invalid policy" if pinned.path else "no policy yet"
    if has_all(draft, wanted) and not has_all(pinned, wanted):
        return "a policy without this item or part"
    return None


def _ask_server(job: RecordingJob) -> tuple[RunSink | None, Plan | None]:
    if job.server is None:
        return None, None
    number = job.source.number
    sink = ServerSink(job.server, job.checkout, job.server.repository, number or 0)
    plan = sink.plan()
    if plan.head != job.source.head:
        raise Refused(f"it has {short(plan.head)} as the head")
    # Forget passes: a job runs its items even if another job or attempt has already proven them.
    results = list(map(_without_passes, plan.results))
    return sink, replace(plan, results=results, pull=number)


def _without_passes(result: ItemResult) -> ItemResult:
    if result.state in ("skipped", "exhausted"):
        return result
    baselines = tuple(run for run in result.reusable if run.role == "baseline")
    return ItemResult(id=result.id, state="missing", message="", reusable=baselines)


def select(plan: Plan, wanted: RecordInputs) -> Selection:
    if wanted.command:
        selection = tasks.ordinary(("sh", "-c", wanted.command), cucumber=wanted.cucumber)
        return Selection([replace(task, part=wanted.part) for task in selection.tasks])
    return tasks.select(plan, wanted.items, wanted.part, wanted.profile)
