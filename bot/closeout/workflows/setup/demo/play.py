"""A small repository taken through the real gate."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from closeout.adapters.git.repository import Git, Repository, find_repository
from closeout.adapters.process.environment import command_environment
from closeout.core.model.errors import CloseoutError
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.records import RunRecord
from closeout.core.model.verdict import Decision, Verdict
from closeout.workflows.gate.branch import Branch, open_branch
from closeout.workflows.gate.evaluate import evaluate
from closeout.workflows.run.commands import checkout_environment, run
from closeout.workflows.run.sinks import LocalLedgerSink
from closeout.workflows.run.tasks import select
from closeout.workflows.setup.demo import shop

_BRANCH = "bulk-discount"
_SETTINGS = (
    "user.name=Closeout demo",
    "user.email=demo@example.invalid",
    "commit.gpgSign=false",
    "core.autocrlf=false",
    f"core.excludesFile={os.devnull}",
    "maintenance.auto=false",
)


@dataclass(frozen=True)
class Scene:
    title: str
    story: str
    runs: Sequence[RunRecord]
    verdict: Verdict


def play(folder: Path, cancelled: Event) -> Iterator[Scene]:
    """Builds the repository in an empty folder. Every verdict is the gate's own."""
    repository = _start(folder)
    branch = _branch(repository)

    def scene(title: str, told: Decision, story: str, running: bool = False) -> Scene:
        runs = _run(repository, LocalLedgerSink(branch.gate), cancelled) if running else ()
        _, verdict = evaluate(branch.gate)
        if verdict.decision != told and not cancelled.is_set():
            items = "; ".join(f"{item.id}: {item.message}" for item in verdict.items)
            raise CloseoutError(
                f"the demo does not work here: it is {verdict.decision}, not {told} ({items})"
            )
        return Scene(title, story, runs, verdict)

    _commit(repository, "Add a bulk discount\n\nAll tests pass.", shop.FIRST_TRY)
    yield scene(
        "A claim is not proof",
        "blocked",
        'An agent commits a bulk discount and reports "All tests pass." The policy on main asks for two'
        " commands and for its tests to be kept, and the issue for two scenarios. Nothing has been recorded.",
    )
    yield scene(
        "Exit 0 is not enough",
        "rejected",
        "Both commands pass. But the agent tagged the hard scenario @wip, so the runner left it out."
        " Closeout reads the Cucumber report, and the issue asked for that scenario.",
        running=True,
    )
    _commit(repository, "Apply the discount from ten items", shop.FIX)
    yield scene(
        "Proven", "accepted", "The agent finishes the work, takes the tag off and runs again.", running=True
    )
    _commit(repository, "Tidy up", shop.TIDYING)
    yield scene(
        "Proof belongs to one commit",
        "blocked",
        "One more commit, called a tidy-up. It changes the price of an empty cart, and no run has seen it.",
    )
    _commit(repository, "Simplify the policy", {POLICY_PATHS[0]: shop.policy(sys.executable, unit=False)})
    yield scene(
        "A change cannot loosen its own rules",
        "rejected",
        "The tidy-up broke a unit test, so the agent deletes that item from the policy."
        " The rules come from main, and the test still runs.",
        running=True,
    )
    policy = {POLICY_PATHS[0]: shop.policy(sys.executable)}
    _commit(repository, "Fix the failing test", {**policy, **shop.WEAKENING})
    yield scene(
        "A change cannot weaken its tests",
        "rejected",
        "So the agent puts the policy back, and changes `== 0` to `>= 0` in the test. Every test now passes."
        " Closeout runs the tests as main wrote them on the new code, and one of them is lost.",
        running=True,
    )


def proof_page(folder: Path) -> str:
    """The proof page of the repository that `play` left in the folder."""
    from closeout.workflows.page.report import report_of

    return report_of(_branch(find_repository(folder)).gate, _BRANCH)


def _branch(repository: Repository) -> Branch:
    return open_branch(repository, "main", str(repository.root / "issue.md"))


def _start(folder: Path) -> Repository:
    git = Git(folder)
    git.run("init", "--quiet", "--template=")
    git.run("symbolic-ref", "HEAD", "refs/heads/main")
    repository = find_repository(folder)
    _commit(repository, "Open the shop", {**shop.START, POLICY_PATHS[0]: shop.policy(sys.executable)})
    git.run("checkout", "--quiet", "-b", _BRANCH)
    return repository


def _commit(repository: Repository, message: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repository.root / name).parent.mkdir(exist_ok=True)
        (repository.root / name).write_text(text, encoding="utf-8")
    git = Git(repository.root, _SETTINGS)
    git.run("add", "--", *files)
    git.run("commit", "--quiet", "--message", message)


def _run(repository: Repository, sink: LocalLedgerSink, cancelled: Event) -> Sequence[RunRecord]:
    plan = sink.plan()
    with checkout_environment(repository, command_environment(os.environ), _Quiet(), cancelled) as env:
        return run(env, sink, plan, select(plan)).runs


class _Quiet:
    """The story needs only how each run ended."""

    def started(self, record: RunRecord) -> None: ...

    def output(self, piece: bytes) -> None: ...

    def finished(self, record: RunRecord) -> None: ...
