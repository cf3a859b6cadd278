"""Requests that are one change away from valid. They reach what bodies made from the schema alone do not."""

import json
from functools import partial

import jsonschema
import msgspec
import requests

from tests.fuzz import mutations
from tests.support.shop import TESTS

ITEMS = (TESTS, "{id: review, kind: review, providers: [codex], receipts: true}")
PULL = "/api/v1/repos/{owner}/{name}/pulls/{number}"
_WORDS = ["tests", "review", "timeout", "fault", "partial", "part", "red", "comparison", "captures", "file"]


def near_misses(app, pull, random, rounds):
    """Returns each answer's status, having checked the answer against the API's description."""
    changed = partial(mutations.json_lines, random=random, words=_WORDS)
    statuses = []
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {app.token('ann')}"
        description = session.get(f"{app.url}/api/v1/openapi.json").json()
        owner, name = pull.repository.full_name.split("/")

        def send(method, path, body, id=None):
            url = app.url + (PULL + path).format(owner=owner, name=name, number=pull.number, id=id)
            answer = session.request(method, url, data=body, allow_redirects=False)
            described = description["paths"][PULL + path][method]["responses"].get(str(answer.status_code))
            assert described, f"{method} {path} answered {answer.status_code} to {body}"
            if answer.content:
                schema = described["content"]["application/json"]["schema"]
                components = {"components": description["components"]}
                jsonschema.Draft202012Validator(schema | components).validate(answer.json())
            statuses.append(answer.status_code)

        first = app.new_run(pull, "tests")
        for number in range(rounds):
            run = msgspec.structs.replace(first, id=f"{first.id}{number}")
            run = app.ended(run, cucumber=b"{}")
            ended = changed(msgspec.json.encode(run))
            record = json.loads(ended)
            send(
                "post", "/runs", json.dumps(record | {"outcome": None}) if isinstance(record, dict) else ended
            )
            for digest in run.outcome.files:
                with app.blobs.open(digest) as content:
                    files = f"{app.url}{PULL}/runs/{run.id}/files/{digest}"
                    session.put(files.format(owner=owner, name=name, number=pull.number), data=content.read())
            send("put", "/runs/{id}", ended, run.id)
            for path, body in _bodies(run).items():
                send("post", path, changed(msgspec.json.encode(body)))
            send("get", "/verdict", None)
    return statuses


def _bodies(run):
    finding = {"severity": "P2", "location": "a.py:1", "explanation": "Why", "evidence": ["diff"]}
    reviewer = {"provider": "codex", "model": "m", "session": "s"}
    link = {"url": "https://example.test/a.png"}
    return {
        "/submissions": {"ids": [run.id], "commit": run.commit, "revision": run.revision, "streams": {}},
        "/proof": {"commit": run.commit, "attachments": [link]},
        "/receipts": {"commit": run.commit, "reviewer": reviewer, "answer": {"findings": [finding]}},
        "/hosted-runs": {"items": ["tests"]},
    }
