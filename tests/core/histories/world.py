"""A small model of GitHub with one pull request in it. It knows nothing of Closeout.

`max` and `mia` are writers, `ada` is an admin and `rex` a reader. `ann` is the author, and owns the bot
`puppet` and the base branch `own`, whose policy makes her a maintainer and her bot a reviewer.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

WORKFLOW, JOBS = ".github/workflows/ci.yml", ("a", "b")


class Rules(NamedTuple):
    """What varies in the policy on `main`."""

    carry_over: bool = False
    strict: bool = False
    named_checks: bool = False


@dataclass(frozen=True)
class Head:
    number: int
    files: frozenset  # Of (path, version).
    parent: int | None = None
    at: int = 0
    has_scenario: bool = False  # Its tests run the scenario.


@dataclass(frozen=True)
class Base:
    taken: frozenset = frozenset()  # Paths whose changes it already has, so that they leave the diff.
    moved_at: int = 0


class Text(NamedTuple):
    """The linked issue's."""

    wording: int = 0
    has_scenario: bool = False


class Context(NamedTuple):
    head: int
    base: str
    diff: frozenset
    text: Text


@dataclass
class Act:
    """A review, whose `what` is its state, or a comment command."""

    at: int
    by: str
    what: str
    item: str | None
    context: Context
    filed_under: int  # The head that GitHub shows for it.
    dismissed_by: str | None = None
    dismissed_at: int | None = None


@dataclass
class Thread:
    at: int
    by: str
    changed_at: int
    resolved_by: str | None = None
    deleted_at: int | None = None


@dataclass
class Try:
    """One job in one attempt of a workflow run."""

    job: str
    attempt: int
    started_at: int
    text: Text
    state: str = "pending"
    ended_at: int | None = None


@dataclass
class Run:
    id: int
    event: str
    head: Head
    context: Context
    changed_at: int
    attempt: int = 1
    tries: list = field(default_factory=list)

    @property
    def jobs(self):
        return {each.job: each for each in self.tries}

    @property
    def state(self):
        states = {each.state for each in self.jobs.values()}
        return next(state for state in ("pending", "failure", "cancelled", "success") if state in states)


class World:
    def __init__(self, rules):
        self.rules, self.now, self.updated_at = rules, 1, 1
        self.head = Head(0, frozenset({("cart.py", 0), ("tax.py", 0)}))
        self.heads = [self.head]
        self.base, self.bases = "main", {"main": Base(), "own": Base()}
        self.base_then = Base()  # As it was at the last push or retarget.
        self.force_pushed_at = None
        self.texts = [(0, "max", Text())]
        self.retargets, self.acts, self.threads, self.runs = [], [], [], []
        self.log = []  # Of (time, name): each event that can change what an earlier act is taken to mean.
        self.start("pull_request")

    @property
    def diff(self):
        return frozenset(file for file in self.head.files if file[0] not in self.bases[self.base].taken)

    @property
    def text(self):
        return self.texts[-1][2]

    @property
    def context(self):
        return Context(self.head.number, self.base, self.diff, self.text)

    @property
    def reviews(self):
        return [act for act in self.acts if act.what.isupper()]

    @property
    def runs_on_head(self):
        return [run for run in self.runs if run.head == self.head]

    def wait(self, seconds):
        self.now += seconds

    def push(self, change, has_scenario=None):
        """`change` is a path to edit, `revert` of the workflow, `rebase`, or `back` to another head."""
        self._update("push")
        files, number, old = dict(self.head.files), len(self.heads), self.head
        if change == "back":
            self.head = next((head for head in reversed(self.heads) if head != old), old)
        else:
            if change == "revert":
                files.pop(WORKFLOW, None)
            elif change != "rebase":
                files[change] = number
            has_scenario = old.has_scenario if has_scenario is None else has_scenario
            parent = None if change == "rebase" else old.number
            self.head = Head(number, frozenset(files.items()), parent, self.now, has_scenario)
            self.heads.append(self.head)
        if change in ("back", "rebase"):
            self.force_pushed_at = self.now
        for review in self.reviews:
            review.filed_under = self.head.number  # GitHub sometimes does, so this one always does.
        self.base_then = self.bases[self.base]
        self.start("pull_request")

    def retarget(self):
        self._update("retarget")
        self.retargets.append((self.now, self.base))
        self.base = "own" if self.base == "main" else "main"
        self.base_then = self.bases[self.base]

    def move_base(self, path):
        """The path leaves the diff, or comes back into it. With none, the diff stays as it is."""
        self.wait(10)
        self.bases[self.base] = Base(self.bases[self.base].taken ^ {path} - {None}, self.now)
        self.log.append((self.now, "move"))

    def edit_issue(self, by, **change):
        self.wait(10)
        self.texts.append((self.now, by, self.text._replace(**change)))

    def act(self, by, what, item=None):
        self._update("act")
        self.acts.append(Act(self.now, by, what, item, self.context, self.head.number))

    def dismiss(self, by, maker):
        for review in [review for review in self.reviews if review.by == maker][-1:]:
            if review.dismissed_by is None:
                self._update("dismiss")
                review.dismissed_by, review.dismissed_at = by, self.now

    def open_thread(self, by):
        self._update("thread")
        self.threads.append(Thread(self.now, by, self.now))

    def resolve_threads(self, by):
        """With nobody, they are opened again."""
        self.wait(10)
        self.threads = [
            each if each.deleted_at else replace(each, resolved_by=by, changed_at=self.now)
            for each in self.threads
        ]

    def delete_thread(self):
        for thread in [thread for thread in self.threads if not thread.deleted_at][:1]:
            self._update("delete")
            thread.deleted_at = self.now

    def start(self, event):
        self.wait(10)
        tries = [Try(job, 1, self.now, self.text) for job in JOBS]
        self.runs.append(Run(len(self.runs) + 1, event, self.head, self.context, self.now, tries=tries))

    def end(self, run, states):
        """A job whose state is `pending` goes on."""
        self.wait(10)
        for each, state in zip(run.jobs.values(), states, strict=True):
            if each.state == "pending" != state:
                each.state, each.ended_at, run.changed_at = state, self.now, self.now

    def rerun(self, run, only_failed=False):
        jobs = [each.job for each in run.jobs.values() if not (only_failed and each.state == "success")]
        if jobs and run.state != "pending":
            self.wait(10)
            run.attempt, run.changed_at = run.attempt + 1, self.now
            run.tries += [Try(job, run.attempt, self.now, self.text) for job in jobs]

    def _update(self, event):
        self.wait(10)
        self.updated_at = self.now
        self.log.append((self.now, event))
