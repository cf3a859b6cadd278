"""docs/operating: the App on loopback. Waits of up to a minute are real."""

import hashlib
import hmac
import io
import os
import re
import select
import shutil
import socket
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from http.client import HTTPResponse
from itertools import product
from types import SimpleNamespace
from urllib.parse import urlencode

import msgspec
import requests

from closeout.adapters.app_client import server as client_module
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.errors import Refused, Unavailable, WrongUsage
from closeout.core.model.values import digest
from closeout.interfaces.web import connections, health, limits, messages
from closeout.interfaces.web.pages import cookies
from closeout.interfaces.web.settings import read_settings
from tests.benchmarks.app.audit import store_merges
from tests.interfaces.web.support import Browser, attach, forms, shop
from tests.interfaces.web.test_limits import API, answer, start
from tests.limits import table
from tests.limits.gate import zeros
from tests.limits.table import GB, KB, MB
from tests.limits.trial import standin
from tests.support.app import wait_for
from tests.support.proof import png

limit = partial(table.limit, needs=standin, seconds=60)
FREE = 128 * KB


def opened(trial):
    pr = shop(trial.app.github).open_pull("bob")
    trial.app.settle()
    return pr


def connect(trial, sent=b""):
    client = trial.enter_context(socket.create_connection(("127.0.0.1", trial.app.port), 90))
    client.sendall(sent)
    return client


def refusal(client, taken):
    """None if the answer has the status `taken`."""
    status, retry_after, text = answer(client)
    assert (status == 503) == (retry_after == "10")
    return None if status == taken else f"{status} {text}"


def be_patient():
    """On a busy machine, the first connection would time out before the last is open."""
    connections.HEADER_SECONDS = connections.UNREAD_SECONDS = messages.BODY_SECONDS = 3600


def watch_limits():
    """Returns how much of each limit the requests in flight hold."""
    counts, hold = [Counter()], limits.hold

    def watching(request, *arguments):
        counts[0] = request.scope["closeout.limits"][0]
        hold(request, *arguments)

    limits.hold = watching
    return lambda limit: counts[0].get(limit, 0)


def upload(trial, folder, size):
    pieces, checksum, before = zeros(size), hashlib.sha256(), trial.app.stored()
    for piece in pieces:
        checksum.update(piece)
    line = f"PUT {API}/1/{folder}/files/sha256:{checksum.hexdigest()}"
    client = connect(trial, start(line, size, trial.app.token("bob")))
    for piece in pieces:
        if not select.select([client], [], [], 0)[0]:
            client.sendall(piece)
    if told := refusal(client, 204):
        assert trial.app.stored() == before, told
    else:
        assert [file.stat().st_size for file in {*trial.app.stored()["files"]} - {*before["files"]}] == [size]
    return told


def bodies_at_once(trial, line, limit, each, total):
    """Bodies that lack their last byte, and then a whole one that makes up the total."""
    be_patient(), opened(trial)
    held, token = watch_limits(), trial.app.token("bob")
    for _ in range(100 * MB // each - 1):
        connect(trial, start(line, FREE + each + 1, token) + b" " * (FREE + each))
    wait_for(lambda: held(limit) == 100 * MB - each)
    last = FREE + total - held(limit)
    return connect(trial, start(line, last, token) + b" " * last)


def body_of(client):
    with HTTPResponse(client) as response:
        response.begin()
        return response.read()


def is_closed(client):
    with suppress(OSError):
        client.sendall(start("GET /healthz"))
        return not client.recv(1)
    return True


@limit(1000, "limit of 1,000 connections")
def open_connections(trial, count):
    be_patient(), connections.allow_enough_open_files()
    for _ in range(count - 1):
        connect(trial)
    return refusal(connect(trial, start("GET /healthz")), 200)


@limit(256, "limit of 256 uploads", memory=512 * MB)
def uploads(trial, count):
    be_patient(), opened(trial)
    held = watch_limits()
    request = start(f"PUT {API}/1/proof/files/{digest(b'ab')}", 2, trial.app.token("bob"))
    for number in range(1, count):
        connect(trial, request + b"a")
        wait_for(lambda number=number: held(limits.UPLOADS) >= number - 8)
    wait_for(lambda: held(limits.UPLOADS) == count - 1)
    assert refusal(connect(trial, start("GET /readyz")), 200) is None
    before = trial.app.stored()["files"]
    told = refusal(connect(trial, request + b"ab"), 204)
    assert bool(told) == (trial.app.stored()["files"] == before)
    return told


@limit(256, "limit of 256 downloads", memory=512 * MB)
def downloads(trial, count):
    be_patient()
    request = start(f"GET {attach(trial.app, opened(trial), 'shot.png', png() + bytes(20 * MB))}")
    for _ in range(count - 1):
        assert connect(trial, request).recv(12) == b"HTTP/1.1 200"
    client = connect(trial, request)
    if client.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200":
        assert len(body_of(client)) > 20 * MB
        return None
    return refusal(client, 200)


@limit(100 * MB, "limit of 100 MB of webhooks")
def webhooks_at_once(trial, size):
    return refusal(bodies_at_once(trial, "POST /webhook", limits.ANONYMOUS_BODIES, 20 * MB, size), 401)


@limit(100 * MB, "limit of 100 MB of JSON")
def json_at_once(trial, size):
    return refusal(bodies_at_once(trial, f"POST {API}/1/runs", limits.API_BODIES, 2 * MB, size), 400)


@limit(25 * MB, "413")
def webhook_size(trial, size):
    body = b'{"zen": "Keep it simple."}'.ljust(size)
    signature = hmac.new(trial.github.webhooks.secret.encode(), body, "sha256").hexdigest()
    headers = {
        "X-Hub-Signature-256": f"sha256={signature}",
        "X-GitHub-Event": "ping",
        "X-GitHub-Delivery": "1",
    }
    sent = requests.post(
        f"{trial.app.url}/webhook", body, headers=headers | {"Content-Type": "application/json"}
    )
    assert sent.ok or "25 MB" in sent.text, sent.text
    return None if sent.ok else f"{sent.status_code} {sent.text}"


@limit(MB, "limit of 1 MB")
def form_size(trial, size):
    ann = Browser(trial.app, "ann")
    [form] = [form for form in forms(ann.visit("/")) if form["action"].endswith("/sign-out")]
    body = f"padding=&{urlencode(form['fields'])}"
    body = body.replace("=", "=" + "x" * (size - len(body)), 1)
    sent = ann.post(form["action"], body, headers={"Content-Type": "application/x-www-form-urlencoded"})
    return sent.text if "Sign out" in ann.visit("/").text else None


@limit(4 * MB, "limit of 4 MB")
def json_size(trial, size):
    record = msgspec.json.encode(trial.app.new_run(opened(trial), "tests")).rjust(size)
    headers = {"Authorization": f"Bearer {trial.app.token('bob')}", "Content-Type": "application/json"}
    sent = requests.post(f"{trial.app.url}{API}/1/runs", record, headers=headers)
    assert any(b"runStarted" in line for (line,) in trial.app.sql("select line from ledger_lines")) == sent.ok
    return None if sent.ok else sent.text


@limit(2 * GB, "413", memory=128 * MB)
def run_file(trial, size):
    pr = opened(trial)
    trial.app.client(pr, "bob").admit(record := trial.app.new_run(pr, "tests"))
    trial.app.settle()
    return upload(trial, f"runs/{record.id}", size)


@limit(100 * MB, "limit of 100 MB", memory=128 * MB)
def proof_file(trial, size):
    opened(trial)
    return upload(trial, "proof", size)


@limit(64 * KB, "431")
def headers(trial, size):
    return refusal(connect(trial, b"GET /healthz HTTP/1.1\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n"), 200)


@limit(10, "closed", margin=1)
def wait_for_headers(trial, seconds):
    client = connect(trial)
    time.sleep(seconds)
    return "closed" if is_closed(client) else None


@limit(5, "closed", margin=1)
def wait_after_an_answer(trial, seconds):
    answer(client := connect(trial, start("GET /healthz")))
    time.sleep(seconds)
    return "closed" if is_closed(client) else None


@limit(60, "60 seconds", margin=2)
def silence_in_a_body(trial, seconds):
    client = connect(trial, start("POST /webhook", MB + 1) + bytes(MB))
    if not select.select([client], [], [], seconds)[0]:
        client.sendall(b"x")
    return refusal(client, 401)


@limit(60, "behind 1 KB a second", margin=2)
def seconds_behind(trial, seconds):
    client = connect(trial, start("POST /webhook", seconds))
    for _ in range(seconds):
        if not select.select([client], [], [], 1)[0]:
            client.sendall(b"x")
    return refusal(client, 401)


@limit(60, "closed", margin=10)
def unread_answer(trial, seconds):
    client = connect(trial, start(f"GET {attach(trial.app, opened(trial), 'a.png', png() + b' ' * 30 * MB)}"))
    time.sleep(seconds)
    try:
        assert len(body_of(client)) > 30 * MB
    except ConnectionError:
        return "closed"
    return None


@limit(120, "limit of 256 uploads")
def wait_for_a_busy_app(trial, seconds):
    """With a clock in the client, and a file that is larger than the sockets' buffers."""
    pr, usual, waited = opened(trial), limits.UPLOADS, []

    def sleep(wait):
        waited.append(wait)
        limits.UPLOADS = usual._replace(most=usual.most if sum(waited) >= seconds else 0)

    client_module.time = SimpleNamespace(sleep=sleep)
    limits.UPLOADS, before = usual._replace(most=0), trial.app.stored()["files"]
    try:
        attach(trial.app, pr, "shot.png", png() + bytes(30 * MB))
    except Unavailable as error:
        assert trial.app.stored()["files"] == before
        return str(error)
    return None


@limit(600, "10 minutes old", margin=5)
def oidc_token_age(trial, seconds):
    """With a token that is dated back."""
    pr = opened(trial)
    run = pr.workflow_run(jobs={"test": "in_progress"})
    try:
        trial.app.client(pr, run, iat=int(time.time()) - seconds).admit(trial.app.new_run(pr, "tests"))
    except Refused as refused:
        return str(refused)
    return None


@limit(8 * 3600, "Sign in", margin=5)
def session(trial, seconds):
    """With the clock of the cookies moved."""
    ann = Browser(trial.app, "ann")
    cookies.time = SimpleNamespace(time=lambda: time.time() + seconds)
    return None if "Sign out" in (page := ann.visit("/").text) else page


@limit(90 * 24, "removed", margin=1)
def hours_of_retention(trial, hours):
    """With a file that is dated back. One that is far older shows that the chore has run."""
    blobs = BlobFolder(trial.app.data / "blobs" / str(opened(trial).repository.id))
    tried, ancient = (blobs.put(io.BytesIO(content)) for content in (b"tried", b"ancient"))
    os.utime(blobs.path(tried), (0, time.time() - hours * 3600)), os.utime(blobs.path(ancient), (0, 0))
    trial.app.restart()
    wait_for(lambda: not blobs.has(ancient))
    time.sleep(1)
    return None if blobs.has(tried) else "removed"


@limit(-64 * MB, "under 64 MB free")
def free_disk_negated(trial, size):
    """With a disk that only says how full it is."""
    health.shutil = SimpleNamespace(disk_usage=lambda path: shutil.disk_usage(path)._replace(free=-size))
    status, _, text = answer(connect(trial, start("GET /readyz")))
    return None if status == 200 else text


@limit(64, "64")
def workers(trial, count):
    os.environ.update(trial.github.settings, CLOSEOUT_WORKERS=str(count))
    try:
        assert read_settings().workers == count
    except WrongUsage as error:
        return str(error)
    return None


@limit(50, "Not shown: 1 pull request")
def home_page(trial, count):
    """One pull request goes through the App. The others are copies of its rows."""
    repo = shop(trial.app.github)
    repo.open_pull("bob")
    trial.app.settle()
    for number, (name, columns) in product(
        range(2, count + 1), {"watches": "watch, verdict", "topics": "topic"}.items()
    ):
        copied = f"select repository, 'pull/{number}', {columns} from {name} where subject = 'pull/1'"
        trial.app.sql(f"insert into {name} {copied}")
    page = Browser(trial.app, "bob").visit("/").text
    return None if len(set(re.findall(r"/acme/shop/pull/\d+", page))) == count else page


@limit(200, "leaves out 1 more")
def audit_page(trial, count):
    store_merges(trial.app, count)
    page = Browser(trial.app).visit("/acme/shop/audit").text
    return None if len(set(re.findall(r"/acme/shop/pull/\d+", page))) == count else page
