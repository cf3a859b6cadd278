"""`mode: record`."""

import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path

from closeout.adapters.app_client.server import MergeGroup, Server, check_address, oidc_token
from closeout.adapters.git.job_checkout import JobCheckout, trust_checkout
from closeout.adapters.git.repository import find_repository
from closeout.adapters.github.client import ReadOnlyClient
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.recording import JobSource
from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.core.model.errors import CloseoutError, WrongUsage
from closeout.core.model.wording import code
from closeout.formats import bundle
from closeout.interfaces.action.runner import NO_ARTIFACTS, Runner
from closeout.interfaces.cli.progress import LiveProgress
from closeout.views import workflow_commands
from closeout.workflows.action import record as recording
from closeout.workflows.action import unrecorded
from closeout.workflows.action.record import JobReport, RecordingJob, RecordInputs
from closeout.workflows.run.commands import checkout_environment, trial_environment


def record(runner: Runner) -> int:
    try:
        if runner["GITHUB_EVENT_NAME"] not in ("pull_request", "merge_group"):
            return _run_unrecorded(runner)
        head, report = _record(runner)
    except CloseoutError:
        runner.output(result="refused")
        raise
    if not report.needs_upload:
        runner.output(artifact="")
    elif not runner.has_artifacts:
        runner.annotate("warning", f"{NO_ARTIFACTS}, as this step's `server`")
    ids = [] if report.trial else [run.id for run in report.runs]
    runner.output(result=report.result, command_ids=" ".join(ids))

    if not report.trial and (note := bundle.note(report.runs)):
        runner.annotate("notice", note, bundle.NOTE_TITLE)
    for remark in report.remarks:
        runner.say(remark)
    for run in report.runs:
        runner.say(f"{run.item or 'the command'} {run.state}: {run.summary}, {run.id}")
    for refusal in report.refusals:
        runner.annotate("error", refusal)
    for line in workflow_commands.failures(report.runs):
        runner.command(line)
    runner.summarise(workflow_commands.run_summary(head, report.runs, [*report.remarks, *report.refusals]))
    return 0 if report.result in ("passed", "skipped") else 1


def _record(runner: Runner) -> tuple[str, JobReport]:
    wanted, untracked = _wanted(runner), runner.flag("allow-untracked")
    head, base, number = _subject(runner)
    trust_checkout(Path.cwd())
    repository = find_repository(Path.cwd())
    name, attempt = (
        f"{runner['GITHUB_JOB']}/{runner.input('job-index') or 0}",
        int(runner["GITHUB_RUN_ATTEMPT"]),
    )
    folder = runner.new_folder()
    # Set these outputs first, so that the upload happens even if this step is killed.
    runner.output(artifact=bundle.artifact_name(name, attempt, secrets.token_hex(4)), folder=str(folder))
    server = _server(runner, number or MergeGroup(head))
    environment = command_environment(runner.variables, reporting=True)
    with (
        runner.remote(ReadOnlyClient) as remote,
        runner.commands_stopped(),
        cancelled_by_signals() as cancelled,
        checkout_environment(repository, environment, LiveProgress(), cancelled) as env,
    ):
        job = RecordingJob(
            name=name,
            attempt=attempt,
            source=JobSource(remote, head, base, number),
            checkout=JobCheckout(
                repository.git, runner["GITHUB_SERVER_URL"], runner.token, RemoteCommits(remote).shared
            ),
            server=server,
            bundle=folder,
            has_artifacts=runner.has_artifacts,
        )
        return head, recording.record(job, replace(env, allows_untracked=untracked), wanted)


def _subject(runner: Runner) -> tuple[str, str, int | None]:
    """The head, the base branch and the pull request's number."""
    if runner["GITHUB_EVENT_NAME"] == "pull_request":
        pull = runner.event["pull_request"]
        return pull["head"]["sha"], (pull.get("stack") or pull)["base"]["ref"], pull["number"]
    group = runner.event["merge_group"]
    return group["head_sha"], group["base_ref"].removeprefix("refs/heads/"), None


def _run_unrecorded(runner: Runner) -> int:
    wanted, event = _wanted(runner), code(runner["GITHUB_EVENT_NAME"])
    trust_checkout(Path.cwd())
    try:
        repository = find_repository(Path.cwd())
    except CloseoutError as error:
        raise WrongUsage(f"{error}; add actions/checkout, or for the gate set `mode: gate`") from None
    runner.say(f"Nothing is recorded on {event}, so the commands only run.")
    environment = command_environment(runner.variables, reporting=True)
    with (
        runner.commands_stopped(),
        cancelled_by_signals() as cancelled,
        trial_environment(repository, environment, LiveProgress(), cancelled) as env,
    ):
        ran = unrecorded.run(replace(env, allows_untracked=True), wanted)
    for refusal in ran.refusals:
        runner.annotate("error", refusal)
    status = unrecorded.exit_status(ran)
    for run in ran.runs if status else ():
        runner.say(f"{run.item or 'the command'} {run.state}: {run.summary}")
    ending = "failed" if status else "passed" if ran.runs else "skipped"
    runner.output(result="cancelled" if ran.cancelled else ending, command_ids="")
    return status


def _wanted(runner: Runner) -> RecordInputs:
    return RecordInputs(
        items=(runner.input("items") or "").replace(",", " ").split(),
        profile=runner.input("profile"),
        part=runner.input("part"),
        command=runner.input("run"),
        cucumber=_reports(runner),
    )


def _reports(runner: Runner) -> list[str]:
    paths = [Path(line.strip()) for line in (runner.input("cucumber") or "").splitlines() if line.strip()]
    if outside := next((path for path in paths if path.is_absolute() or ".." in path.parts), None):
        raise WrongUsage(
            f"`cucumber` takes paths from the repository's root, and {code(str(outside))} is not one"
        )
    return [path.as_posix() for path in paths]


def _server(runner: Runner, subject: int | MergeGroup) -> Server | None:
    if (url := runner.input("server")) is None:
        return None
    check_address(url)
    if not runner.variables.get("ACTIONS_ID_TOKEN_REQUEST_URL"):
        runner.say(
            "This job has no `id-token: write`, as a fork's never does, so the runs go in an artifact."
        )
        return None
    return Server(url, partial(oidc_token, url), runner["GITHUB_REPOSITORY"], subject)
