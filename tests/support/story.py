"""A pull request's life told to the pure core, with a clock that the test holds."""

import hashlib
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from textwrap import dedent

from msgspec.structs import replace

from closeout.core.decide import decide
from closeout.core.model.case import Case, Policies
from closeout.core.model.facts import (
    Account,
    Change,
    Check,
    Ci,
    Comment,
    Facts,
    Pull,
    Review,
    Thread,
    WorkflowRun,
)
from closeout.core.model.ledger import Answer, Ledger, Pin
from closeout.core.model.records import Outcome, Recorder, RunRecord, WorkflowAttempt, WorkTreeState
from closeout.core.observe import observe
from closeout.core.runs import admission
from closeout.formats.github.comment_commands import read_command
from closeout.formats.issue import read_issue
from closeout.formats.policy import load_policy
from tests.support.well_formed import check_stored, check_verdict

POLICY = ".acpdash/closeout.yaml"
AUTHOR, MAINTAINER, OTHER, ADMIN, READER = (
    Account(id, login) for id, login in enumerate(["ann", "max", "mia", "ada", "rex"], start=1)
)
PERMISSIONS = {
    AUTHOR.id: "write",
    MAINTAINER.id: "write",
    OTHER.id: "write",
    ADMIN.id: "admin",
    READER.id: "read",
}
CODEX = Account(199175422, "chatgpt-codex-connector", bot=True)
LOCAL, HOST = Recorder("local", "ann"), Recorder("host")
TESTS = "{id: tests, kind: command, run: make test}"


def sha(name):
    return hashlib.sha1(name.encode()).hexdigest()


def policy(*items, top=""):
    return f"version: 1\n{dedent(top)}\nitems: [{', '.join(items)}]\n"


@cache
def load(text):
    """`text` is the policy, or pairs of a path and its text."""
    if isinstance(text, tuple):
        return load_policy({path: content.encode() for path, content in text}.get)
    return load_policy({POLICY: text.encode()}.get if text is not None else {}.get)


def actions(run, attempt=1, base="main"):
    return Recorder("actions", workflow=WorkflowAttempt(run=run, attempt=attempt, path="ci.yml", base=base))


class Story:
    def __init__(self, text, local=False):
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self.ids, self.ticks = count(1), count()
        self.ledger = Ledger()
        self.texts = {sha("base"): text}
        pull = Pull(number=7, url="https://github.test/7", author=AUTHOR, permissions=PERMISSIONS)
        self.facts = Facts(
            head=sha("head"),
            base="main",
            base_tip=sha("base"),
            merge_base=sha("base"),
            repository=None if local else "acme/shop",
            changes=(Change("src/cart.py", digest="1"),),
            pull=None if local else pull,
            ci=None if local else Ci(),
        )

    def case(self):
        self.wait(1)
        facts, pin = self.facts, self.ledger.last(Pin)
        live, merge_base = load(self.texts[facts.base_tip]), load(self.texts[facts.merge_base])
        proposed = load(self.texts[facts.head]) if facts.head in self.texts else None
        policies = Policies(live, load(self.texts[pin.commit]) if pin else live, merge_base.digest, proposed)
        case = observe(Case(policies, self.ledger, facts, self.now))
        for entry in case.ledger.since(self.ledger):
            check_stored(entry)
        self.ledger = case.ledger
        return case

    def verdict(self):
        verdict = decide(self.case())
        check_verdict(verdict)
        return verdict

    def item(self, id):
        return {item.id: item for item in self.verdict().items}[id]

    def state(self, id):
        return self.item(id).state

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def tick(self):
        """GitHub's clock, for CI. It never steps back."""
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self.ticks))

    def set(self, **facts):
        self.facts = replace(self.facts, **facts)

    def set_pull(self, **fields):
        self.set(pull=replace(self.facts.pull, **fields))

    def push(self, changes=None, force=False, policy=False):
        self.case()
        self.set(head=sha(f"head {next(self.ids)}"), ci=self.facts.ci and Ci())
        if policy is not False:
            self.texts[self.facts.head] = policy
            changes = {POLICY: str(policy)} | (changes or {})
        if changes is not None:
            self.set(changes=tuple(Change(path, digest=digest) for path, digest in changes.items()))
        if force:
            self.set_pull(force_pushed_at=self.now)
        self.wait(1)

    def move_base(self, text):
        self.case()
        self.set(base_tip=sha(f"base {next(self.ids)}"))
        self.texts[self.facts.base_tip] = text

    def issue(self, body):
        self.set(issues=(read_issue("#1", "Cart", dedent(body)),))

    def record(self, item="tests", **fields):
        case = self.case()
        return RunRecord(
            id=f"cmd_{next(self.ids):016}",
            repository=self.facts.repository,
            pull=self.facts.pull and self.facts.pull.number,
            revision=case.revision,
            item=item,
            item_digest=case.pinned.item_digests.get(item),
            timeout_seconds=60,
            started_at=self.now,
            checkout=WorkTreeState(self.facts.head),
            **{"argv": ("make", "test")} | fields,
        )

    def start(self, item="tests", by=HOST, admit=True, **fields):
        record = self.record(item, **fields)
        entry = admission.admit(self.case(), record, by) if admit else admission.started(record, by, self.now)
        self.ledger = self.ledger.plus([entry])
        if by.workflow:
            self.workflow(by.workflow.run, "success", attempt=by.workflow.attempt)
        return record

    def finish(self, record, exit_code=0, **fields):
        defaults = {"ending": "exited", "finished_at": self.now, "checkout": record.checkout}
        outcome = Outcome(exit_code=exit_code, **defaults | fields)
        self.ledger = self.ledger.plus([admission.finished(record.id, outcome, self.now)])

    def submit(self, *ids, **claims):
        self.ledger = self.ledger.plus([admission.submit(self.case(), ids, **claims)])

    def run(self, item="tests", exit_code=0, submit=True, outcome=None, **fields):
        record = self.start(item, **fields)
        self.finish(record, exit_code, **(outcome or {}))
        if submit:
            self.submit(record.id)
        return record.id

    def workflow(self, id, state, name="CI", path="ci.yml", attempt=1, event="pull_request"):
        run = WorkflowRun(
            id=id, attempt=attempt, name=name, path=path, event=event, state=state, at=self.tick()
        )
        ci = self.facts.ci
        self.set(ci=Ci(ci.checks, (*(other for other in ci.runs if other.id != id), run)))

    def check(self, name, state, run=None, app="github-actions"):
        ci = self.facts.ci
        check = Check(name=name, app=app, state=state, id=next(self.ids), at=self.tick(), run=run)
        self.set(ci=Ci((*ci.checks, check), ci.runs))

    def review(self, by, state="APPROVED", body="", findings=()):
        self.wait(1)
        id = f"R{next(self.ids)}"
        review = Review(
            id=id, author=by, state=state, commit=self.facts.head, submitted_at=self.now, body=body
        )
        self.set_pull(reviews=(*self.facts.pull.reviews, review))
        for finding in findings:
            self.thread(by, finding, review=id)

    def thread(self, by, body="Why?", **fields):
        id = f"T{next(self.ids)}"
        thread = Thread(id=id, url=f"https://github.test/{id}", path="a.py", author=by, body=body, **fields)
        self.set_pull(threads=(*self.facts.pull.threads, thread))

    def resolve(self, by):
        self.set_pull(
            threads=tuple(replace(t, resolved=True, resolved_by=by) for t in self.facts.pull.threads)
        )

    def say(self, by, body, **fields):
        """Returns Closeout's answer, if it gave one."""
        self.wait(1)
        comment = Comment(
            id=next(self.ids), author=by, body=body, command=read_command(body), created_at=self.now, **fields
        )
        self.set_pull(comments=(*self.facts.pull.comments, comment))
        return next((a for a in self.case().ledger.all(Answer) if a.comment == comment.id), None)
