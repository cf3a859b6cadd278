"""Things going wrong, on purpose.

A pattern is a regular expression, searched for in "METHOD /path". `times=None` lasts until `clear()`.
`owner` limits a fault to the tokens of that account's installation.
"""

import math
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from tests.standin.messages import Reply

DROP = object()


@dataclass
class Fault:
    pattern: str
    effect: object
    remaining: float
    owner: str | None
    hits: int = 0

    def matches(self, request):
        installation = request.token and request.token.installation
        for_owner = self.owner in (None, installation and installation.account.login)
        return self.remaining > 0 and for_owner and re.search(self.pattern, str(request))


class Faults:
    def __init__(self):
        self._faults = []
        self._lock = threading.Lock()
        self.nulls = set()  # GraphQL's `Type.field`s that are answered with null.
        self.undefined = set()  # Those that the schema lacks, as an older Enterprise Server's does.

    def clear(self):
        self._faults, self.nulls, self.undefined = [], set(), set()

    def fail(self, pattern="", status=502, *, times=1, owner=None):
        return self._add(pattern, lambda _: Reply({"message": "Server Error"}, status), times, owner)

    def rate_limit(self, pattern="", *, seconds=1, secondary=False, status=403, times=1, owner=None):
        def refuse(request):
            if secondary:
                body = {"message": "You have exceeded a secondary rate limit."}
                return Reply(body, status, {"Retry-After": seconds})
            return rate_limited(request, time.time() + seconds, status)

        return self._add(pattern, refuse, times, owner)

    def limit_writes(self, per_minute=80, clock=time.monotonic):
        """GitHub's secondary limit on creating content, for each installation or repository's workflows."""
        made = defaultdict(list)

        def count(request):
            if request.kind != "write":
                return None
            times = made[request.token.installation or request.by]
            if sum(clock() - at < 60 for at in times) < per_minute:
                return times.append(clock())
            return Reply({"message": "You have exceeded a secondary rate limit."}, 403, {"Retry-After": 60})

        return self._add("", count, None, None)

    def graphql_error(
        self, message="Something went wrong while executing your query.", *, times=1, owner=None
    ):
        """An error inside a 200."""
        body = {"data": None, "errors": [{"message": message}]}
        return self._add("POST /graphql", lambda _: Reply(body), times, owner)

    def drop_after(self, pattern, *, times=1, owner=None):
        """Carry the request out, then close the connection with no reply."""
        return self._add(pattern, lambda _: DROP, times, owner)

    def delay(self, pattern="", *, seconds, times=None, owner=None):
        return self.before(pattern, lambda: time.sleep(seconds), times=times, owner=owner)

    def before(self, pattern, hook, *, times=1, owner=None):
        """Call `hook()`, which may push or comment, just before the request is handled."""

        def call(_):
            hook()

        return self._add(pattern, call, times, owner)

    def _add(self, pattern, effect, times, owner):
        self._faults.append(fault := Fault(pattern, effect, math.inf if times is None else times, owner))
        return fault

    def strike(self, request):
        """A reply to send in place of the true one, DROP, or None."""
        for fault in self._faults:
            with self._lock:
                if not fault.matches(request):
                    continue
                fault.remaining -= 1
                fault.hits += 1
            if outcome := fault.effect(request):
                return outcome
        return None


def rate_limited(request, reset, status=403):
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": math.ceil(reset)}
    message = "API rate limit exceeded"
    if request.path == "/graphql":
        return Reply({"errors": [{"type": "RATE_LIMITED", "message": message}]}, 200, headers)
    return Reply({"message": message}, status, headers)
