"""`closeout doctor`, on what `init` wrote and on each way to break it."""

from pathlib import Path

import pytest

from closeout.adapters.storage import credentials
from tests.standin.messages import Reply
from tests.support import engine, tools
from tests.support.git import POLICY, Repo
from tests.workflows.setup.support import ACTION, CI, GATE, PINNED, PYTEST, RECORD, SCHEDULE, SHA, WAKE

SERVER = ("--server", "https://closeout.example.invalid")


class Shop:
    """A repository on the stand-in and its clone, with `init`'s files merged."""

    def __init__(self, github, closeout, *words):
        self.closeout, self.repo = closeout, github.repository("acme/shop", PYTEST, private=True)
        self.clone = Repo(self.repo.path).clone(Path.cwd())
        written = closeout("init", *PINNED, *words).json["written"]
        self.merge({path: Path(path).read_text() for path in written})

    def merge(self, files):
        self.repo.commit("main", files)
        self.clone.git("fetch", "--quiet")

    def edit(self, path, old, new):
        text = self.clone.git("show", f"origin/main:{path}") + "\n"
        assert old in text
        self.merge({path: text.replace(old, new)})

    def faults(self, *words):
        """Each finding but those that are fine, on one line."""
        answer = self.closeout("doctor", "--repo", "acme/shop", *words)
        found = [one for one in answer.json["findings"] if one["state"] != "ok"]
        well = all(one["state"] == "warning" for one in found)
        assert (answer.status, answer.json["ok"]) == (0 if well else 3, well)
        assert all(one["fix"] for one in found)
        return ["{state} {check}: {message}; {fix}".format(**one) for one in found]

    def has_only(self, start, *texts):
        [fault] = self.faults()
        return fault.startswith(start) and all(text in fault for text in texts)


@pytest.fixture
def start(github, closeout, monkeypatch):
    def start(*words):
        shop = Shop(github, closeout, *words)
        monkeypatch.setenv("GH_TOKEN", shop.repo.grant("ann", "read").token)
        monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
        return shop

    return start


@pytest.fixture
def shop(start):
    shop = start()
    shop.repo.require_check()
    return shop


@pytest.fixture
def with_app(start, github, monkeypatch):
    shop = start(*SERVER)
    shop.repo.require_check(app=github.app)
    for name, value in github.settings.items():
        monkeypatch.setenv(name, value)
    deliver(github, 202)
    return shop


def deliver(github, *statuses):
    for status in statuses:
        github.webhooks._record(github.webhooks.events.pop(), status)


def policy(item, more=""):
    return {POLICY: f"version: 1\nitems: [{{id: tests, {item}}}]\n{more}"}


def test_what_init_wrote_is_fine_and_nothing_is_changed(shop, github, closeout):
    assert (shop.faults(), github.writes) == ([], [])
    assert (
        "0 problems, 0 warnings, 0 unchecked" in closeout("doctor", "--repo", "acme/shop", as_json=False).out
    )


@pytest.mark.parametrize(
    ("path", "old", "new", "kind", "text"),
    [
        (POLICY, "version: 1", "version: 1\nretyr: 1", "problem policy", "closeout.yaml:5"),
        (POLICY, "version: 1", "version: 1\ntrust: [host]", "problem recording", "add `actions`"),
        (POLICY, "# - {id: review,", "- {skill: audit, id: review,", "problem skills", "`audit`"),
        (RECORD, "name: Closeout record", "name: Proof", "problem gate", "add `Proof` to"),
        (RECORD, "  pull_request:\n", "", "problem recording", "no workflow records `pytest`"),
        (RECORD, "  pull_request:", "  pull_request: {paths: [a]}", "warning recording", "path filter"),
        (RECORD, ACTION, ACTION + "\n        with: {profile: e2e}", "problem recording", "`pytest`"),
        (RECORD, ACTION, ACTION + "\n        with: {items: '${{ vars.I }}'}", "unchecked recording", "expr"),
        (RECORD, "contents: read", "contents: write", "warning permissions", "write access"),
        (RECORD, SHA, "f" * 40, "warning pin", "different versions"),
        (GATE, "statuses: write", "statuses: read", "problem permissions", "`statuses: write`"),
        (GATE, "  issue_comment:\n", "", "problem gate", "`issue_comment`"),
        (GATE, "mode: gate", "mode: gate\n          dry-run: true", "problem gate", "dry run"),
        (GATE, ACTION, "acme/our-copy@main", "problem pin", "can be moved"),
        (GATE, "mode: gate", "mode: gate\n        if: false", "problem gate", "never runs"),
        (GATE, "mode: gate", "mode: gate\n        if: vars.ON", "warning gate", "may skip"),
        (GATE, "[completed]", "[requested]", "problem gate", "`completed`"),
        (GATE, "  workflow_run:", "  workflow_run:\n    branches: [main]", "problem gate", "every branch"),
        (GATE, "  status:", "  status:\n  schedule: [{cron: 0 * * * *}]", "warning gate", "60 idle days"),
        (GATE, "- Closeout schedule", "", "warning gate", "no schedule"),
        (GATE, "mode: gate", "mode: gate\n        timeout-minutes: 5", "warning workflows", "to the job"),
        (WAKE, '["**",', "[trunk,", "problem gate", "misses a push to `main`"),
        (WAKE, "  push:", "  push:\n    paths: [src]", "problem gate", "misses a push"),
        (POLICY, "# - {id: threads,", "- {id: threads,", "warning gate", "does not run hourly"),
        (WAKE, "- edited", "", "problem gate", "misses `edited`"),
        (WAKE, "    types:\n", "    others:\n", "problem gate", "`closed`"),
        (WAKE, "_review:", "_review: {types: [submitted]}", "problem gate", "`dismissed`"),
        (POLICY, "version: 1", "version: 1\ntrust: [actions, local]", "warning policy", "`local`"),
        (GATE, SHA, "0" * 40, "problem pin", "names no commit"),
        (WAKE, "  pull_request_review:\n", "", "problem gate", "`pull_request_review`"),
    ],
)
def test_each_fault_is_found_alone(shop, path, old, new, kind, text):
    shop.edit(path, old, new)
    assert shop.has_only(kind, text), shop.faults()


@pytest.mark.parametrize(
    ("files", "kind", "text"),
    [
        ({POLICY: None}, "problem policy", "merge the one in your work tree"),
        ({POLICY: "version: 1\nitems: []\n"}, "problem policy", "accepts every"),
        ({RECORD: None}, "problem recording", "closeout init"),
        ({GATE: None}, "problem gate", "no workflow publishes"),
        ({SCHEDULE: None}, "warning gate", "no schedule"),
        ({WAKE: None}, "problem gate", "is absent"),
        ({CI: "name: CI\non: pull_request\n"}, "warning gate", "add `CI`"),
        ({CI: "on: ["}, "unchecked workflows", "ci.yml:1"),
    ],
)
def test_files_that_are_absent_or_new(shop, files, kind, text):
    shop.merge(files)
    assert shop.has_only(kind, text), shop.faults()


REVIEW = ".github/workflows/closeout-review.yml"
REVIEWING = (
    (tools.ROOT / "bot/closeout/templates/workflows/closeout-review.yml").read_text().replace("0" * 40, SHA)
)


@pytest.mark.parametrize(
    ("path", "step", "kind"),
    [
        (
            GATE,
            "{uses: actions/checkout@v4, with: {ref: '${{ github.event.workflow_run.head_sha }}'}}",
            "gate",
        ),
        (GATE, "{uses: actions/checkout@v4, with: {repository: '${{ env.FORK }}'}}", "gate"),
        (REVIEW, "run: gh pr checkout 1", "review"),
    ],
)
def test_a_trusted_job_checks_out_no_pull_request(shop, path, step, kind):
    shop.merge({REVIEW: REVIEWING})
    shop.edit(path, "    steps:\n", "    steps:\n      - uses: actions/checkout@v4\n")
    assert shop.faults() == []
    shop.edit(path, "    steps:\n", f"    steps:\n      - {step}\n")
    assert shop.has_only(f"problem {kind}", "check out a pull request's code")


def test_an_agents_review_needs_a_workflow_with_its_permissions(shop):
    shop.merge(policy("kind: review, skill: a.md, providers: [claude]") | {"a.md": "Look."})
    assert shop.has_only("warning review", "closeout-review.yml")
    shop.merge({REVIEW: REVIEWING})
    assert shop.faults() == []
    shop.edit(REVIEW, "statuses: write", "statuses: read")
    assert shop.has_only("problem permissions", REVIEW, "`statuses: write`")


def test_every_part_needs_a_leg(shop):
    shop.merge(policy("kind: command, run: make, parts: [a, b, c]"))
    assert shop.faults() == []
    shop.edit(RECORD, ACTION, ACTION + "\n        with: {part: '${{ matrix.part }}'}")
    shop.edit(RECORD, "    steps:", "    strategy: {matrix: {part: [a, b]}}\n    steps:")
    assert shop.has_only("problem recording", "`tests` (part `c`)")
    shop.edit(RECORD, "part: [a, b]", "part: [a, b], include: [{part: c}]")
    assert shop.faults() == []


def test_a_reusable_workflow_is_known_by_its_caller(shop):
    shop.edit(RECORD, "  pull_request:\n  merge_group:", "  workflow_call:")
    shop.merge({CI: f"name: CI\non: pull_request\njobs: {{proof: {{uses: ./{RECORD}}}}}"})
    assert shop.has_only("problem gate", "add `CI`")


def test_observing_cannot_be_required(shop):
    shop.edit(POLICY, "version: 1", "version: 1\nmode: observe")
    assert [fault.split(":")[0] for fault in shop.faults()] == ["warning policy", "problem required"]


def test_docker_is_asked_for_only_by_a_container(shop):
    shop.merge(policy("kind: command, run: make, container: {image: x}"))
    assert shop.has_only("problem docker", "127.0.0.1:0")


@pytest.mark.slow
def test_with_an_engine_a_container_needs_only_its_dockerfile(shop, monkeypatch):
    for name, value in engine.environment(engine.address()).items():
        monkeypatch.setenv(name, value)
    shop.merge(policy("kind: command, run: make, container: {dockerfile: Dockerfile}"))
    assert shop.has_only("problem docker", "`Dockerfile` does not exist")
    shop.merge({"Dockerfile": "FROM scratch\n"})
    assert shop.faults() == []


@pytest.mark.parametrize("classic", [False, True])
def test_the_check_must_be_required_from_the_gate(start, github, classic):
    shop = start()
    assert shop.has_only("problem required", "does not require `closeout`")
    shop.repo.require_check(app=github.app, classic=classic)
    assert shop.has_only("problem required", "from App 42")
    shop.repo.require_check(app=github.actions, classic=classic)
    assert shop.faults() == []


def test_a_plan_without_rulesets_is_told_from_a_refusal(shop, github):
    upgrade = {"message": "Upgrade to GitHub Pro or make this repository public to enable this feature."}
    github.faults._add("rules/branches", lambda _: Reply(upgrade, 403), 1, None)
    assert shop.has_only("problem required", "does not require")
    github.faults.fail("rules/branches", 403)
    assert shop.has_only("unchecked required", "403")


def test_a_merge_queue_needs_recording_too(shop, github):
    shop.edit(RECORD, "  merge_group:\n", "")
    assert shop.faults() == []
    shop.repo.require_check(classic=True)
    github.faults._add("rules/branches", lambda _: Reply([{"type": "merge_queue"}]), 1, None)
    assert shop.has_only("problem recording", "add `merge_group`")


def test_another_branch_has_a_check_of_its_own(shop):
    shop.repo.branch("release/1")
    shop.clone.git("fetch", "--quiet")
    shop.repo.require_check("closeout: release/1", "release/1")
    assert shop.faults("--base", "release/1") == []
    shop.repo.require_check("closeout", "release/1")
    assert "only `closeout: release/1` gates it" in shop.faults("--base", "release/1")[0]


def test_what_cannot_be_checked_is_not_fine(shop, closeout, monkeypatch):
    shop.repo.commit("main", {"new.txt": ""})
    assert shop.has_only("unchecked base", "git fetch")
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", "http://127.0.0.1:0")
    assert shop.has_only("unchecked required", "did not answer")
    assert "--repo OWNER/NAME" in closeout("doctor").json["findings"][-1]["fix"]


def test_an_app_that_is_well(with_app):
    assert with_app.faults() == []


def test_without_its_credentials_the_app_is_unchecked(with_app, monkeypatch):
    monkeypatch.delenv("CLOSEOUT_APP_ID")
    checks = [fault.split(":")[0] for fault in with_app.faults()]
    assert checks == ["unchecked app", "unchecked deliveries", "unchecked required"]


@pytest.mark.parametrize("classic", [False, True])
def test_the_check_must_be_tied_to_this_app(with_app, github, classic):
    with_app.repo.ruleset_checks.clear()
    with_app.repo.require_check(classic=classic)
    assert with_app.has_only("problem required", "any source")
    with_app.repo.require_check(app=github.actions, classic=classic)
    assert with_app.has_only("problem required", "this is App 42")


def test_the_apps_permissions_events_and_installation(with_app, github):
    installation = with_app.repo.installation
    installation.permissions["pull_requests"] = "read"
    assert with_app.has_only("problem app", "has not accepted `pull_requests: write`")
    github.app.permissions["pull_requests"] = "read"
    github.app.events = [name for name in github.app.events if name != "push"]
    assert with_app.has_only("problem app", "lacks `pull_requests: write` and `event push`")
    installation.suspend()
    assert "suspended" in with_app.faults()[-1]
    with_app.repo.uninstall()
    assert "not installed" in with_app.faults()[-1]


def test_deliveries(with_app, github):
    deliver(github, 401)
    assert with_app.has_only("problem deliveries", "CLOSEOUT_WEBHOOK_SECRET")
    deliver(github, 202)
    assert with_app.has_only("warning deliveries", "1 of the last 3")
    github.webhooks.deliveries.clear()
    assert with_app.has_only("unchecked deliveries")


def test_the_app_and_a_gate_workflow_do_not_mix(with_app, closeout):
    closeout("init", *PINNED)
    with_app.merge({GATE: Path(GATE).read_text()})
    assert with_app.has_only("problem gate", "both the App and")


def test_on_the_server_it_needs_only_the_data_folder(with_app, github, monkeypatch, tmp_path):
    unused = dict.fromkeys(["webhook_secret", "client_id", "client_secret", "public_url", "oidc_issuer"], "x")
    stored = credentials.Credentials(
        app_id=42, private_key=github.private_key, github_api_url=github.url, **unused
    )
    credentials.write(tmp_path / "data", stored)
    for name in ("CLOSEOUT_APP_ID", "CLOSEOUT_PRIVATE_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("CLOSEOUT_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr("closeout.adapters.git.origin.Origin.token", lambda _: None)
    assert with_app.faults() == []


def test_a_hosted_item_needs_no_workflow(with_app, monkeypatch):
    with_app.merge(policy("kind: command, run: make, container: {image: x}") | {RECORD: None})
    assert [fault.split(":")[0] for fault in with_app.faults()] == ["problem recording", "problem docker"]
    monkeypatch.setenv("CLOSEOUT_HOSTED_RUNS", "true")
    assert with_app.has_only("problem docker")
