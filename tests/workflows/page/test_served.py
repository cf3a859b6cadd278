"""What only a served page has: forms, links to GitHub and live logs."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import parse_qs

import msgspec
import pytest

from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model import ledger as entries
from closeout.core.model.facts import Account
from closeout.core.model.ledger import Ledger
from closeout.core.model.next_steps import Action
from closeout.core.model.records import Recorder, RunRecord, WorkflowAttempt, WorkTreeState
from closeout.core.model.verdict import Detail, ItemResult, PinnedPolicy, Verdict
from closeout.views.pages import Form, Frame, content_security_policy
from closeout.views.pages.proof import Live, LiveLog, PageSubject, answer_to, live_update, proof_page
from closeout.workflows.page.gather import gather
from tests.support.browser import scrolls_sideways
from tests.workflows.page.looking import faint_text, unfold

NOW, HEAD, MIA = datetime(2026, 3, 2, tzinfo=UTC), "a" * 40, Account(1, "mia")
SITE = "http://127.0.0.1:8080"  # The browser's routing answers for it, so nothing is sent.
SUBJECT = PageSubject(name="acme/shop #12", url=f"{SITE}/shop/pull/12", repository_url=f"{SITE}/shop")
EXHAUSTED = ItemResult(
    id="e2e",
    state="exhausted",
    message="5 of 5",
    who="maintainer",
    next="/closeout retry e2e",
    action=Action("retry", item="e2e", comment=True),
)
HELD = ItemResult(
    id="unit",
    state="missing",
    message="held",
    who="maintainer",
    next="/closeout allow-run aaaaaaa",
    action=Action("allowRun", commit=HEAD, comment=True),
)
FAILED = ItemResult(id="lint", state="failed", message="exit 1", who="author", next="push")


def verdict_of(*items):
    policy = PinnedPolicy(".acpdash/closeout.yaml", "b" * 40, "sha256:0")
    return Verdict(decision="blocked", head=HEAD, base="main", policy=policy, items=items, author_done=False)


def head(sha=HEAD):
    return entries.Head(key=sha, at=NOW, sha=sha, base="main")


def started(number, commit=HEAD):
    record = RunRecord(
        id=f"cmd_{number:020}",
        revision="r",
        item="e2e",
        argv=("make",),
        timeout_seconds=60,
        started_at=NOW,
        checkout=WorkTreeState(commit),
    )
    recorder = Recorder("actions", workflow=WorkflowAttempt(run=number, attempt=1, path="ci", base="main"))
    at = NOW + timedelta(seconds=number)
    return entries.RunStarted(key=record.id, at=at, record=record, recorder=recorder)


@pytest.fixture
def html(tmp_path):
    def render(verdict, ledger=(), **options):
        page = gather(
            verdict, Ledger(ledger), BlobFolder(tmp_path), lambda file, _: f"/files/{file.digest}", NOW
        )
        return proof_page(page, SUBJECT, Frame(home="/", login="mia", sign_out=Form("/out", {})), **options)

    return render


@pytest.fixture
def site(html, open_page):
    """Serves whatever `verdict` and `logs` are at the time."""
    site = SimpleNamespace(verdict=verdict_of(EXHAUSTED, HELD, FAILED), logs=[], posts=[])

    def form_for(item):
        seen = {"head": HEAD, "item": item.id, "state": item.state}
        return Form("/", {"proof": "p", "command": answer_to(item), **seen})

    def answer(route):
        if route.request.method == "POST":
            site.posts.append(parse_qs(route.request.post_data))
        if route.request.url.endswith("/live"):
            return route.fulfill(body=msgspec.json.encode(live_update(site.verdict, site.logs)))
        body = html(site.verdict, live=Live("/live", site.logs), form_for=form_for)
        headers = {"Content-Security-Policy": content_security_policy()}
        return route.fulfill(body=body, content_type="text/html", headers=headers)

    def open(**options):
        page = open_page(**options)
        page.route(f"{SITE}/**", answer)
        page.goto(SITE)
        return page

    site.open = open
    return site


def test_the_timeline_tells_who_did_what(html):
    about = {"at": NOW, "by": MIA, "head": HEAD}
    ledger = [
        head(),
        started(7),
        entries.Override(key="1", **about, base="main", item="e2e", reason="The device farm is down"),
        entries.Approval(key="2", **about, base="main", revision="r", item="on-device"),
        entries.RunAllowed(key="3", **about),
        entries.Reviewed(key="4", **about, id="R", base="main", revision="r"),
        entries.Finding(key="5", at=NOW, review="R", severity="P1", text="No tax", url="javascript:alert(1)"),
    ]
    page = html(verdict_of(EXHAUSTED), ledger)
    for told in (
        "waived <code>e2e",
        "farm is down",
        "signed off <code>on-device",
        "to run on the host",
        "No tax",
    ):
        assert told in page
    assert f'href="{SITE}/shop/actions/runs/7/attempts/1"' in page
    assert f'href="{SITE}/shop/blob/{"b" * 40}/.acpdash/closeout.yaml"' in page
    assert "javascript:" not in page
    assert 'name="feedback"' not in page


def test_a_huge_verdict_stays_small_and_keeps_every_blocker(html):
    details = tuple(Detail("x" * 300) for _ in range(500))
    items = [msgspec.structs.replace(FAILED, id=f"item-{n}", details=details) for n in range(128)]
    commits = [f"{n:040}" for n in range(100)]
    ledger = [each for n in range(3000) for each in (head(commits[n // 30]), started(n, commits[n // 30]))]
    page = html(verdict_of(*items), ledger)
    assert len(page) < 1_500_000
    assert page.count('class="next"') == 128
    for told in ("495 details", "2900 older runs", "70 older heads", "2100 older events"):
        assert f"Not shown: {told}." in page


@pytest.mark.slow
def test_forms_work_by_keyboard_and_without_script(site):
    page = site.open(java_script_enabled=False)
    assert page.locator("main form").count() == 2
    page.get_by_label("Feedback on e2e").press_sequentially("Wait for it")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    with page.expect_navigation():
        page.get_by_role("button", name="Allow aaaaaaa to run").press("Enter")
    sent = [(post["item"], post.get("feedback")) for post in site.posts]
    assert sent == [(["e2e"], ["Wait for it"]), (["unit"], None)]


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("decision", ["accepted", "rejected"])
def test_it_is_legible_on_a_phone(site, theme, decision):
    site.verdict = msgspec.structs.replace(site.verdict, decision=decision, notices=("a `notice`",))
    site.logs = [LiveLog("cmd_1", "unit", "W" * 500)]
    page = unfold(site.open(width=390, theme=theme))
    assert not scrolls_sideways(page)
    assert faint_text(page) == []


@pytest.mark.slow
def test_a_log_grows_and_a_new_verdict_waits_for_the_typist(site):
    site.logs = [LiveLog("cmd_1", "unit", "one\n")]
    page = site.open()
    site.logs = [LiveLog("cmd_1", "unit", "one\n\x1b[1m<b>two</b>")]
    page.get_by_text("one <b>two</b>").wait_for()

    page.get_by_label("Feedback on e2e").fill("Half a thou")
    site.verdict = msgspec.structs.replace(site.verdict, decision="rejected")
    page.get_by_text("There is a newer verdict").wait_for()
    assert page.get_by_label("Feedback on e2e").input_value() == "Half a thou"
    page.get_by_label("Feedback on e2e").fill("")
    page.get_by_role("heading", name="Rejected").wait_for()
