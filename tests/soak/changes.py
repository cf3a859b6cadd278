"""Pull requests, what people do to them, and an oracle that works out "acceptable" by itself."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec
import requests
from msgspec.structs import replace

from closeout.core.model.records import Outcome, WorkTreeState
from tests.support.app import TIMEOUT

ITEMS = (
    "{id: tests, kind: command, run: make test}",
    "{id: ci, kind: ci, checks: [unit]}",
    "{id: review, kind: review}",
    "{id: threads, kind: reviewThreads}",
)


@dataclass
class Change:
    app: object
    pull: object
    template: object  # A run of `tests` in this repository.
    recorder: str  # The login that calls the API.
    proven: set = field(default_factory=set)  # Of ci, review and tests, on the head.
    threads: list = field(default_factory=list)  # The open ones.
    approval: object = None
    left: list = field(default_factory=list)  # Its earlier heads.
    submitted: list = field(default_factory=list)  # Command IDs whose submission was acknowledged.
    # A moment is how many requests GitHub had received by then.
    spells: list = field(default_factory=list)  # [head, from, to] for each time that it was acceptable.
    calls: list = field(default_factory=list)  # The moments during which it was calling the API.

    @property
    def acceptable(self):
        return self.proven == {"ci", "review", "tests"} and not self.threads

    @property
    def heads(self):
        return [*self.left, self.pull.head]

    @property
    def moment(self):
        return len(self.pull.github.requests)

    def was_acceptable(self, head, start, end):
        return any(sha == head and since <= end and start < until for sha, since, until in self.spells)

    def act(self, random):
        """Mostly a step towards acceptance, or few would ever get there."""
        steps = {
            "ci": lambda: self.run_ci(True),
            "review": self.approve,
            "tests": lambda: self.run_tests(True, random),
        }
        forward = [steps[name] for name in steps if name not in self.proven] + [self.resolve] * len(
            self.threads
        )
        other = [self.push, self.open_thread, self.recheck, self.retitle, lambda: self.run_ci(False)]
        other += [lambda: self.run_tests(False, random)] + [self.dismiss] * ("review" in self.proven)
        was_acceptable, before = self.acceptable, self.moment
        random.choice(forward if forward and random.random() < 0.8 else other)()
        if self.acceptable and not was_acceptable:
            self.spells.append([self.pull.head, before, math.inf])
        elif was_acceptable and not self.acceptable:
            self.spells[-1][2] = self.moment

    def push(self):
        self.left.append(self.pull.head)
        self.pull.push({"more.txt": self.pull.head})
        self.proven.clear()

    def run_ci(self, passes):
        self.pull.report_check("unit", "in_progress").update("success" if passes else "failure")
        self._note("ci", passes)

    def approve(self):
        self.approval = self.pull.approve("ann")
        self._note("review", True)

    def dismiss(self):
        self.approval.dismiss("ann")
        self._note("review", False)

    def open_thread(self):
        self.threads.append(self.pull.open_thread("dan"))

    def resolve(self):
        self.threads.pop().resolve("dan")

    def recheck(self):
        self.pull.comment("bob", "/closeout recheck")

    def retitle(self):
        self.pull.edit(title=f"{self.pull.title}!")

    def run_tests(self, passes, random):
        id, checkout, now = (
            f"cmd_{random.randbytes(10).hex()}",
            WorkTreeState(self.pull.head),
            datetime.now(UTC),
        )
        record = replace(self.template, id=id, pull=self.pull.number, checkout=checkout, started_at=now)
        outcome = Outcome(ending="exited", finished_at=now, checkout=checkout, exit_code=int(not passes))
        began = self.moment
        self.call("POST", "runs", record)
        self.call("PUT", f"runs/{id}", replace(record, outcome=outcome))
        self._note("tests", passes)
        if passes:
            self.call(
                "POST", "submissions", {"ids": [id], "commit": self.pull.head, "revision": record.revision}
            )
            self.submitted.append(id)
        self.calls.append(range(began, self.moment))

    def call(self, verb, path, body=None):
        """Until it is acknowledged, as a client would, though with shorter pauses."""
        url = f"{self.app.url}/api/v1/repos/{self.pull.repository.full_name}/pulls/{self.pull.number}/{path}"
        token, last = self.app.token(self.recorder), "none"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data, deadline = body and msgspec.json.encode(body), time.monotonic() + 2 * TIMEOUT
        while time.monotonic() < deadline:
            with suppress(requests.RequestException), requests.Session() as session:
                session.trust_env = False
                response = session.request(verb, url, data=data, headers=headers, timeout=TIMEOUT)
                if response.status_code != 503:
                    assert response.ok, (verb, url, response.status_code, response.text)
                    return response
                last = response.text
            time.sleep(0.02)
        raise AssertionError(f"{verb} {url} was never acknowledged; the last answer: {last}")

    def _note(self, item, proven):
        (self.proven.add if proven else self.proven.discard)(item)
