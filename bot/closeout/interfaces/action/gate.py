"""`mode: gate`: one step before the upload, and one after."""

import pickle
from pathlib import Path

import msgspec

from closeout.adapters.github.checks import GATE_EVENTS, GATE_WORKFLOW
from closeout.adapters.github.client import Client, ReadOnlyClient
from closeout.adapters.github.open_pulls import OpenPulls, read_open_pulls
from closeout.adapters.github.remote import Remote
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import CloseoutError, Unavailable, WrongUsage
from closeout.core.model.wording import code, listing
from closeout.interfaces.action.runner import NO_ARTIFACTS, Runner
from closeout.views import comment
from closeout.views.escaping import inline
from closeout.views.workflow_commands import MAX_SUMMARY_BYTES
from closeout.workflows.action import gate, success_statuses
from closeout.workflows.action.gate import GateFailure, GateRun
from closeout.workflows.action.publishing import Publishing
from closeout.workflows.action.state import ARTIFACT, GateState, restore
from closeout.workflows.github.pulls import Evaluated

# Pickled, as it never leaves the job, and the job runs nobody else's code.
_HANDOVER = "gate-run.pickle"
_NO_RERUN = "Do not re-run this job, which discards its state; comment `/closeout recheck`."


def judge(runner: Runner) -> int:
    dry_run, event = runner.flag("dry-run"), runner["GITHUB_EVENT_NAME"]
    if event not in GATE_EVENTS and not dry_run:
        raise WrongUsage(
            f"the gate must not run on {code(event)}, where a pull request can rewrite it;"
            f" use {listing(GATE_EVENTS, 10)}"
        )
    folder = runner.new_folder() / "state"
    with runner.remote(ReadOnlyClient) as remote:
        open_pulls = read_open_pulls(remote)
        if runner["GITHUB_REF"] != f"refs/heads/{open_pulls.default_branch}" and not dry_run:
            raise WrongUsage(f"the gate runs only from the default branch, {code(open_pulls.default_branch)}")
        workflows = [runner.workflow, GATE_WORKFLOW] if dry_run else [runner.workflow]
        state = restore(remote, open_pulls.default_branch, folder, workflows)
        if state.unusable:
            runner.annotate(
                "warning", f"The gate's state cannot be used, and counts as gone: {state.unusable}."
            )
        remote.cache, named = state.cache, named_pulls(runner, open_pulls)
        repository = gate.open_repository(remote, state, open_pulls, folder.parent / "blobs")
        gate_run = gate.judge(repository, state, open_pulls, named)
    subjects = [f"pull/{number}" for number in named]
    _report(runner, gate_run, subjects)
    if (gate_run.changed or gate_run.unpublished) and not dry_run:
        state.save()
        (folder.parent / _HANDOVER).write_bytes(pickle.dumps(gate_run))
        runner.output(artifact=ARTIFACT if gate_run.changed else "", folder=str(folder))
        for subject in gate_run.revised.intersection(subjects):
            _write_page(runner, gate_run, subject, repository.blobs, folder.parent / "pages")
    return 0


def publish(runner: Runner) -> int:
    folder = Path(runner["CLOSEOUT_FOLDER"])
    gate_run: GateRun = pickle.loads((folder.parent / _HANDOVER).read_bytes())
    failed: set[str] = set()
    with runner.remote(Client) as remote:
        if gate_run.changed and runner["CLOSEOUT_UPLOAD"] != "success":
            return _only_withdraw(runner, remote, gate_run)
        repository = gate.open_repository(
            remote, GateState(folder), gate_run.open_pulls, folder.parent / "blobs"
        )
        outdated, publishing = success_statuses.outdated(remote, gate_run), Publishing(remote, gate_run)
        for judged in publishing.turns():
            if (subject := judged.summary.subject) in failed:
                continue
            if subject in outdated:
                runner.annotate("warning", f"{subject} is left for the next run: {outdated[subject]}")
                continue
            try:
                result = gate.publish(repository, judged, gate_run.open_pulls.default_branch)
            except CloseoutError as error:
                runner.annotate("error", f"{subject} was not published: {error}. {_NO_RERUN}")
                failed.add(subject)
                if isinstance(error, Unavailable) and error.retry_after:
                    break  # GitHub has asked for a pause. The next run publishes the rest.
            else:
                for refusal in result.refusals:
                    runner.annotate("warning", f"{subject}: {refusal}")
    if publishing.unfinished:
        waiting = listing(publishing.unfinished, 10)
        runner.annotate(
            "warning", f"GitHub limits how fast the gate writes. Left for the next run: {waiting}."
        )
    return int(bool(failed))


def named_pulls(runner: Runner, open_pulls: OpenPulls) -> list[int]:
    """The open pull requests that this run is about."""
    event, given = runner.event, runner.input("pr")
    if given and not (given.isascii() and given.isdecimal()):
        raise WrongUsage(f"`pr` is a pull request's number, not {code(given)}")
    number = int(given) if given else (event.get("issue") or event.get("pull_request") or {}).get("number")
    head = None if given else (event.get("workflow_run") or event.get("check_suite") or {}).get("head_sha")
    head = head or (None if given else event.get("sha"))
    pulls = [summary for summary in open_pulls.summaries if not summary.is_group]
    return [summary.pulls[0] for summary in pulls if summary.pulls[0] == number or summary.head == head]


def _only_withdraw(runner: Runner, remote: Remote, gate_run: GateRun) -> int:
    runner.annotate("error", "The gate's state was not uploaded, so it only withdraws greens.")
    if not runner.has_artifacts:
        runner.annotate("error", NO_ARTIFACTS)
    for summary, name in success_statuses.unearned(gate_run):
        try:
            success_statuses.withdraw(remote, summary, name, runner.repository_url)
        except CloseoutError as error:
            runner.annotate("error", f"{summary.subject} keeps a green that is wrong: {error}")
    return 1


def _write_page(runner: Runner, gate_run: GateRun, subject: str, blobs: Blobs, folder: Path) -> None:
    outcome, url = gate_run.judged[subject].outcome, runner.repository_url
    if not isinstance(outcome, Evaluated) or outcome.silent:
        return
    from closeout.views.pages.proof import PageSubject
    from closeout.workflows.page.report import report

    pull, number = outcome.seen.pull, outcome.seen.pull.number
    about = PageSubject(
        name=f"{runner['GITHUB_REPOSITORY']} #{number}",
        title=pull.title,
        author=pull.author.login if pull.author else None,
        url=f"{url}/{subject}",
        repository_url=url,
    )
    try:
        page = report(gate_run.verdicts[subject], outcome.ledger, blobs, about)
        folder.mkdir(exist_ok=True)
        (folder / f"pull-{number}.html").write_text(page, encoding="utf-8")
    except Exception as error:  # A page must never keep a verdict from being published.
        runner.annotate("warning", f"{subject} has no proof page: {error!r}")
    else:
        runner.output(pages=str(folder))


def _report(runner: Runner, gate_run: GateRun, named: list[str]) -> None:
    room = MAX_SUMMARY_BYTES
    for subject, judged in gate_run.judged.items():
        verdict = gate_run.verdicts[subject]
        runner.say(f"{subject}: {comment.headline(verdict)}")
        if isinstance(judged.outcome, GateFailure):
            runner.annotate("warning", f"{subject} could not be judged: {judged.outcome.cause}. {_NO_RERUN}")
        section = f"## {inline(subject)}\n\n{comment.summary(verdict)}"
        if (room := room - len(section.encode())) > 0:
            runner.summarise(section)
    if gate_run.deferred:
        waiting = listing(gate_run.deferred, 10)
        runner.annotate(
            "warning", f"The hour's requests are nearly used up. Left for a later run: {waiting}."
        )
    elif not gate_run.judged:
        runner.say("Nothing has changed.")

    if named and named[0] in gate_run.verdicts:
        verdict = gate_run.verdicts[named[0]]
        runner.output(decision=verdict.decision, verdict=msgspec.json.encode(verdict).decode())
