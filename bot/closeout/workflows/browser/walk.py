"""Has an executor carry out each case, and a validator judge what Closeout observed. It needs no checkout."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from closeout.adapters.browser.hiding import HiddenTexts
from closeout.adapters.browser.journal import Journal, Rules
from closeout.adapters.browser.sites import SiteUnderTest, storage_state
from closeout.adapters.containers import RunnerFault
from closeout.adapters.extras import needing
from closeout.adapters.process.environment import command_environment
from closeout.adapters.reviewers import programs, workspace
from closeout.adapters.reviewers.launch import Cancelled, Fault, Launch, Operator
from closeout.adapters.storage.blobs import BlobFolder, Blobs
from closeout.core.kinds.browser import cases, judgement, results
from closeout.core.kinds.browser.guards import origin_of
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.records import ProofFile
from closeout.core.model.review_records import Identity, ObservedStep, ReviewAnswer, ReviewRecord, Walk
from closeout.core.model.wording import code, short
from closeout.core.runs import trust
from closeout.formats.review import BriefEvidence, Criterion, masked, read_answer
from closeout.formats.walk import WalkBrief, executor_prompt
from closeout.workflows.review.start import ReviewEnvironment, new_record, store

T = TypeVar("T")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def walk(
    env: ReviewEnvironment,
    case: Case,
    item: BrowserItem,
    chosen: Sequence[BrowserCase],
    site: AbstractContextManager[SiteUnderTest],
    dry_run: bool = False,
) -> Iterator[ReviewRecord]:
    """Yields each case's record once it is stored. A fault ends the walk, with a record that says so.

    Raises Refused, and starts nothing, if no walk could change the item's state.
    """
    _check_open(env, case, item, dry_run)
    if not chosen:
        return
    with needing("browser", "a `browser` item"):
        import closeout.adapters.browser.serving  # noqa: F401

    def kept(record: ReviewRecord) -> ReviewRecord:
        if not dry_run:
            store(env, case, record)
        return record

    with TemporaryDirectory(prefix="closeout-walk-") as scratch:
        blobs = BlobFolder(Path(scratch)) if dry_run else env.gate.blobs
        try:
            team = _Team.find(env, case, item, needs_browser=not all(each.api for each in chosen))
            with site as opened:
                for each in chosen:
                    yield kept(_Walker(env, case, item, team, opened, blobs).walk(each))
        except (Fault, RunnerFault, Unreadable) as fault:
            if env.cancelled.is_set():  # Ctrl-C also reaches Playwright's own process.
                raise Cancelled("the browser check was cancelled") from None
            yield kept(replace(new_record(case, item, Identity()), fault=env.operator.mask(str(fault))))


def _check_open(env: ReviewEnvironment, case: Case, item: BrowserItem, dry_run: bool) -> None:
    if result := results.unusable(item, case):
        raise Refused(f"{result.message}; {result.next}")
    if dry_run:
        return
    if result := results.standing_failure(item, case):
        head = short(case.facts.head)
        raise Refused(f"{code(item.id)} is {result.state} on {head}: {result.message}. Next: {result.next}")
    if untrusted := trust.why_untrusted(case, env.recorder, case.facts.head):
        raise Refused(f"this check would not count: it would be {untrusted.message}")


@dataclass(frozen=True)
class _Team:
    """The programs that a walk needs. All are found before the site is started."""

    executor_name: str
    executor: programs.BuiltIn
    validator_name: str
    validator: programs.BuiltIn
    chromium: str | None

    @staticmethod
    def find(env: ReviewEnvironment, case: Case, item: BrowserItem, needs_browser: bool) -> "_Team":
        is_host, faults = env.recorder.kind == "host", []
        for name in (name for name in item.providers if not is_host or name in case.facts.hosted_reviewers):
            try:
                executor = programs.built_in(env.operator, name)
            except Fault as fault:
                faults.append(str(fault))
                continue
            judge = item.validator or name
            if is_host and judge not in case.facts.hosted_reviewers:
                raise Fault(f"the App does not start {code(judge)}; add it to CLOSEOUT_HOSTED_REVIEWERS")
            chromium = _chromium(env.operator) if needs_browser else None
            return _Team(name, executor, judge, programs.built_in(env.operator, judge), chromium)
        raise Fault("; or ".join(faults))


def _chromium(operator: Operator) -> str:
    named = operator.setting("CHROMIUM")
    for name in [named] if named else _CHROMIUMS:
        try:
            return operator.program(name, "correct CLOSEOUT_CHROMIUM")
        except Fault:
            if named:
                raise
    raise Fault("Chromium is not on PATH; install it, or set CLOSEOUT_CHROMIUM to its program")


@dataclass(frozen=True)
class _Walker:
    env: ReviewEnvironment
    case: Case
    item: BrowserItem
    team: _Team
    site: SiteUnderTest
    blobs: Blobs

    def walk(self, chosen: BrowserCase) -> ReviewRecord:
        walked = self._launched(partial(self._execute, chosen), self.item.timeout_seconds)
        if cause := self.site.why_spoiled():
            raise Fault(cause)
        blank = new_record(self.case, self.item, Identity())
        blank = replace(blank, reviewer=Identity(self.team.validator_name, None, blank.id), walk=walked)
        if not walked.steps:  # There is nothing to show a validator.
            return replace(blank, answer=judgement.corrected(ReviewAnswer(findings=()), walked))
        return self._launched(partial(self._validate, blank, walked))

    def _launched(self, work: Callable[[Launch], T], timeout: int | None = None) -> T:
        """Each program gets its own folder and home, so the validator finds nothing of the executor."""
        with TemporaryDirectory(prefix="closeout-") as name:
            scratch = Path(name).resolve()
            (scratch / "work").mkdir()
            return work(Launch(self.env.operator, scratch, scratch / "work", self.env.cancelled, timeout))

    def _execute(self, chosen: BrowserCase, launch: Launch) -> Walk:
        from closeout.adapters.browser.serving import BrowserSetup, serve_case

        item, operator = self.item, self.env.operator
        rules = Rules(
            url=item.url,
            origins=list(filter(None, map(origin_of, (item.url, *item.allow_origins)))),
            destructive=cases.may_be_destructive(item, self.case, chosen),
            max_actions=item.max_actions,
        )
        journal = Journal(chosen, rules, HiddenTexts(f"{item.url} {chosen.text}"))
        journal.hidden.add_secrets(command_environment(operator.variables).secrets)
        state = storage_state(self.site, item, chosen.role) if chosen.role else None
        journal.hidden.add_storage(state or {})
        setup = BrowserSetup(
            program=self.team.chromium,
            # In a checkout the head's code runs as the user anyway. Elsewhere only its pages get this far.
            sandbox=self.env.recorder.kind != "local" and operator.setting("CHROMIUM_SANDBOX") != "false",
            variables={"PATH": operator.path, "HOME": str(launch.folder("chromium"))},
            connect=self.site.connect,
            storage_state=state,
        )
        executor = Identity(self.team.executor_name)

        def execute(tools: str) -> None:
            nonlocal executor
            try:
                model = self.team.executor.carry_out(executor_prompt(chosen, item.url), tools, launch)
                executor = replace(executor, model=model)
            except Fault as fault:
                if not journal.finished:
                    raise
                # What was captured is still judged, or a crash would buy another try.
                journal.stopped = journal.stopped or journal.hidden.hide(str(fault))

        serve_case(journal, setup, execute)
        if self.env.cancelled.is_set():
            raise Cancelled("the browser check was cancelled")
        steps = tuple(
            ObservedStep(
                observed=self._put(f"step-{number}.json", "text/plain", _json(step.observation)),
                picture=self._put(f"step-{number}.png", "image/png", step.picture) if step.picture else None,
                actions=step.actions,
                refusal=step.refusal,
            )
            for number, step in enumerate(journal.captured(), 1)
        )
        return Walk(case=chosen, url=item.url, executor=executor, steps=steps, stopped=journal.stopped)

    def _put(self, name: str, content_type: str, content: bytes) -> ProofFile:
        return ProofFile(name=name, digest=self.blobs.put(BytesIO(content)), content_type=content_type)

    def _validate(self, blank: ReviewRecord, walked: Walk, launch: Launch) -> ReviewRecord:
        reply = self.team.validator.validate(self._brief(walked, launch.workspace), launch)
        mask, blank = (
            self.env.operator.mask,
            replace(blank, reviewer=replace(blank.reviewer, model=reply.model)),
        )
        try:
            answer = judgement.corrected(masked(read_answer(reply.answer), mask), walked)
        except Unreadable as error:
            return replace(blank, flaws=(mask(str(error)),))
        return replace(blank, answer=answer, flaws=judgement.flaws(answer, walked))

    def _brief(self, walked: Walk, folder: Path) -> WalkBrief:
        """Made of the case and the stored evidence, and of nothing that the executor's process gave."""
        evidence = []
        for ids, step in zip(judgement.evidence(walked).values(), walked.steps, strict=True):
            with self.blobs.open(step.observed.digest) as observed:
                evidence.append(BriefEvidence(ids[0], observed.read().decode()))
            if step.picture:
                with self.blobs.open(step.picture.digest) as picture:
                    file = workspace.write(folder / step.picture.name, picture.read())
                evidence.append(BriefEvidence(ids[1], "the page after this step", str(file)))
        return WalkBrief(
            case=walked.case.name,
            url=walked.url,
            role=walked.case.role,
            criteria=tuple(Criterion(*pair) for pair in judgement.criteria(walked).items()),
            evidence=tuple(evidence),
        )


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))
