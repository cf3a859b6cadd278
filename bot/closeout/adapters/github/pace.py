"""Keeping writes under GitHub's secondary limits. Going over them pauses every request, even urgent ones.

GitHub allows 80 requests that create content a minute, and 500 an hour, without saying whether edits and
checks are among them. Here every write counts towards the minute, and new comments and reactions towards the
hour: no check should wait an hour on a guess.
"""

import threading
import time
from collections import defaultdict, deque
from typing import Literal

# A withdrawal takes back a green check. An update is any other check, or an edit. A creation is a new comment
# or reaction.
Write = Literal["withdrawal", "update", "creation"]

WRITES_PER_MINUTE = 80
MINUTE, _HOUR = 61.0, 3601.0  # A second longer, since GitHub counts a write when it arrives.
_CREATIONS_AN_HOUR = 450  # The rest is for withdrawals, in case they count.
_SHARE_OF_OTHERS = 0.75  # The rest of each minute is kept for withdrawals.
# After this many withdrawals within this many seconds, more are expected, and other writes wait as long.
_BURST, _BURST_SECONDS = 10, 10.0


class Pace:
    """One installation's or one gate run's recent writes. It never sleeps. A limit of 0 turns it off."""

    def __init__(self, per_minute: int = WRITES_PER_MINUTE) -> None:
        self._limit = per_minute
        self._others_limit = max(1, int(per_minute * _SHARE_OF_OTHERS))
        self._writes: deque[float] = deque(maxlen=per_minute)
        self._creations: deque[float] = deque(maxlen=_CREATIONS_AN_HOUR)
        self._withdrawals: deque[float] = deque(maxlen=_BURST)
        self._others_from = 0.0
        self._turns: dict[Write, dict[object, float]] = defaultdict(dict)
        self._lock = threading.Lock()

    def take(self, write: Write) -> float:
        """Counts a write that may be made now, and returns 0. Otherwise returns the seconds to wait."""
        if not self._limit:
            return 0
        with self._lock:
            now = time.monotonic()
            free_at = self._free_at(write)
            if write == "withdrawal" and free_at > now:
                self._others_from = free_at + _BURST_SECONDS
            if free_at > now:
                return free_at - now
            self._writes.append(now)
            if write == "creation":
                self._creations.append(now)
            if write == "withdrawal":
                self._withdrawals.append(now)
                if _room_at(self._withdrawals, _BURST, _BURST_SECONDS) > now:
                    self._others_from = max(self._others_from, now + _BURST_SECONDS)
            return 0

    def line_up(self, who: object, write: Write, wait: float) -> float:
        """The seconds until `who` should try again. Turns are spread out, since each try costs reads."""
        if write == "withdrawal":
            return wait
        with self._lock:
            now = time.monotonic()
            turns = self._turns[write] = {other: at for other, at in self._turns[write].items() if at > now}
            last = max(turns.values(), default=0.0)
            apart = 2 * MINUTE / self._others_limit  # A verdict is a check and a comment.
            return turns.setdefault(who, max(now + wait, last + apart if turns else 0)) - now

    def _free_at(self, write: Write) -> float:
        if write == "withdrawal":
            return _room_at(self._writes, self._limit, MINUTE)
        hourly = _room_at(self._creations, _CREATIONS_AN_HOUR, _HOUR) if write == "creation" else 0
        return max(_room_at(self._writes, self._others_limit, MINUTE), hourly, self._others_from)


class JobPace:
    """Lets a job of the App make the writes that have room, and notes when to come back for the rest."""

    def __init__(self, pace: Pace, subject: object) -> None:
        self._pace, self._subject = pace, subject
        self.resume_at: float | None = None

    def may_write(self, write: Write) -> bool:
        if wait := self._pace.take(write):
            at = time.time() + self._pace.line_up(self._subject, write, wait)
            self.resume_at = min(at, self.resume_at or at)
        return not wait


def _room_at(times: deque[float], most: int, seconds: float) -> float:
    """When fewer than `most` of the times will be within the last `seconds`."""
    return times[-most] + seconds if len(times) >= most else 0.0
