"""docs/reference/action.md and the limits on what is read from GitHub, against the stand-in."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from functools import partial

from closeout.adapters.github.kept_cache import KeptCache
from closeout.core.model.ledger import Provider
from closeout.formats import ledger
from closeout.workflows.action import gate
from tests.action.support import TESTS, shop
from tests.limits import table
from tests.limits.table import GB, KB, MB
from tests.limits.trial import standin
from tests.support.git import POLICY
from tests.workflows.github import test_same_work

limit = partial(table.limit, needs=standin, seconds=60)
REVIEW = "version: 1\nitems: [{id: review, kind: review, %s}]\n"


def zipped(files, name="padding", pieces=(), packing=zipfile.ZIP_DEFLATED):
    """The files, and one more that is written piece by piece."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", packing, compresslevel=1) as archive:
        for path in files.keys() - {name}:
            archive.writestr(path, files[path])
        with archive.open(name, "w", force_zip64=True) as file:
            file.writelines(pieces)
    return data.getvalue()


def zeros(size):
    return [bytes(MB)] * (size // MB) + [bytes(size % MB)]


def unpacking_to(size, files):
    return zipped(files, pieces=zeros(size - sum(map(len, files.values()))))


def recorded(trial):
    pr = shop(trial.github).open_pull("bob")
    return pr, trial.actions.record(pr)


def why_not_green(trial, pr):
    job = trial.actions.gate(pr)
    return None if pr.status().state == "success" else job.outputs.get("verdict", "") + job.log


def why_blocked(trial, pr):
    checked = trial.bot.check(pr)
    return None if checked.green else " ".join(item.message for item in checked.verdict.items)


@limit(2 * GB, "limit of 2 GB")
def bundle_size(trial, size):
    pr, job = recorded(trial)
    job.artifact.data = unpacking_to(size, job.artifact.files)
    return why_not_green(trial, pr)


@limit(512, "limit of 512 bundles")
def bundles(trial, count):
    pr, job = recorded(trial)
    for number in range(1, count):
        job.run.upload(f"{job.artifact.name}{number}", job.artifact.data)
    return why_not_green(trial, pr)


@limit(4 * GB, "or 4 GB", margin=32 * KB, memory=512 * MB)
def bundles_in_all(trial, size):
    pr, job = recorded(trial)
    stored = partial(zipped, job.artifact.files, packing=zipfile.ZIP_STORED)
    job.artifact.data = stored(pieces=zeros(size // 64 - len(stored())))
    for number in range(1, 64):
        job.run.upload(f"{job.artifact.name}{number}", b"").data = job.artifact.data
    return why_not_green(trial, pr)


@limit(2 * GB, "limit of 2 GB", margin=32 * KB)
def ledgers(trial, size):
    """Past the limit it also takes the step that the blocker names."""

    def lines(text):
        yield text
        last = text.splitlines()[-1]
        for number, piece in enumerate(zeros(size - len(text))):
            entry = Provider(key=str(number), at=datetime.now(UTC), name="x" * (len(piece) - 200))
            [last] = ledger.encode([entry], last)
            yield last.ljust(len(piece) - 1) + b"\n"

    long, _ = recorded(trial)
    state = trial.actions.gate(long).artifact
    state = trial.actions.gate(long).artifact or state  # The second run sees that the first has published.
    state.data = zipped(state.files, "pull/1.jsonl", lines(state.files["pull/1.jsonl"]))
    trial.actions.record(pr := long.repository.open_pull("bob", {"more.txt": "x"}))
    job = trial.actions.gate(pr, upload=False, publish=False)
    if job.outputs["decision"] == "accepted":
        assert next(job.folder.rglob("pull/1.jsonl")).stat().st_size == size
        return None
    assert not list(job.folder.rglob("pull/2.jsonl"))
    long.close()
    assert why_not_green(trial, pr) is None
    return job.outputs["verdict"]


@limit(4 * GB, "counts as gone: it is over the limit of 4 GB")
def state_size(trial, size):
    pr, _ = recorded(trial)
    state = trial.actions.gate(pr).artifact
    state.data = unpacking_to(size, state.files)
    return why_not_green(trial, pr)


@limit(20_000, "counts as gone: it has more than 20,000 files")
def state_files(trial, count):
    pr, _ = recorded(trial)
    state = trial.actions.gate(pr).artifact
    files = state.files
    state.data = zipped(files | {f"other/{number}": b"" for number in range(count - len(files) - 1)})
    return why_not_green(trial, pr)


@limit(30 * 24, "history is gone", margin=1)
def hours_since_closing(trial, hours):
    """With the gate's clock moved."""
    pr, _ = recorded(trial)
    trial.actions.gate(pr), pr.close(), trial.actions.gate(pr)
    real, gate.now = gate.now, lambda: datetime.now(UTC) + timedelta(hours=hours)
    trial.actions.gate(pr)
    gate.now = real
    pr.reopen()
    return why_not_green(trial, pr)


@limit(900, "nearly used up", margin=20)
def requests_used(trial, count):
    pr, _ = recorded(trial)
    pr.repository.used["core"] = count
    job = trial.actions.gate(pr)
    assert (pr.status() is not None and pr.status().state == "success") == (count < 900)
    return None if job.outputs.get("decision") == "accepted" else job.log


@limit(16_000, "must be read again", margin=1000)
def feature_files_remembered(trial, count):
    keys, cache = [(1, ("source digest", f"{number:040}")) for number in range(count)], KeptCache()
    for key in keys:
        cache.get(key, lambda: f"sha256:{0:064}")
    restored = KeptCache(cache.dump())
    return None if all(restored.get(key, str) for key in keys) else "must be read again"


@limit(8, "limit of 8 other repositories")
def repositories_imported_from(trial, count):
    for number in range(count):
        trial.github.repository(f"acme/r{number}", {"p.yaml": "items: [{id: threads, kind: reviewThreads}]"})
    imports = [
        {"repository": f"acme/r{number}", "path": "p.yaml", "as": f"r{number}"} for number in range(count)
    ]
    return why_blocked(
        trial, shop(trial.github, json.dumps({"version": 1, "imports": imports})).open_pull("bob")
    )


@limit(3 * MB, "3 MB")
def codeowners(trial, size):
    rules = "".join(f"/services/area-{number}/**/*.py @ann\n" for number in range(MB // 10))
    owners = rules[: size - 100].rpartition("\n")[0] + "\n* @mia\n#"
    repo = shop(trial.github, REVIEW % "codeOwners: true", {"CODEOWNERS": owners.ljust(size, "x")})
    repo.grant("mia", "write")
    pr = repo.open_pull("bob")
    pr.approve("mia")
    return why_blocked(trial, pr)


@limit(250, "commits")
def commits(trial, count):
    trial.github.clock.set(minutes_ago=30)
    pr = shop(trial.github, REVIEW % "allowContributors: false").open_pull("bob")
    with trial.github.acting():
        for number in range(1, count):
            pr.push({"count.txt": str(number)})
    pr.approve("ann")
    return why_blocked(trial, pr)


@limit(20, "no longer shows")
def versions_of_an_issue(trial, count):
    repo = shop(trial.github, TESTS)
    issue = repo.open_issue("ann", "Totals", "@bdd-total")
    for number in range(1, count):
        issue.edit(f"Nothing to prove {number}", by="bob")
    verdict = trial.bot.check(repo.open_pull("bob", closes=issue)).verdict
    return (
        None
        if any("total" in (item.scenarios or ()) for item in verdict.items)
        else " ".join(verdict.notices)
    )


@limit(20, "0 attempts")
def pull_requests_of_a_branch(trial, count):
    repo = shop(trial.github, test_same_work.LIMITED)
    first = repo.open_pull("bob")
    test_same_work.run(trial.bot, first, 1), first.close("bob")
    for _ in range(count - 2):
        repo.open_pull("bob", branch=first.branch).close("bob")
    spent = test_same_work.spent(trial.bot, repo.open_pull("bob", branch=first.branch))
    return None if spent == 1 else f"{spent} attempts"


@limit(10, "10 attempts")
def related_pull_requests(trial, count):
    """They fail before the policy limits attempts, so that none has inherited from those before it."""
    repo = shop(trial.github, test_same_work.TESTS)
    for _ in range(count):
        pr = repo.open_pull("bob", branch="totals")
        test_same_work.run(trial.bot, pr, 1), pr.close("bob")
    repo.commit("main", {POLICY: test_same_work.TESTS + "retry: {maxFailedAttemptsPerItem: 20}\n"})
    spent = test_same_work.spent(trial.bot, repo.open_pull("bob", branch="totals"))
    return None if spent == count else f"{spent} attempts"


def pushed(trial, commits):
    """Sends the App a push to the base that lists those commits' paths. None if it trusts the lists."""
    app, webhooks = trial.app, trial.github.webhooks
    repo = shop(trial.github)
    repo.open_pull("bob"), app.settle()
    webhooks.hold(), repo.commit("main", {"notes.txt": "x"}), webhooks.drop()
    event = webhooks.last("push")
    [real] = event.payload["commits"]
    event.payload["commits"] = [
        real | {"id": f"{number:040x}", "added": paths} for number, paths in enumerate(commits)
    ]
    asked = len(trial.github.requests)
    webhooks.send(event), app.settle()
    return "judged again" if len(trial.github.requests) > asked else None


@limit(1000, "judged again")
def commits_of_a_push(trial, count):
    return pushed(trial, [["notes.txt"]] * count)


@limit(1000, "judged again")
def paths_of_a_push(trial, count):
    return pushed(trial, [[f"notes/{number}.txt" for number in range(count)]])
