"""The seed fixes what people do and what befalls each event. Timing, as in life, differs from run to run."""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

from closeout.core.model.ledger import Ledger, Submission
from closeout.formats import ledger as ledger_format
from tests.soak.changes import ITEMS, Change
from tests.support import postgres
from tests.support.app import App
from tests.support.shop import shop
from tests.workflows.app.events.support import sweep

INSTALLATIONS = 4
BATCH = 5  # Acts whose webhooks are shuffled together.
ACTS_AN_HOUR = 1000


def soak(github, folder, *, events, pulls, kills, database, seed):
    """Returns figures, and a sentence for each thing that is wrong."""
    random, figures, began = Random(seed), Counter(), time.monotonic()
    github.clock.set(minutes_ago=10 + (events + pulls) // 3)
    with ExitStack() as stack:
        server = stack.enter_context(postgres.own()) if database == "postgres" else None
        database = server.new() if server else database
        # Hours of events come within minutes here, so writes are not paced.
        app = App(github, folder, process=True, database=database, sweep_minutes=1, writes_per_minute=0)
        stack.enter_context(app)
        changes = _open(app, pulls)
        faults, requests = _break_github(github, Random(seed)), len(github.requests)
        blows = dict.fromkeys((events * n // (kills + 1) for n in range(1, kills + 1)), lambda: _kill(app))
        if server:
            blows[next(n for n in range(events // 2, events + 1) if n not in blows)] = server.restart
        _storm(github, changes, events, blows, random, figures)
        figures["GitHub requests"] = len(github.requests) - requests
        figures["GitHub errors"] = sum(fault.hits for fault in faults)

        _renew_rate_limits(github)
        github.faults.clear()
        app.settle(retries=True)
        sweep(app)
        app.settle(retries=True)
        problems = _judge(app, changes, figures)
    figures.update({"acts": events, "kills": kills, "database restarts": 1 if server else 0})
    return dict(figures, seconds=round(time.monotonic() - began)), problems + github.violations


def _open(app, count):
    repos = [shop(app.github, *ITEMS, name=f"org{n}/shop") for n in range(INSTALLATIONS)]
    pulls = [repos[n % INSTALLATIONS].open_pull("bob") for n in range(count)]
    templates = {pull.repository: app.new_run(pull, "tests") for pull in pulls[:INSTALLATIONS]}
    # Each has its own recorder, since the soak makes more calls than one person's hourly limit allows.
    recorders = {repo: f"agent{n}" for n, repo in enumerate(repos)}
    for repo, login in recorders.items():
        repo.grant(login, "write")
    return [Change(app, pull, templates[pull.repository], recorders[pull.repository]) for pull in pulls]


def _break_github(github, random):
    """A tenth of all requests fail: with a 502, with a lost answer, or with an error inside a 200."""
    faults = github.faults.fail(times=None), github.faults.drop_after("", times=None)
    in_a_200 = github.faults.graphql_error(times=None)
    faults[0].matches = lambda request: random.random() < (0.04 if request.path == "/graphql" else 0.07)
    faults[1].matches = lambda _: random.random() < 0.035
    in_a_200.matches = lambda request: request.path == "/graphql" and random.random() < 0.03
    return *faults, in_a_200


def _kill(app):
    app.kill()
    try:
        app.start()
    except AssertionError as error:
        error.add_note(app.log.read_text()[:4000])
        raise


def _storm(github, changes, events, blows, random, figures):
    """A blow falls from another thread, so it meets requests that are in flight."""
    fate, webhooks = Random(random.random()), github.webhooks
    webhooks.hold()
    with ThreadPoolExecutor(1) as thread:
        blow = thread.submit(int)
        for number in range(events):
            if number in blows:
                blow.result()
                print(f"{number} of {events} acts", file=sys.stderr, flush=True)
                blow = thread.submit(_after, random.uniform(0, 0.3), blows[number])
            random.choice(changes).act(random)
            if number % ACTS_AN_HOUR == 0:
                _renew_rate_limits(github)
            if number % BATCH == 0:
                _deliver(github, fate, figures)
        blow.result()
    _deliver(github, fate, figures)
    webhooks.release()


def _renew_rate_limits(github):
    """The stand-in never does so itself."""
    with github.lock:
        for token in github.tokens.values():
            token.used.update(core=0, graphql=0)


def _after(seconds, blow):
    time.sleep(seconds)
    blow()


def _deliver(github, random, figures):
    with github.lock:
        held, github.webhooks.held = github.webhooks.held, []
    copies = random.choices((0, 1, 2), (1, 8, 1), k=len(held))
    figures.update(events=len(held), dropped=copies.count(0), doubled=copies.count(2))
    sent = [event for event, count in zip(held, copies, strict=True) for _ in range(count)]
    random.shuffle(sent)
    github.webhooks.send(*sent)


def _judge(app, changes, figures):
    problems = list(_wrong_greens(app.github, changes, figures))
    for change in changes:
        figures.update({"accepted at the end": int(change.acceptable), "submissions": len(change.submitted)})
        problems += [f"{change.pull.url}: {problem}" for problem in _wrong_with(app, change)]
    return problems


def _wrong_greens(github, changes, figures):
    """A green must have been true at some moment between the App's last read of the facts and its write.

    No gate can do better, as GitHub has no write that is conditional on a read. A read for an API call may
    overtake a job's, so those do not count as the last.
    """
    pulls = {(change.pull.repository.full_name, change.pull.number): change for change in changes}
    heads = {(name, head): (name, number) for (name, number), c in pulls.items() for head in c.heads}
    last_read = {}
    for moment, request in enumerate(list(github.requests)):
        body = request.body if isinstance(request.body, dict) else {}
        given = body.get("variables", {})
        if "reviewThreads" in body.get("query", "") and "number" in given:
            key = f"{given['owner']}/{given['name']}", given["number"]
            if not any(moment in call for call in pulls[key].calls):
                last_read[key] = moment
        elif "/check-runs" in request.path and body.get("conclusion") == "success":
            name, head = (
                "/".join(request.path.split("/")[2:4]),
                body.get("head_sha") or _head_of(github, request),
            )
            key = heads[name, head]
            figures["greens posted"] += 1
            if not pulls[key].was_acceptable(head, last_read.get(key, 0), moment):
                yield f"{pulls[key].pull.url}: {head} got a green while it was not acceptable"


def _head_of(github, request):
    id = int(request.path.rpartition("/")[2])
    runs = (event.payload["check_run"] for event in github.webhooks.events if event.name == "check_run")
    return next(run["head_sha"] for run in runs if run["id"] == id)


def _wrong_with(app, change):
    pull, check = change.pull, change.pull.check()
    if check is None or (check.state == "success") != change.acceptable or not check.title:
        yield f"the check is {check}, with {change.proven} proven and {len(change.threads)} threads open"
    if len(pull.our_comments) != 1:
        yield f"it has {len(pull.our_comments)} comments"
    writes = len(app.github.writes)
    change.call("GET", "verdict")  # A writer's read is a new evaluation, which publishes what differs.
    if written := app.github.writes[writes:]:
        yield f"a fresh evaluation wrote {list(map(str, written))}"
    query = "select line from ledger_lines where repository = ? and subject = ? order by position"
    lines = [bytes(line) for (line,) in app.sql(query, (pull.repository.id, f"pull/{pull.number}"))]
    kept = {id for entry in Ledger(ledger_format.decode(lines, "it")).all(Submission) for id in entry.ids}
    if lost := set(change.submitted) - kept:
        yield f"the submissions of {lost} were lost"
