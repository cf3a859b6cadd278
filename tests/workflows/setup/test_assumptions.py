"""`closeout doctor --pr`, against a stand-in that agrees with each assumption and one that does not."""

import json
import re
from datetime import timedelta

import pytest

from closeout.workflows.setup.doctor.assumptions import ASSUMPTIONS
from tests.standin import shapes
from tests.standin.graph import pulls as graph_pulls
from tests.standin.graph import repositories as graph_repositories
from tests.standin.messages import Reply
from tests.support.tools import ROOT

HOUR = timedelta(hours=1)
NO_READ_CAN_SHOW = {
    "push-commits",
    "run-ended",
    "check-reopened",
    "closed-pulls",
    "branch-rule",
    "hidden-issue",
    "oidc",
    "job-index",
    "manifest",
}
CLEAN = "## Pull request overview\n\nCopilot reviewed 1 out of 1 changed files and generated no comments."


class Busy:
    """A pull request that has had everything a probe looks for. Its private text all says `secret`."""

    def __init__(self, github):
        self.github = github
        self.repo = repo = github.repository("secret-org/secret-shop", {"a.py": "1\n"}, private=True)
        self.token = repo.grant("secret-ann", "write").token
        github.user("ghost")
        self.push_run = repo.workflow_run(".github/workflows/secret.yml", event="push")
        self.issue = repo.open_issue("secret-ann", "secret title", "secret body")
        self.issue.edit(body="secret body, again")
        self.pr = pr = repo.open_pull("secret-bob", {"secret.py": "1\n"}, closes=self.issue)
        self.review = pr.review("secret-ann", body="secret review", comments=["secret remark"])
        pr.review(github.bot("copilot"), body=CLEAN)
        pr.push({"secret.py": "2\n"})
        self.run = pr.workflow_run(jobs={"secret job": "failure"}).rerun({"secret job": "success"})
        self.artifacts = [self.run.upload(f"secret-{n}", {"a": "secret"}) for n in range(2)]
        repo.enqueue(pr)


@pytest.fixture
def busy(github, monkeypatch):
    busy = Busy(github)
    monkeypatch.setenv("GH_TOKEN", busy.token)
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
    return busy


def doctor(closeout, number, **options):
    return closeout("doctor", "--pr", f"https://github.com/secret-org/secret-shop/pull/{number}", **options)


def having(state, answer):
    return {one["id"] for one in answer.json["assumptions"] if one["state"] == state}


def is_public(answer, busy):
    text = json.dumps(answer.json)
    return not re.search(rf"secret|[0-9a-f]{{7}}|127\.0\.0\.1|{busy.token}", text)


def test_the_list_is_the_one_in_the_docs():
    """A new row needs an entry in ASSUMPTIONS: a probe, or `_needs` if no read can show it."""
    section = (ROOT / "docs/untested.md").read_text().partition("## Assumptions about GitHub")[2]
    rows = re.findall(r"^\| (.+?) \| ", section.partition("\n## ")[0], re.MULTILINE)[1:]
    assert sorted(rows) == sorted(assumption.text for assumption in ASSUMPTIONS)
    assert len({assumption.id for assumption in ASSUMPTIONS}) == len(ASSUMPTIONS)


def test_all_that_reads_can_show_holds(busy, closeout):
    busy.github.requests.clear()
    answer = doctor(closeout, busy.pr.number)
    assert (answer.status, answer.json["ok"], having("differs", answer)) == (0, True, set())
    assert having("not_shown", answer) == NO_READ_CAN_SHOW
    assert is_public(answer, busy)
    assert busy.github.reads
    assert not busy.github.writes


def test_a_new_pull_request_shows_little_and_a_reader_less(busy, closeout, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", busy.repo.grant("eve", "read").token)
    number = busy.repo.open_pull("secret-bob", {"b.py": "1\n"}).number
    answer = closeout("doctor", "--pr", f"#{number}", "--repo", busy.repo.full_name)
    assert (answer.status, having("holds", answer)) == (0, {"base-tip-date", "run-fields", "run-history"})


def changed(monkeypatch, module, function, change):
    """Makes the stand-in describe one kind of thing differently."""
    original = getattr(module, function)
    monkeypatch.setattr(module, function, lambda *given: change(original(*given)))


def stale_updated_at(busy, monkeypatch):
    busy.pr.updated_at -= HOUR


def review_moved_to_an_older_commit(busy, monkeypatch):
    busy.pr.review("secret-ann", comments=["secret"]).move_to(busy.review.commit)


def edits_without_the_original(busy, monkeypatch):
    busy.issue.created_at -= HOUR


def edits_as_differences(busy, monkeypatch):
    changed(monkeypatch, graph_pulls, "_edit", lambda edit: edit | {"diff": "+, again"})


def tip_pushed_long_after_its_date(busy, monkeypatch):
    busy.push_run.created_at += HOUR


def run_on_the_test_merge(busy, monkeypatch):
    busy.pr.workflow_run().head = busy.pr.merge_commit


def run_with_another_base(busy, monkeypatch):
    def rebased(run):
        pulls = [pull | {"base": pull["base"] | {"ref": "secret"}} for pull in run["pull_requests"]]
        return run | {"pull_requests": pulls}

    changed(monkeypatch, shapes, "workflow_run", rebased)


def stranger_who_can_write(busy, monkeypatch):
    busy.repo.grant("ghost", "write")


def login_with_its_suffix(busy, monkeypatch):
    author = {"__typename": "Bot", "login": "secret[bot]", "databaseId": 1}
    changed(monkeypatch, graph_pulls, "review", lambda review: review | {"author": author})


def entry_on_the_pull_requests_head(busy, monkeypatch):
    head = {"headCommit": {"oid": busy.pr.head}}
    changed(monkeypatch, graph_repositories, "queue_entry", lambda entry: entry | head)


def artifacts_oldest_first(busy, monkeypatch):
    newest_first = shapes.artifact
    first, second = busy.artifacts
    first.created_at -= HOUR
    monkeypatch.setattr(shapes, "artifact", lambda one: newest_first(second if one is first else first))


def annotations_gone(busy, monkeypatch):
    busy.github.faults.fail("annotations", 404)


def review_in_new_words(busy, monkeypatch):
    busy.pr.review(busy.github.bot("copilot"), body="All is secret and well.")


def another_account_id(busy, monkeypatch):
    author = {"__typename": "Bot", "login": "claude", "databaseId": 1}
    changed(monkeypatch, graph_pulls, "review", lambda review: review | {"author": author, "body": ""})


def older_schema(busy, monkeypatch):
    def answer(request):
        if "__type(" in request.body["query"]:
            return Reply({"data": {"__type": {"fields": [{"name": "runAttempt"}]}}})
        return None

    busy.github.faults._add("POST /graphql", answer, None, None)


@pytest.mark.parametrize(
    ("id", "differ"),
    [
        ("updated-at", stale_updated_at),
        ("review-commit", review_moved_to_an_older_commit),
        ("issue-edits", edits_without_the_original),
        ("issue-edits", edits_as_differences),
        ("base-tip-date", tip_pushed_long_after_its_date),
        ("run-head", run_on_the_test_merge),
        ("run-base", run_with_another_base),
        ("permissions", stranger_who_can_write),
        ("bot-login", login_with_its_suffix),
        ("run-fields", older_schema),
        ("queue-head", entry_on_the_pull_requests_head),
        ("run-history", artifacts_oldest_first),
        ("run-history", annotations_gone),
        ("agents", review_in_new_words),
        ("agents", another_account_id),
    ],
)
def test_a_github_that_differs(busy, closeout, monkeypatch, id, differ):
    differ(busy, monkeypatch)
    answer = doctor(closeout, busy.pr.number)
    assert (answer.status, answer.json["ok"], having("differs", answer)) == (3, False, {id})
    assert is_public(answer, busy)


def test_failures_say_why_and_name_nothing_private(busy, closeout, monkeypatch):
    answers = {"no such pull request": doctor(closeout, 999)}
    busy.github.faults.fail("actions/artifacts")
    answers["did not answer"] = doctor(closeout, busy.pr.number)
    monkeypatch.setenv("GH_TOKEN", "secret")
    answers["turned the token down"] = doctor(closeout, busy.pr.number)
    for cause, answer in answers.items():
        assert (answer.status, answer.json["ok"]) == (3, False)
        assert cause in answer.json["error"]
        assert is_public(answer, busy)
