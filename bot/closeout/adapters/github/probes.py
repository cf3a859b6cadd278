"""A probe compares one assumption with GitHub's answers about a pull request.

Users paste the results into public bug reports. So a detail is fixed text and counts, never a name or a SHA.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.sample import PullSample
from closeout.core.model.wording import count
from closeout.core.people import agents
from closeout.core.reviews.bots import FORMATS
from closeout.core.reviews.bots.reading import is_notice

ProbeState = Literal["holds", "differs", "not_shown"]

_SLACK = timedelta(minutes=1)  # Between two clocks, or between an act and its record.
_STRANGER = "ghost"  # GitHub's own stand-in for deleted accounts, which is nobody's collaborator.
_VENDORS = {
    "chatgpt-codex-connector": "codex",
    "claude": "claude",
    "coderabbitai": "coderabbit",
    "copilot-pull-request-reviewer": "copilot",
    "copilot-swe-agent": "copilot",
    "cursor": "cursor",
    "devin-ai-integration": "devin",
}


class ProbeResult(NamedTuple):
    state: ProbeState
    detail: str


def tally(agreements: Sequence[bool], noun: str, needs: str) -> ProbeResult:
    """One example that disagrees is enough to differ. With no example, it says what the probe `needs`."""
    if not agreements:
        return ProbeResult("not_shown", f"needs {needs}")
    if all(agreements):
        return ProbeResult("holds", f"in {count(len(agreements), noun)}")
    return ProbeResult("differs", f"in {agreements.count(False)} of {count(len(agreements), noun)}")


def push_bumps_updated_at(sample: PullSample) -> ProbeResult:
    pull = sample.pull
    pushes = [_time(event["createdAt"]) for event in pull["forcePushes"]["nodes"]]
    # A plain push has no time of its own. It came after its commit's date, if a run confirms that date.
    for commit in (node["commit"] for node in pull["commits"]["nodes"][-1:]):
        dated = _time(commit["committedDate"])
        on_it = (run for run in sample.runs if run["head_sha"] == commit["oid"])
        if dated > _time(pull["createdAt"]) and any(_time(run["created_at"]) >= dated for run in on_it):
            pushes.append(dated)
    # Any later activity bumps it too, and then it shows nothing.
    leads = [_time(pull["updatedAt"]) - pushed for pushed in sorted(pushes)[-1:]]
    return tally([lead >= -_SLACK for lead in leads if lead <= _SLACK], "push", "a push as the last activity")


def reviews_stay(sample: PullSample) -> ProbeResult:
    """A review's inline comments keep the commit that it was made on."""
    pull, agreements = sample.pull, []
    forced = [_time(event["createdAt"]) for event in pull["forcePushes"]["nodes"]]
    for review in (one for one in pull["reviews"]["nodes"] if one["submittedAt"] and one["commit"]):
        commit, submitted = review["commit"], _time(review["submittedAt"])
        made_on = [one["originalCommit"] for one in review["comments"]["nodes"] if not one["replyTo"]]
        if any(original and original["oid"] != commit["oid"] for original in made_on):
            agreements.append(max([_time(commit["committedDate"]), *forced]) >= submitted)
        elif commit["oid"] != pull["headRefOid"]:
            agreements.append(True)
    return tally(agreements, "review", "a review that a push has followed")


def runs_name_the_head(sample: PullSample) -> ProbeResult:
    pull = sample.pull
    heads = {node["commit"]["oid"] for node in pull["commits"]["nodes"]}
    test_merge = (pull["potentialMergeCommit"] or {}).get("oid")
    all_known = not pull["forcePushes"]["nodes"] and pull["commits"]["totalCount"] == len(heads)
    # A branch can be used again, and a new base hides commits, so an unknown commit may be an honest one.
    judged = [
        run
        for run in sample.runs
        if run["head_sha"] in (*heads, test_merge)
        or (all_known and not pull["retargets"]["nodes"] and _listed_bases(sample, run))
    ]
    return tally([run["head_sha"] in heads for run in judged], "run", "a `pull_request` workflow run")


def runs_tell_their_base(sample: PullSample) -> ProbeResult:
    runs = [] if sample.pull["retargets"]["nodes"] else sample.runs
    agreements = [base == sample.pull["baseRefName"] for run in runs for base in _listed_bases(sample, run)]
    return tally(
        agreements, "run", "a workflow run of an open pull request with no fork and no change of base"
    )


def strangers_only_read(sample: PullSample) -> ProbeResult:
    if sample.permission(_STRANGER) in ("none", "read"):
        return ProbeResult(
            "holds", "for a stranger; only an App's token can show that Metadata access is enough"
        )
    return ProbeResult("differs", "a stranger has more than `read`")


def bots_have_bare_logins(sample: PullSample) -> ProbeResult:
    bare = [not login.endswith("[bot]") for login in {bot["login"] for bot in _bots(sample)}]
    state, detail = tally(bare, "login", "a bot's comment or review")
    return ProbeResult(state, f"{detail}; only an App's token can show `viewerHasReacted`")


def issue_edits_are_whole(sample: PullSample) -> ProbeResult:
    def agrees(issue: Json) -> bool:
        edits = issue["userContentEdits"]
        times = [_time(edit["editedAt"]) for edit in edits["nodes"]]
        has_original = len(times) < edits["totalCount"] or times[-1] <= _time(issue["createdAt"]) + _SLACK
        newest = edits["nodes"][0]["diff"]  # Null once that revision is deleted.
        is_whole = newest is None or newest.split() == issue["body"].split()
        return is_whole and has_original and times == sorted(times, reverse=True)

    edited = [issue for issue in sample.linked_issues() if (issue["userContentEdits"] or {}).get("nodes")]
    return tally([agrees(issue) for issue in edited], "issue", "a linked issue whose body was edited")


def tip_is_dated_when_pushed(sample: PullSample) -> ProbeResult:
    """The first workflow run that a push starts tells when it was pushed."""
    tip = sample.default_tip()
    started = [_time(run["created_at"]) for run in sample.push_runs(tip["oid"])]
    shows = started and tip["oid"] != sample.pull["headRefOid"]
    agreements = [min(started) <= _time(tip["committedDate"]) + _SLACK] if shows else []
    return tally(agreements, "commit", "a `push` workflow run on the default branch's tip")


def run_fields_exist(sample: PullSample) -> ProbeResult:
    if "file" not in sample.workflow_run_fields():
        return ProbeResult("differs", "the schema lacks `file`")
    return ProbeResult("holds", "the schema has it")


def queue_entry_is_the_group(sample: PullSample) -> ProbeResult:
    entry, agreements = sample.queue_entry(), []
    if entry and entry["headCommit"] and entry["baseCommit"]:
        group = (
            f"gh-readonly-queue/{sample.pull['baseRefName']}/pr-{sample.number}-{entry['baseCommit']['oid']}"
        )
        if tip := sample.tip(group):
            agreements.append(tip == entry["headCommit"]["oid"])
    return tally(agreements, "merge group", "a pull request in the merge queue")


def history_stays_readable(sample: PullSample) -> ProbeResult:
    times = [_time(artifact["created_at"]) for artifact in sample.artifacts()]
    ordered = all(newer + _SLACK >= older for newer, older in pairwise(times))
    parts = {"the order of artifacts": ordered} if len(times) > 1 else {}
    repeated = [run for run in sample.runs if run.get("run_attempt", 1) > 1]
    for job in [job for run in repeated[:1] for job in sample.first_jobs(run)][:1]:
        try:
            sample.annotations(job)
            parts["an earlier attempt's annotations"] = True
        except Missing:
            parts["an earlier attempt's annotations"] = False
    if wrong := [part for part, agrees in parts.items() if not agrees]:
        return ProbeResult("differs", f"in {' and '.join(wrong)}")
    if parts:
        return ProbeResult("holds", f"in {' and '.join(parts)}")
    return ProbeResult("not_shown", "needs two artifacts, or a workflow run that was run again")


def agents_are_recognised(sample: PullSample) -> ProbeResult:
    """The details name vendors, from Closeout's own list."""
    ids = {agent.provider: (*agent.authors, *agent.reviewers) for agent in agents.BUILT_IN}
    seen = {(_VENDORS[bot["login"]], bot["databaseId"]) for bot in _bots(sample) if bot["login"] in _VENDORS}
    wrong = {f"{vendor}'s account id" for vendor, id in seen if id not in ids[vendor]}
    for review in sample.pull["reviews"]["nodes"]:
        author, body = review["author"] or {}, review["body"]
        if author.get("__typename") == "Bot" and (vendor := _VENDORS.get(author["login"])) and body.strip():
            reading = FORMATS[vendor].review(body)
            if reading.result == "unknown" and not reading.findings and not is_notice(body):
                wrong.add(f"the wording of a review by {vendor}")
    if wrong:
        return ProbeResult("differs", f"in {', '.join(sorted(wrong))}")
    return tally([True for _ in seen], "account", "a comment or review by a built-in agent")


def _bots(sample: PullSample) -> list[Json]:
    written = [sample.pull, *sample.pull["comments"]["nodes"], *sample.pull["reviews"]["nodes"]]
    return [one["author"] for one in written if one["author"] and one["author"]["__typename"] == "Bot"]


def _listed_bases(sample: PullSample, run: Json) -> list[str]:
    return [pull["base"]["ref"] for pull in run["pull_requests"] or () if pull["number"] == sample.number]


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text)
