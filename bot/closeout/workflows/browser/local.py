"""Walking a browser item from a checkout, for the CLI and for MCP."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Event

from closeout.adapters.browser.sites import SiteUnderTest
from closeout.adapters.containers import Engine, RunnerFault, remove_leftovers
from closeout.adapters.git.local_state import LocalState
from closeout.adapters.git.repository import Repository
from closeout.adapters.git.worktree import Leftovers, differences
from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.log import Masker
from closeout.adapters.reviewers.launch import Operator
from closeout.core.kinds.browser import cases, records
from closeout.core.kinds.browser.item import BrowserItem, browser_items
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.case import Case
from closeout.core.model.errors import WrongUsage
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.scenarios import ID_TAG
from closeout.core.model.wording import code, listing
from closeout.workflows.browser import sites
from closeout.workflows.browser.walk import walk
from closeout.workflows.gate.evaluate import Gate
from closeout.workflows.review.start import ReviewEnvironment, current, git_files
from closeout.workflows.run.cleanliness import dirt, excused_patterns
from closeout.workflows.run.session import Output
from closeout.workflows.run.sinks import LOCAL


@dataclass(frozen=True)
class LocalWalks:
    repository: Repository
    gate: Gate
    variables: Mapping[str, str]
    cancelled: Event
    output: Output  # Gets what setup and `start` print, with secrets masked.

    def walk(self, id: str, scenarios: Sequence[str] = (), dry_run: bool = False) -> Iterator[ReviewRecord]:
        """Walks the cases that lack a pass, or else all that `when` selects. A selection records nothing."""
        is_trial = dry_run or bool(scenarios)
        case = current(self.gate, save=not is_trial)
        item = next(item for item in browser_items(case.policy) if item.id == id)
        chosen = _named(item, case, scenarios) if scenarios else records.unproven(item, case)
        if not scenarios and (dry_run or not chosen):
            chosen = cases.wanted(item, case)
        operator = Operator(self.variables, self.repository.root)
        env = ReviewEnvironment(self.gate, git_files(self.repository.git), LOCAL, operator, self.cancelled)
        yield from walk(env, case, item, chosen, self._site(env, case, item, is_trial), is_trial)

    @contextmanager
    def _site(
        self, env: ReviewEnvironment, case: Case, item: BrowserItem, is_trial: bool
    ) -> Iterator[SiteUnderTest]:
        repository, masker = self.repository, Masker(command_environment(self.variables).secrets)

        def output(piece: bytes) -> None:
            self.output(masker.feed(piece))

        if item.container:
            engine = Engine(repository.common_dir / "closeout" / "containers")
            with suppress(RunnerFault):  # A missing engine is reported when the container starts.
                remove_leftovers(engine)
            with sites.in_container(env, case, item, engine, output) as site:
                yield site
            return

        leftovers, before = (
            Leftovers(repository.root, LocalState(repository).leftovers),
            differences(repository),
        )
        unexcused = dirt(before, excused_patterns(case.policy), leftovers.paths())
        if unexcused.paths and not is_trial:
            raise unexcused.refusal(repository.git, case.facts.head)

        def why_spoiled() -> str | None:
            now = differences(repository)
            if is_trial or not (now.changed or now.commit != case.facts.head):
                return None
            return f"the work tree changed during the check: {listing(sorted(now.changed)) or 'HEAD moved'}"

        try:
            with sites.in_folder(env, case, item, repository.root, output) as site:
                if item.start:  # What setup and the server's start wrote must not stop the next run.
                    leftovers.add(differences(repository).untracked - before.untracked)
                yield replace(site, why_spoiled=why_spoiled)
        finally:
            self.output(masker.end())


def _named(item: BrowserItem, case: Case, scenarios: Sequence[str]) -> list[BrowserCase]:
    every, ids = cases.every(item, case), [name.removeprefix(ID_TAG) for name in scenarios]
    known = [each.id for each in every]
    if unknown := [id for id in ids if id not in known]:
        raise WrongUsage(
            f"{code(item.id)} has no case {code(unknown[0])}; it has {listing(known, 30) or 'none'}"
        )
    return [each for each in every if each.id in ids]
