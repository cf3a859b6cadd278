"""`mode: review`: one step before the upload, and one after."""

from pathlib import Path

from closeout.adapters.github.checks import REVIEW_EVENTS, REVIEW_WORKFLOW
from closeout.adapters.github.client import Client
from closeout.adapters.github.open_pulls import read_open_pulls
from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.adapters.reviewers.launch import Operator
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import code, listing
from closeout.formats import bundle
from closeout.interfaces.action.gate import named_pulls
from closeout.interfaces.action.runner import NO_ARTIFACTS, Runner
from closeout.views.escaping import inline
from closeout.workflows.action import review as reviewing


def review(runner: Runner) -> int:
    event, attempt = runner["GITHUB_EVENT_NAME"], int(runner["GITHUB_RUN_ATTEMPT"])
    if event not in REVIEW_EVENTS:
        raise WrongUsage(
            f"a review counts only from the default branch's {listing(REVIEW_EVENTS)}, not {code(event)}"
        )
    if runner.workflow != REVIEW_WORKFLOW:
        raise WrongUsage(f"a review counts only from {code(REVIEW_WORKFLOW)}; rename this workflow's file")
    if not runner.has_artifacts:  # A review whose record is lost would count as failed.
        raise WrongUsage(f"{NO_ARTIFACTS}, with hosted reviewers")
    folder = runner.new_folder()
    # Set these outputs first, so that the upload happens even if this step fails.
    runner.output(artifact=bundle.reviews_name(attempt), folder=str(folder))
    with runner.remote(Client) as remote, cancelled_by_signals() as cancelled:
        job = reviewing.ReviewJob(
            remote=remote,
            repository_url=runner.repository_url,
            run=int(runner["GITHUB_RUN_ID"]),
            attempt=attempt,
            operator=Operator({name: v for name, v in runner.variables.items() if runner.token not in v}),
            cancelled=cancelled,
            scratch=runner.new_folder(),
            folder=folder,
        )
        open_pulls = read_open_pulls(remote)
        named = named_pulls(runner, open_pulls)
        for pull in (
            summary for summary in open_pulls.summaries if not summary.is_group and summary.pulls[0] in named
        ):
            for remark in reviewing.review(job, pull):
                runner.say(f"{pull.subject}: {remark}")
                runner.summarise(inline(f"{pull.subject}: {remark}"))
    states = {left.review.state for left in job.left}
    runner.output(result="failed" if states - {"passed"} else "passed" if states else "skipped")
    # Fail only on a fault: this job shows on the default branch, and a failed review is not about that.
    return int("fault" in states)


def announce(runner: Runner) -> int:
    uploaded = Path(runner["CLOSEOUT_FOLDER"]) / bundle.REVIEWS
    with runner.remote(Client) as remote:
        for left in bundle.decode_reviews(uploaded.read_bytes()) if uploaded.exists() else ():
            reviewing.announce(remote, left)
    return 0
