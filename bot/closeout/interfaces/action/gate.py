"""`mode: gate`: one step before the upload, and one after."""

import pickle
from pathlib import Path

import msgspec

from closeout.adapters.github.checks import GATE_EVENTS, GATE_WORKFLOW
from closeout.adapters.github.client import Client, ReadOnlyClient
from closeout.adapters.github.open_pulls import OpenPulls, survey
from closeout.adapters.github.remote import Remote
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import CloseoutError, Unavailable, WrongUsage
from closeout.core.model.wording import code, listing
from closeout.interfaces.action.runner import Runner
from closeout.views import comment
from closeout.views.markdown import inline
from closeout.views.workflow_commands import MAX_SUMMARY_BYTES
from closeout.workflows.action import gate, success_statuses
from closeout.workflows.action.gate import GateFailure, GateRun
from closeout.workflows.action.state import ARTIFACT, GateState, restore
from closeout.workflows.github.pulls import Evaluated

# Pickled, as it never leaves the job, and the job runs nobody else's code.
_HANDOVER = "round.pickle"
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
        seen = survey(remote)
        if runner["GITHUB_REF"] != f"refs/heads/{seen.default_branch}" and not dry_run:
            raise WrongUsage(f"the gate runs only from the default branch, {code(seen.default_branch)}")
        workflows = [runner.workflow, GATE_WORKFLOW] if dry_run else [runner.workflow]
        state = restore(remote, seen.default_branch, folder, workflows)
        remote.cache, named = state.cache, named_pulls(runner, seen)
        repository = gate.open_repository(remote, state, seen, folder.parent / "blobs")
        round = gate.judge(repository, state, seen, named)
    subjects = [f"pull/{number}" for number in named]
    _report(runner, round, subjects)
    if (round.changed or round.unpublished) and not dry_run:
        state.save()
        (folder.parent / _HANDOVER).write_bytes(pickle.dumps(round))
        runner.output(artifact=ARTIFACT if round.changed else "", folder=str(folder))
        for subject in round.revised.intersection(subjects):
            _write_page(runner, round, subject, repository.blobs, folder.parent / "pages")
    return 0


def publish(runner: Runner) -> int:
    folder = Path(runner["CLOSEOUT_FOLDER"])
    round: GateRun = pickle.loads((folder.parent / _HANDOVER).read_bytes())
    failed = False
    with runner.remote(Client) as remote:
        if round.changed and runner["CLOSEOUT_UPLOAD"] != "success":
            return _only_withdraw(runner, remote, round)
        repository = gate.open_repository(remote, GateState(folder), round.survey, folder.parent / "blobs")
        outdated = success_statuses.outdated(remote, round)
        for judged in round.unpublished:
            subject = judged.glance.subject
            if subject in outdated:
                runner.annotate("warning", f"{subject} is left for the next run: {outdated[subject]}")
                continue
            try:
                checked = gate.publish(repository, judged, round.survey.default_branch)
            except CloseoutError as error:
                runner.annotate("error", f"{subject} was not published: {error}. {_NO_RERUN}")
                failed = True
                if isinstance(error, Unavailable) and error.retry_after:
                    break  # GitHub has asked for a pause. The next run publishes the rest.
            else:
                for refusal in checked.refusals:
                    runner.annotate("warning", f"{subject}: {refusal}")
    return int(failed)


def named_pulls(runner: Runner, seen: OpenPulls) -> list[int]:
    """The open pull requests that this run is about."""
    event, given = runner.event, runner.input("pr")
    if given and not (given.isascii() and given.isdecimal()):
        raise WrongUsage(f"`pr` is a pull request's number, not {code(given)}")
    number = int(given) if given else (event.get("issue") or event.get("pull_request") or {}).get("number")
    head = None if given else (event.get("workflow_run") or event.get("check_suite") or {}).get("head_sha")
    head = head or (None if given else event.get("sha"))
    pulls = [glance for glance in seen.glances if not glance.is_group]
    return [glance.pulls[0] for glance in pulls if glance.pulls[0] == number or glance.head == head]


def _only_withdraw(runner: Runner, remote: Remote, round: GateRun) -> int:
    runner.annotate("error", "The gate's state was not uploaded, so it only withdraws greens.")
    for glance, name in success_statuses.unearned(round):
        try:
            success_statuses.withdraw(remote, glance, name, runner.repository_url)
        except CloseoutError as error:
            runner.annotate("error", f"{glance.subject} keeps a green that is wrong: {error}")
    return 1


def _write_page(runner: Runner, round: GateRun, subject: str, blobs: Blobs, folder: Path) -> None:
    outcome, url = round.judged[subject].outcome, runner.repository_url
    if not isinstance(outcome, Evaluated) or outcome.silent:
        return
    from closeout.views.pages.proof import PageSubject
    from closeout.workflows.page.report import report

    number = outcome.seen.pull.number
    about = PageSubject(
        name=f"{runner['GITHUB_REPOSITORY']} #{number}", url=f"{url}/{subject}", repository_url=url
    )
    try:
        page = report(round.verdicts[subject], outcome.ledger, blobs, about)
        folder.mkdir(exist_ok=True)
        (folder / f"pull-{number}.html").write_text(page, encoding="utf-8")
    except Exception as error:  # A page must never keep a verdict from being published.
        runner.annotate("warning", f"{subject} has no proof page: {error!r}")
    else:
        runner.output(pages=str(folder))


def _report(runner: Runner, round: GateRun, named: list[str]) -> None:
    room = MAX_SUMMARY_BYTES
    for subject, judged in round.judged.items():
        verdict = round.verdicts[subject]
        runner.say(f"{subject}: {comment.headline(verdict)}")
        if isinstance(judged.outcome, GateFailure):
            runner.annotate("warning", f"{subject} could not be judged: {judged.outcome.cause}. {_NO_RERUN}")
        section = f"## {inline(subject)}\n\n{comment.summary(verdict)}"
        if (room := room - len(section.encode())) > 0:
            runner.summarise(section)
    if round.deferred:
        waiting = listing(round.deferred, 10)
        runner.annotate(
            "warning", f"The hour's requests are nearly used up. Left for a later run: {waiting}."
        )
    elif not round.judged:
        runner.say("Nothing has changed.")

    if named and named[0] in round.verdicts:
        verdict = round.verdicts[named[0]]
        runner.output(decision=verdict.decision, verdict=msgspec.json.encode(verdict).decode())
