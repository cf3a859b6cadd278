"""`doctor --pr`: what Closeout assumes about GitHub, tested on one real pull request."""

from collections.abc import Callable
from typing import NamedTuple

from closeout.adapters.git.origin import Origin
from closeout.adapters.github import probes
from closeout.adapters.github.client import BadCredentials, Denied, Missing, ReadOnlyClient
from closeout.adapters.github.probes import ProbeResult, ProbeState
from closeout.adapters.github.sample import PullSample
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.values import Value

Probe = Callable[[PullSample], ProbeResult]


class Assumption(NamedTuple):
    id: str
    probe: Probe
    text: str  # As docs/untested.md lists it.


class TestedAssumption(Value, frozen=True):
    id: str
    state: ProbeState
    assumption: str
    detail: str


def _needs(what: str) -> Probe:
    """For an assumption that no read with a person's token can show."""
    return lambda _: ProbeResult("not_shown", f"needs {what}")


ASSUMPTIONS = (
    Assumption(
        "updated-at", probes.push_bumps_updated_at, "A push bumps a pull request's `updatedAt` at once"
    ),
    Assumption(
        "review-commit",
        probes.reviews_stay,
        "A review's commit moves only on a force-push, or to a commit dated after the review",
    ),
    Assumption(
        "issue-edits",
        probes.issue_edits_are_whole,
        "`userContentEdits` lists an issue's whole bodies, newest first and with the original",
    ),
    Assumption(
        "base-tip-date",
        probes.tip_is_dated_when_pushed,
        "The default branch's tip is dated no earlier than it was pushed, unless it is the head's own commit",
    ),
    Assumption(
        "run-head",
        probes.runs_name_the_head,
        "A `pull_request` run's `head_sha` is the head, not the test merge",
    ),
    Assumption(
        "run-base",
        probes.runs_tell_their_base,
        "A run's `pull_requests` and start time tell which base it ran against",
    ),
    Assumption(
        "permissions",
        probes.strangers_only_read,
        "The permission API answers with Metadata access alone, and shows strangers as `read` at most",
    ),
    Assumption(
        "bot-login",
        probes.bots_have_bare_logins,
        "GraphQL gives a bot's login without `[bot]`, and `viewerHasReacted` for an App",
    ),
    Assumption(
        "push-commits",
        _needs("a webhook"),
        "A `push` event lists every commit that the branch gained, up to 1,000, merged ones too",
    ),
    Assumption(
        "run-ended",
        _needs("two looks, some time apart"),
        "A workflow run's `updatedAt` is its end, once it has ended",
    ),
    Assumption("check-reopened", _needs("a write"), "A completed check run cannot be reopened"),
    Assumption(
        "branch-rule",
        _needs("an App's token"),
        "An App sees classic protection in REST's answer about a branch",
    ),
    Assumption(
        "hidden-issue",
        _needs("an App's token"),
        "An issue that the App cannot read is left out of `closingIssuesReferences`, or null",
    ),
    Assumption(
        "run-fields",
        probes.run_fields_exist,
        "`WorkflowRun.file` exists on your Enterprise Server",
    ),
    Assumption(
        "closed-pulls",
        _needs("an earlier, closed pull request for the same work"),
        "A branch's `associatedPullRequests` and an issue's `closedByPullRequestsReferences` include closed"
        " pull requests",
    ),
    Assumption(
        "queue-head",
        probes.queue_entry_is_the_group,
        "A merge queue entry's `headCommit` is the group's head",
    ),
    Assumption("oidc", _needs("a running job"), "The OIDC endpoint answers with `value`; forks get no token"),
    Assumption(
        "run-history",
        probes.history_stays_readable,
        "Artifacts are listed newest first, and annotations of earlier attempts stay readable",
    ),
    Assumption("job-index", _needs("a running job"), "`strategy.job-index` is visible in a composite action"),
    Assumption(
        "manifest",
        _needs("a new App's registration"),
        "An App made from a manifest gets JSON webhooks, and its code works once with no credentials",
    ),
    Assumption(
        "agents",
        probes.agents_are_recognised,
        "The agents' account ids, and how they word findings, clean results and quota notices",
    ),
)


def probe_pull(origin: Origin, number: int) -> list[TestedAssumption]:
    """Its errors go into bug reports too, so they leave out GitHub's text, which names the repository."""
    if (token := origin.token()) is None:
        raise Refused("`doctor --pr` needs your token: set GH_TOKEN, or run `gh auth login`")
    with ReadOnlyClient(origin.api_url, token) as client:
        try:
            sample = PullSample(client, origin.repository, number)
            return [_tested(assumption, sample) for assumption in ASSUMPTIONS]
        except BadCredentials:
            raise Refused("GitHub turned the token down; set GH_TOKEN, or run `gh auth login`") from None
        except (Missing, Denied):
            raise Refused("GitHub has no such pull request, or hides it from this token") from None
        except Unavailable as error:
            cause = "GitHub's rate limit is used up" if error.retry_after else "GitHub did not answer"
            raise Unavailable(f"{cause}; try again later (CLOSEOUT_DEBUG=1 shows the request)") from error


def _tested(assumption: Assumption, sample: PullSample) -> TestedAssumption:
    try:
        state, detail = assumption.probe(sample)
    except (Missing, Denied):
        state, detail = "not_shown", "GitHub does not show this to your token"
    except (KeyError, TypeError, ValueError):
        state, detail = "differs", "GitHub's answer has another shape"
    return TestedAssumption(assumption.id, state, assumption.text, detail)
