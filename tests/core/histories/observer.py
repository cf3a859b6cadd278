"""Closeout's core, looking at the model of GitHub as the App or the gate would."""

from datetime import UTC, datetime, timedelta
from functools import cache

from closeout.core.decide import decide
from closeout.core.model import facts
from closeout.core.model.case import SETTLING, Case, Policies
from closeout.core.model.issues import revision_of
from closeout.core.model.ledger import Head, Ledger
from closeout.core.model.records import Outcome, RunRecord, WorkTreeState
from closeout.core.observe import observe
from closeout.core.runs import admission
from closeout.formats.issue import read_issue
from tests.core.kinds.test_bdd import reporting
from tests.support.story import (
    ADMIN,
    AUTHOR,
    MAINTAINER,
    OTHER,
    PERMISSIONS,
    READER,
    actions,
    load,
    policy,
    sha,
)

PUPPET = facts.Account(77, "puppet", bot=True)
ACCOUNTS = {account.login: account for account in (AUTHOR, MAINTAINER, OTHER, ADMIN, READER, PUPPET)}
ON_MAIN = "retry: {maxFailedAttemptsPerItem: 2}"
ON_OWN = "maintainers: {allowAuthor: true}\nagents: [{provider: codex, reviewers: [77]}]"


class Observer:
    def __init__(self, world):
        self.world, self.ledger, self.looks, self.collected = world, Ledger(), {}, set()

    def look(self):
        return decide(self.observe())

    def observe(self):
        world = self.world
        world.wait(1)
        rules = _policy(world.rules, world.base)
        case = observe(
            Case(Policies(rules, rules, rules.digest), self.ledger, self._facts(), _time(world.now))
        )
        case = case.plus(self._bundles())
        self.ledger, self.is_settling = case.ledger, bool(case.until(SETTLING))
        self.looks[world.now] = world.context
        return case

    def _facts(self):
        world = self.world
        base, head = world.bases[world.base], _sha(world.head.number)
        is_known = any((each.sha, each.base) == (head, world.base) for each in self.ledger.all(Head))
        texts = tuple(_issue_text(*each) for each in world.texts)
        return facts.Facts(
            head=head,
            base=world.base,
            base_tip=_sha((world.base, base.moved_at)),
            merge_base=_sha(tuple(sorted(base.taken))),
            repository="acme/shop",
            stacked=world.base != "main",
            updated_at=_time(world.updated_at),
            base_moved_at=_time(base.moved_at),
            diff_moved=not is_known and base.taken != world.base_then.taken,
            issues=(_issue(world.text),),
            issue_texts={"#1": texts} if texts[1:] else {},
            changes=tuple(facts.Change(path, digest=str(version)) for path, version in sorted(world.diff)),
            commits=tuple(_commits(world, world.head)),
            pull=_pull(world),
            ci=_ci(world.runs_on_head),
        )

    def _bundles(self):
        """The records of each workflow attempt that has ended. Only `pull_request` runs record."""
        for run in self.world.runs:
            for each in run.tries if run.event == "pull_request" else ():
                id = f"cmd_{run.id:07}{each.attempt:08}{each.job}"
                if id not in self.collected and (run.state != "pending" or each.attempt < run.attempt):
                    self.collected.add(id)
                    yield from _entries(id, run, each, _policy(self.world.rules, run.context.base))


def _entries(id, run, job, rules):
    checkout, revision = WorkTreeState(_sha(run.head.number)), revision_of([_issue(job.text)])
    start, end = _time(job.started_at), _time(job.ended_at)
    record = RunRecord(
        id=id,
        repository="acme/shop",
        pull=7,
        revision=revision,
        item="tests",
        item_digest=rules.item_digests["tests"],
        job=job.job,
        argv=("make", "test"),
        timeout_seconds=86400,
        started_at=start,
        checkout=checkout,
    )
    ending, exit_code = {"success": ("exited", 0), "failure": ("exited", 1)}.get(
        job.state, ("cancelled", None)
    )
    reports = _reports(run.head.has_scenario) if job.job == "a" else {}
    outcome = Outcome(ending=ending, exit_code=exit_code, finished_at=end, checkout=checkout, **reports)
    yield admission.started(record, actions(run.id, job.attempt, run.context.base), start)
    yield admission.finished(id, outcome, end)
    yield admission.submitted([id], checkout.commit, revision, end)


def _pull(world):
    threads = enumerate(world.threads)
    return facts.Pull(
        number=7,
        url="",
        author=AUTHOR,
        permissions=PERMISSIONS,
        force_pushed_at=world.force_pushed_at and _time(world.force_pushed_at),
        retargets=tuple(facts.Retarget(_time(at), previous) for at, previous in world.retargets),
        reviews=tuple(map(_review, world.reviews)),
        threads=tuple(_thread(number, thread) for number, thread in threads if not thread.deleted_at),
        comments=tuple(_comment(act) for act in world.acts if act.what.islower()),
    )


def _review(act):
    return facts.Review(
        id=f"R{act.at}",
        author=ACCOUNTS[act.by],
        state="DISMISSED" if act.dismissed_by else act.what,
        commit=_sha(act.filed_under),
        submitted_at=_time(act.at),
        dismissal=act.dismissed_by
        and facts.Dismissal(ACCOUNTS[act.dismissed_by], act.what, _time(act.dismissed_at)),
    )


def _thread(number, thread):
    by = ACCOUNTS.get(thread.resolved_by)
    author = ACCOUNTS[thread.by]
    return facts.Thread(
        id=f"T{number}", url="", path="a", author=author, body="", resolved=bool(by), resolved_by=by
    )


def _comment(act):
    head = _sha(act.context.head)
    words = {
        "approve": f"{head} {act.item or ''}",
        "override": f"{head} {act.item} It is urgent",
        "retry": f"{act.item} Try again",
        "repin": revision_of([_issue(act.context.text)]),
    }[act.what]
    command = f"{act.what} {words}"
    return facts.Comment(
        id=act.at, author=ACCOUNTS[act.by], body="", command=command, created_at=_time(act.at)
    )


def _commits(world, head):
    parents = () if head.parent is None else (_sha(head.parent),)
    if parents:
        yield from _commits(world, world.heads[head.parent])
    yield facts.Commit(sha=_sha(head.number), message="", parents=parents, committed_at=_time(head.at))


def _ci(runs):
    checks = (
        facts.Check(
            name=each.job,
            app="github-actions",
            state=each.state,
            id=each.started_at,
            at=_time(each.ended_at or each.started_at),
            run=run.id,
        )
        for run in runs
        for each in run.tries
    )
    listed = (
        facts.WorkflowRun(
            id=run.id,
            attempt=run.attempt,
            name="CI",
            path="ci.yml",
            event=run.event,
            state=run.state,
            at=_time(run.changed_at),
        )
        for run in runs
    )
    return facts.Ci(tuple(checks), tuple(listed))


@cache
def _policy(rules, base):
    carry_over = str(rules.carry_over).lower()
    items = (
        f"{{id: ci, kind: ci{', checks: [a, b]' if rules.named_checks else ''}}}",
        "{id: tests, kind: command, run: make test, reports: {cucumber: [out.ndjson]}}",
        f"{{id: review, kind: review, providers: [human, codex], carryOver: {carry_over}}}",
        "{id: threads, kind: reviewThreads, resolvedBy: reviewer}",
        "{id: manual, kind: manual}",
    )
    revisions = "strict" if rules.strict else "carry"
    loaded = load(policy(*items, top=f"revisions: {revisions}\n{ON_MAIN if base == 'main' else ON_OWN}"))
    assert not loaded.errors
    return loaded


@cache
def _issue(text):
    return read_issue("#1", "Cart", f"Text {text.wording}\n\n{'- @bdd-cart-total' * text.has_scenario}")


@cache
def _issue_text(at, by, text):
    issue = _issue(text)
    return facts.IssueText(at=_time(at), by=ACCOUNTS[by], digest=issue.digest, scenarios=issue.scenarios)


@cache
def _reports(has_scenario):
    return reporting("all-pass" if has_scenario else "tags-filter")


@cache
def _time(seconds):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


@cache
def _sha(name):
    return sha(repr(name))
