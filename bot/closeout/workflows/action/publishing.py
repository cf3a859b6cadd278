"""The order and pace of the gate's writes. Runs take turns, so one that waits holds up the next."""

import time
from collections.abc import Iterator

from closeout.adapters.github.open_pulls import read_open_pulls
from closeout.adapters.github.pace import MINUTE, Pace, Write
from closeout.adapters.github.remote import Remote
from closeout.workflows.action import due, success_statuses
from closeout.workflows.action.gate import GateRun, Judged

_LOOK_EVERY = 15.0  # Seconds between surveys while waiting.


class Publishing:
    def __init__(self, remote: Remote, gate_run: GateRun) -> None:
        self._remote, self._gate_run, self._pace = remote, gate_run, Pace()
        self._begun: set[str] = set()
        self._gave_way = False
        self.unfinished: dict[str, None] = {}  # The subjects with writes that are left for the next run.

    def turns(self) -> Iterator[Judged]:
        """Yields what to publish, and sets which writes the remote allows meanwhile.

        Subjects that lose a green come twice: first for that write alone, and later for their other writes.
        """
        unpublished = self._gate_run.unpublished
        losing = {summary.subject for summary, _ in success_statuses.unearned(self._gate_run)}
        first = [judged for judged in unpublished if judged.summary.subject in losing]
        for judged in first:
            yield self._begin(judged, {"withdrawal"})
        for judged in unpublished:
            if self._gave_way:
                self.unfinished[judged.summary.subject] = None
            elif judged.summary.subject in losing:
                yield self._begin(judged, {"update", "creation"})
            else:
                yield self._begin(judged, {"withdrawal", "update", "creation"})

    def _begin(self, judged: Judged, allowed: set[Write]) -> Judged:
        subject = judged.summary.subject
        self._begun.add(subject)
        self._remote.may_write = lambda write: write in allowed and self._await_room(subject, write)
        return judged

    def _await_room(self, subject: str, write: Write) -> bool:
        while not self._gave_way:
            if not (wait := self._pace.take(write)):
                return True
            if write == "withdrawal":
                time.sleep(wait)
            elif wait > 2 * MINUTE:  # The hour's comments are used up. Statuses can go on.
                break
            else:
                self._gave_way = self._a_green_changes(wait)
        self.unfinished[subject] = None
        return False

    def _a_green_changes(self, seconds: float) -> bool:
        """Waits, unless a subject that is or will be green changes. The next run may have to withdraw it."""
        end, gate_run = time.monotonic() + seconds, self._gate_run
        open_pulls = read_open_pulls(self._remote)
        now = due.fingerprints(self._remote, open_pulls)
        # Our own writes have changed the subjects begun, and the groups that hold them.
        changed_by_us = self._begun | {
            summary.subject for summary in open_pulls.summaries if summary.is_group
        }
        before = gate_run.fingerprints | {subject: now[subject] for subject in changed_by_us & now.keys()}
        expected = {
            summary.subject: before.get(summary.subject)
            for summary in open_pulls.summaries
            if summary.successes or success_statuses.earned(gate_run, summary.subject)
        }
        while all(now.get(subject, fingerprint) == fingerprint for subject, fingerprint in expected.items()):
            if (left := end - time.monotonic()) <= 0:
                return False
            time.sleep(min(left, _LOOK_EVERY))
            now = due.fingerprints(self._remote, read_open_pulls(self._remote))
        return True
