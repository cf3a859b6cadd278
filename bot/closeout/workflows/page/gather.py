"""From a verdict and its ledger to what the proof page shows. Only stored things are read."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.ledger import Feedback, Finding, Ledger, Proof, Reviewed, ReviewerRan, RunFinished
from closeout.core.model.media import medium_of
from closeout.core.model.records import ProofFile, standing
from closeout.core.model.reports import Report
from closeout.core.model.runs import Run, runs_in, with_feedback
from closeout.core.model.scenarios import ID_TAG, RANK, Feature, Pickle, ScenarioState
from closeout.core.model.verdict import Verdict
from closeout.formats.reports.cucumber.steps import read_steps
from closeout.views.escaping import as_shown
from closeout.views.pages.model import (
    Exhibit,
    GitHubReview,
    ProofPage,
    RedGreenPair,
    ShownFile,
    ShownRun,
    ShownScenario,
    ShownStep,
)
from closeout.views.pages.timeline import timeline
from closeout.workflows.page.exhibits import TEXT_TYPES, exhibits_of
from closeout.workflows.page.walks import walks_of

# Gives the URL of a stored file from its size in bytes, or None to leave the file out.
Address = Callable[[ProofFile, int], str | None]

MOST_RUNS, MOST_SCENARIOS, MOST_REVIEWS, MOST_EXHIBITS = 100, 200, 10, 60
_LOG_BYTES, _NOTE_BYTES, _TEXT_BYTES = 16 * 2**10, 32 * 2**10, 2**20  # The last is for the whole page.
_STREAM_BYTES = 32 * 2**20  # The most bytes of Cucumber reports to read for their steps.


def gather(
    verdict: Verdict,
    ledger: Ledger,
    blobs: Blobs,
    address: Address,
    now: datetime,
    policy_text: str | None = None,
) -> ProofPage:
    runs = _runs(verdict, ledger, now)
    current = _current(verdict, runs)
    files = _Files(blobs, address)
    # Pictures are placed before logs, since a one-file page has limited room for embedding.
    exhibits = exhibits_of(verdict.head, ledger, runs, current)
    gallery = tuple(files.exhibit(*each) for each in exhibits[:MOST_EXHIBITS])
    walks, all_walks = walks_of(ledger, verdict.head, files.shown)
    shown_runs = _shown_runs(runs, current, _attempts(runs, ledger), files)
    scenarios, all_scenarios = _scenarios(verdict, current, blobs)
    reviews = [ran for ran in reversed(ledger.all(ReviewerRan)) if ran.review.walk is None]
    github_reviews = list(_github_reviews(ledger))
    red_green, kept_runs = tuple(_red_green(current)), tuple(_kept_runs(current))
    chapters, heads, events = timeline(ledger, runs)
    return ProofPage(
        verdict=verdict,
        at=now,
        policy_text=policy_text,
        runs=shown_runs,
        scenarios=scenarios,
        red_green=red_green[:MOST_RUNS],
        kept_runs=kept_runs[:MOST_RUNS],
        walks=walks,
        reviews=tuple(reviews[:MOST_REVIEWS]),
        github_reviews=tuple(github_reviews[:MOST_REVIEWS]),
        gallery=gallery,
        timeline=chapters,
        totals={
            "runs": len(runs),
            "scenarios": all_scenarios,
            "red_green": len(red_green),
            "kept_runs": len(kept_runs),
            "walks": all_walks,
            "reviews": len(reviews) + len(github_reviews),
            "gallery": len(exhibits),
            "heads": heads,
            "events": events,
        },
        left_out=tuple(files.left_out),
    )


def pinned_text(commits: Commits, verdict: Verdict) -> str | None:
    """The policy file at the pinned commit. It never changes, so a server can keep it by that commit."""
    if verdict.policy is None or verdict.policy.path is None:
        return None
    data = commits.read_files(verdict.policy.commit, [verdict.policy.path]).get(verdict.policy.path)
    return None if data is None else _decoded(data[: 2**18])


def files_in(ledger: Ledger) -> list[ProofFile]:
    """Each file that a page of this ledger may ask an address for."""
    ends = ledger.all(RunFinished)
    return [
        *(_log(end.id, end.outcome.log) for end in ends if end.outcome.log),
        *(file for end in ends for file in (*end.outcome.captures, *end.outcome.draft_scripts)),
        *(proof.file for proof in ledger.all(Proof) if proof.file),
        *(file for ran in ledger.all(ReviewerRan) if ran.review.walk for file in ran.review.walk.files),
    ]


def safe_type(file: ProofFile) -> str:
    """The type to hand a file to a browser as. HTML and SVG get one that it can only save."""
    if medium_of(file.content_type) in ("image", "video"):
        return file.content_type
    return "text/plain;charset=utf-8" if file.content_type in TEXT_TYPES else "application/octet-stream"


@dataclass
class _Files:
    blobs: Blobs
    address: Address
    room: int = _TEXT_BYTES
    left_out: list[str] = field(default_factory=list)

    def exhibit(self, exhibit: Exhibit, file: ProofFile | None) -> Exhibit:
        most = _NOTE_BYTES if exhibit.medium in ("markdown", "text") else 0
        return replace(exhibit, file=self.shown(file, most)) if file else exhibit

    def shown(self, file: ProofFile, most: int, tail: bool = False) -> ShownFile:
        """The file for display, with its first or last `most` bytes as text."""
        try:
            with self.blobs.open(file.digest) as content:
                size = content.seek(0, os.SEEK_END)
                length = min(size, most, self.room)
                content.seek(size - length if tail else 0)
                data = content.read(length)
        except Refused:
            return ShownFile(name=file.name, size=None, address=None)
        self.room -= length
        whole = length == size
        text = as_shown(data.decode(errors="replace")) if tail else _decoded(data)
        if tail and not whole:
            text = text.partition("\n")[2] or text
        address = self.address(file, size) if size else None
        if address is None and not whole:
            self.left_out.append(file.name)
        return ShownFile(name=file.name, size=size, address=address, text=text, whole=whole)


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace").replace("\r\n", "\n")


def _log(run: str, digest: str) -> ProofFile:
    return ProofFile(name=f"{run}.log", digest=digest, content_type="text/plain")


def _runs(verdict: Verdict, ledger: Ledger, now: datetime) -> list[Run]:
    return runs_in(ledger, {run.id for run in verdict.history if run.state == "abandoned"}, now)


def _current(verdict: Verdict, runs: Sequence[Run]) -> list[Run]:
    """The runs on the head that the verdict rests on."""
    cited = {id for item in verdict.items for id in item.runs}
    return [run for run in runs if run.id in cited and run.record.commit == verdict.head]


def _attempts(runs: Sequence[Run], ledger: Ledger) -> dict[str, int]:
    """The attempt number of each run, by id. Feedback restarts an item's count."""
    seen: dict[str, dict[object, int]] = {}
    numbers = {}
    for event in with_feedback(ledger, runs, ledger.all(Feedback)):
        if isinstance(event, Feedback):
            seen.pop(event.item, None)
        elif event.record.item and event.record.counts:
            earlier = seen.setdefault(event.record.item, {})
            numbers[event.id] = earlier.setdefault(event.attempt, len(earlier) + 1)
    return numbers


def _shown_runs(
    runs: Sequence[Run], current: Sequence[Run], attempts: dict[str, int], files: _Files
) -> tuple[ShownRun, ...]:
    """The runs to show, newest first. Those that the verdict rests on get the page's room first."""
    first = {run.id for run in current}
    shown = {}
    newest_first = runs[::-1]
    for run in sorted(newest_first, key=lambda run: run.id not in first)[:MOST_RUNS]:
        log = run.record.outcome and run.record.outcome.log
        file = files.shown(_log(run.id, log), _LOG_BYTES, tail=True) if log else None
        shown[run.id] = ShownRun(run, file, attempts.get(run.id))
    return tuple(shown[run.id] for run in reversed(runs) if run.id in shown)


def _red_green(current: Sequence[Run]) -> Iterator[RedGreenPair]:
    by_id = {run.id: run for run in current}
    for run in current:
        if run.record.red and (green := by_id.get(run.record.red.green)):
            yield RedGreenPair(run, green)


def _kept_runs(current: Sequence[Run]) -> Iterator[Run]:
    last = {record.id for record in standing([run.record for run in current])}
    return (run for run in current if run.record.kept and run.id in last)


def _scenarios(
    verdict: Verdict, current: Sequence[Run], blobs: Blobs
) -> tuple[tuple[ShownScenario, ...], int]:
    """The scenarios to show, worst first and then those that the issue asks for, and their total."""
    found = [
        (run, report, report.cucumber.features[pickle.feature], pickle)
        for run in current
        for report in run.record.reports
        if report.cucumber
        for pickle in report.cucumber.pickles
    ]
    required = {ID_TAG + id: state for item in verdict.items for id, state in (item.scenarios or {}).items()}
    found.sort(key=lambda each: (RANK[_state(each[3], required)], required.keys().isdisjoint(each[3].tags)))
    shown = found[:MOST_SCENARIOS]
    steps = _steps([(report, feature, pickle) for _, report, feature, pickle in shown], blobs)
    scenarios = tuple(
        ShownScenario(
            name=pickle.name,
            place=(feature.path or feature.uri) + (f":{pickle.line}" if pickle.line > 0 else ""),
            ids=tuple(tag for tag in pickle.tags if tag in required),
            state=_state(pickle, required),
            flaky=pickle.flaky,
            message=pickle.message,
            run=run.id,
            steps=steps.get((report.digest, feature.uri, pickle.line), ()),
        )
        for run, report, feature, pickle in shown
    )
    return scenarios, len(found)


def _state(pickle: Pickle, required: dict[str, str]) -> ScenarioState:
    """A scenario that the verdict refused must not be shown as a pass."""
    judged = {required.get(tag) for tag in pickle.tags} if pickle.state == "passed" else set()
    return "duplicate" if "duplicate" in judged else "altered" if "altered" in judged else pickle.state


def _steps(
    wanted: Sequence[tuple[Report, Feature, Pickle]], blobs: Blobs
) -> dict[tuple[str, str, int], tuple[ShownStep, ...]]:
    places: dict[str, set[tuple[str, int]]] = {}
    for report, feature, pickle in wanted:
        places.setdefault(report.digest, set()).add((feature.uri, pickle.line))
    found, room = {}, _STREAM_BYTES
    for digest, chosen in places.items():
        try:
            with blobs.open(digest) as content:
                if (size := content.seek(0, os.SEEK_END)) > room:
                    continue
                room -= size
                content.seek(0)
                for (uri, line), steps in read_steps(content, chosen).items():
                    found[digest, uri, line] = tuple(
                        ShownStep(step.text, step.state, as_shown(step.message)) for step in steps
                    )
        except (Refused, Unreadable):
            continue  # The ledger still has each scenario's result.
    return found


def _github_reviews(ledger: Ledger) -> Iterator[GitHubReview]:
    findings: dict[str, list[Finding]] = {}
    for finding in ledger.all(Finding):
        findings.setdefault(finding.review, []).append(finding)
    for review in reversed(ledger.all(Reviewed)):
        if review.id in findings:
            yield GitHubReview(review, tuple(findings[review.id]))
