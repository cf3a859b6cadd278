"""A clock for the pace of writes, which moves only when told to or slept on."""

import time

from closeout.adapters.github import pace
from closeout.workflows.action import publishing


class PaceClock:
    def __init__(self, monkeypatch):
        self.now, self.on_sleep = 10_000.0, lambda: None
        monkeypatch.setattr(pace, "time", self)
        monkeypatch.setattr(publishing, "time", self)

    time = staticmethod(time.time)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.on_sleep()
